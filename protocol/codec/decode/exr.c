#include <float.h>
#include <string.h>
#include <tinyexr.h>

#include "protocol/base/maths.h"
#include "protocol/codec/decode/decoder.h"

// Bounds the memory that a small file with a long list of channels can ask for.
enum { MAX_CHANNELS = 16 };

static bool succeeded(int status, const char *cause, ff_error *error) {
    if (status != TINYEXR_SUCCESS) {
        const char *text = cause ? cause : "it is damaged or cut short";
        bool packing = strcasestr(text, "compression") != NULL;
        ff_error_set(error, packing ? FF_ERR_UNSUPPORTED : FF_ERR_BAD_ASSET, "%.*s%s",
                     (int)strcspn(text, "\n"), text,
                     packing ? " (save it with ZIP, PIZ, RLE or no compression)" : "");
    }
    FreeEXRErrorMessage(cause);
    return status == TINYEXR_SUCCESS;
}

// Release `header` whatever the result.
static bool read_header(ff_bytes file, EXRHeader *header, ff_error *error) {
    EXRVersion version;
    InitEXRHeader(header);
    if (!succeeded(ParseEXRVersionFromMemory(&version, file.data, file.size), NULL, error)) {
        return false;
    }
    if (version.multipart || version.non_image) {
        return ff_fail(error, FF_ERR_UNSUPPORTED, "it is a deep or multi-part file");
    }
    const char *cause = NULL;
    int status = ParseEXRHeaderFromMemory(header, &version, file.data, file.size, &cause);
    return succeeded(status, cause, error) &&
           (header->num_channels <= MAX_CHANNELS ||
            ff_fail(error, FF_ERR_UNSUPPORTED, "it has more than %d channels", MAX_CHANNELS));
}

static uint32_t span(int first, int last) {
    return (uint32_t)FF_CLAMP((int64_t)last - first + 1, 0, INT32_MAX);
}

static bool measure(ff_bytes file, ff_image *image, ff_error *error) {
    EXRHeader header;
    bool done = read_header(file, &header, error);
    image->width = span(header.data_window.min_x, header.data_window.max_x);
    image->height = span(header.data_window.min_y, header.data_window.max_y);
    FreeEXRHeader(&header);
    return done;
}

// The channel called `name`, else the first such of a layer ("Combined.R"), else -1.
static int find_channel(const EXRHeader *header, const char *name) {
    int found = -1;
    for (int i = header->num_channels - 1; i >= 0; i--) {
        const char *own = header->channels[i].name;
        const char *dot = strrchr(own, '.');
        if (header->pixel_types[i] != TINYEXR_PIXELTYPE_UINT &&
            strcasecmp(dot ? dot + 1 : own, name) == 0) {
            if (!dot) {
                return i;
            }
            found = i;
        }
    }
    return found;
}

static bool choose_channels(EXRHeader *header, int chosen[3], ff_error *error) {
    static const char *const names[] = {"R", "G", "B"};
    for (int i = 0; i < 3; i++) {
        chosen[i] = find_channel(header, names[i]);
        chosen[i] = chosen[i] < 0 ? find_channel(header, "Y") : chosen[i];
        if (chosen[i] < 0) {
            return ff_fail(error, FF_ERR_UNSUPPORTED, "it has no %s or Y channel", names[i]);
        }
    }
    for (int i = 0; i < header->num_channels; i++) {
        if (header->pixel_types[i] == TINYEXR_PIXELTYPE_HALF) {
            header->requested_pixel_types[i] = TINYEXR_PIXELTYPE_FLOAT;
        }
    }
    return true;
}

// A tile, or the whole image.
typedef struct {
    uint8_t *const *channels;
    int64_t left, top, width, height, stride;
} block;

static void copy_block(const block *from, const int chosen[3], const ff_image *image) {
    if (from->left < 0 || from->top < 0) {
        return;
    }
    int64_t width = FF_MIN(from->width, image->width - from->left);
    int64_t height = FF_MIN(from->height, image->height - from->top);
    for (int64_t y = 0; y < height; y++) {
        float *to = (float *)image->pixels + 3 * ((from->top + y) * image->width + from->left);
        for (int channel = 0; channel < 3; channel++) {
            const float *row = (const float *)from->channels[chosen[channel]] + y * from->stride;
            for (int64_t x = 0; x < width; x++) {
                to[3 * x + channel] = row[x] > 0 ? FF_MIN(row[x], FLT_MAX) : 0;
            }
        }
    }
}

static void copy_pixels(const EXRHeader *header, const EXRImage *loaded, const int chosen[3],
                        const ff_image *image) {
    if (loaded->images) {
        copy_block(&(block){loaded->images, 0, 0, loaded->width, loaded->height, loaded->width},
                   chosen, image);
    }
    for (int i = 0; loaded->tiles && i < loaded->num_tiles; i++) {
        const EXRTile *tile = &loaded->tiles[i];
        copy_block(&(block){tile->images, (int64_t)tile->offset_x * header->tile_size_x,
                            (int64_t)tile->offset_y * header->tile_size_y, tile->width,
                            tile->height, header->tile_size_x},
                   chosen, image);
    }
}

static bool decode(ff_bytes file, const ff_image *image, ff_error *error) {
    EXRHeader header;
    EXRImage loaded;
    InitEXRImage(&loaded);
    int chosen[3];
    bool done = read_header(file, &header, error) && choose_channels(&header, chosen, error);
    if (done) {
        const char *cause = NULL;
        loaded.num_channels = header.num_channels; // or tinyexr leaks them when it fails
        int status = LoadEXRImageFromMemory(&loaded, &header, file.data, file.size, &cause);
        done = succeeded(status, cause, error);
    }
    if (done) {
        copy_pixels(&header, &loaded, chosen, image);
        FreeEXRImage(&loaded);
    }
    FreeEXRHeader(&header);
    return done;
}

const ff_decoder ff_decoder_exr = {measure, decode};
