// Cameras store a photograph as the sensor lay, and say in EXIF how to turn it.
#include <libexif/exif-data.h>
#include <limits.h>
#include <stdlib.h>

#include "protocol/base/maths.h"
#include "protocol/codec/decode/decode.h"
#include "protocol/codec/decode/orientation.h"

enum { AS_STORED = 1, LAST_ORIENTATION = 8 };

// Where the stored image has an upright pixel: after a transposition, counted from which sides.
static const struct {
    bool transposed, from_right, from_bottom;
} turns[LAST_ORIENTATION + 1] = {
    [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
    [5] = {true, false, false}, [6] = {true, false, true}, [7] = {true, true, true},
    [8] = {true, true, false},
};

bool ff_orientation_transposes(unsigned orientation) {
    return orientation <= LAST_ORIENTATION && turns[orientation].transposed;
}

size_t ff_upright_place(unsigned orientation, size_t x, size_t y, size_t width, size_t height) {
    orientation = orientation <= LAST_ORIENTATION ? orientation : AS_STORED;
    x = turns[orientation].from_right ? width - 1 - x : x;
    y = turns[orientation].from_bottom ? height - 1 - y : y;
    return turns[orientation].transposed ? x * height + y : y * width + x;
}

static unsigned read_orientation(ff_bytes file) {
    ExifData *data = exif_data_new_from_data(file.data, (unsigned)FF_MIN(file.size, UINT_MAX));
    if (!data) {
        return AS_STORED;
    }
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    unsigned orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->components > 0
                               ? exif_get_short(entry->data, exif_data_get_byte_order(data))
                               : AS_STORED;
    exif_data_unref(data);
    return orientation;
}

bool ff_image_turn_upright(ff_bytes file, ff_image *image, ff_error *error) {
    unsigned orientation = image->format == FF_FILE_JPEG ? read_orientation(file) : AS_STORED;
    if (orientation <= AS_STORED || orientation > LAST_ORIENTATION) {
        return true;
    }
    uint32_t *upright = malloc((size_t)image->width * image->height * sizeof *upright);
    const uint32_t *pixel = image->pixels;
    for (size_t y = 0; upright && y < image->height; y++) {
        for (size_t x = 0; x < image->width; x++) {
            upright[ff_upright_place(orientation, x, y, image->width, image->height)] = *pixel++;
        }
    }
    free(image->pixels);
    image->pixels = upright;
    if (ff_orientation_transposes(orientation)) {
        uint32_t width = image->width;
        image->width = image->height;
        image->height = width;
    }
    return upright || ff_fail_memory(error);
}
