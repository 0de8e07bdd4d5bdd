// Panoramas: baking them into packs, and exporting their atlases and skyboxes.
#include <stdlib.h>

#include "protocol/base/half.h"
#include "protocol/codec/decode/decode.h"
#include "protocol/codec/encode/encode.h"
#include "protocol/environment/environment.h"
#include "server/importer/formats/formats.h"

enum { LEAST_ATLAS = 16, GREATEST_ATLAS = 4096, MOST_SAMPLES = 65536 };

// Four floats as decoded, then four halves and their mip levels.
enum { BYTES_A_TEXEL = 16 + 11 };

// Release `panorama->texels` with free.
static bool decode_panorama(ff_import *import, ff_panorama *panorama) {
    const ff_limits *limits = &import->job->limits;
    ff_image image;
    bool done = ff_image_measure(import->file.bytes, limits, &image, import->error) &&
                ff_import_spend(import, (uint64_t)image.width * image.height, BYTES_A_TEXEL) &&
                ff_decode_linear(import->file.bytes, limits, &image, import->error);
    ff_import_remark(import, import->file.path, image.remark);
    *panorama = (ff_panorama){image.width, image.height, image.pixels};
    return done;
}

bool ff_read_panorama(ff_import *import) {
    import->kind = FF_ASSET_ENVIRONMENT;
    ff_panorama panorama;
    ff_texture textures[FF_ENVIRONMENT_TEXTURES];
    bool done = decode_panorama(import, &panorama) &&
                ff_environment_bake(&panorama, &import->arena, textures, import->error);
    free(panorama.texels);
    for (int i = 0; done && i < FF_ENVIRONMENT_TEXTURES; i++) {
        done = ff_import_add_texture(import, &textures[i]) != NULL;
    }
    if (done && fabs(panorama.width / (2.0 * panorama.height) - 1) > 0.05) {
        ff_import_warn(
            import,
            "the image is %u by %u pixels; a panorama is twice as wide as it is high, so as "
            "an environment it is stretched",
            panorama.width, panorama.height);
    }
    return done;
}

static bool recognises(ff_bytes content) {
    return ff_image_is_hdr(ff_image_sniff(content));
}

const ff_file_format ff_format_environment = {.name = "Radiance HDR or EXR",
                                              .extensions = "hdr exr",
                                              .recognises = recognises,
                                              .read = ff_read_panorama};

static bool check_range(ff_import *import, const char *name, uint32_t value, uint32_t least,
                        uint32_t most) {
    if (value >= least && value <= most) {
        return true;
    }
    ff_error_set(import->error, FF_ERR_INVALID_VALUE, "%s is %u; it must be from %u to %u", name,
                 value, least, most);
    return ff_fail_within(import->error, "%s", name);
}

static bool encode_square(ff_import *import, const uint8_t *rgbp, uint32_t size, ff_buffer *png) {
    return ff_encode_png(&(ff_plane){rgbp, size, size, FF_UINT8, 4}, png, import->error);
}

bool ff_export_atlas(ff_import *import, ff_buffer *png) {
    const ff_import_job *job = import->job;
    ff_atlas_desc desc = {.size = job->size ? job->size : FF_ATLAS_SIZE,
                          .reflection_samples = job->reflection_samples ? job->reflection_samples
                                                                        : FF_REFLECTION_SAMPLES,
                          .ambient_samples =
                              job->ambient_samples ? job->ambient_samples : FF_AMBIENT_SAMPLES};
    if (!check_range(import, "size", desc.size, LEAST_ATLAS, GREATEST_ATLAS) ||
        !check_range(import, "reflection_samples", desc.reflection_samples, 1, MOST_SAMPLES) ||
        !check_range(import, "ambient_samples", desc.ambient_samples, 1, MOST_SAMPLES)) {
        return false;
    }
    size_t count = (size_t)desc.size * desc.size;
    float *rgb = FF_IMPORT_NEW(import, float, 3 * count);
    uint8_t *rgbp = rgb ? FF_IMPORT_NEW(import, uint8_t, 4 * count) : NULL;
    ff_panorama panorama;
    if (!rgbp || !decode_panorama(import, &panorama)) {
        return false;
    }
    ff_panorama_spread_peaks(&panorama, FF_HALF_MAX);
    bool done = ff_atlas_bake(&panorama, desc, rgb, import->error);
    free(panorama.texels);
    ff_rgbp_encode(rgb, count, rgbp);
    return done && encode_square(import, rgbp, desc.size, png);
}

bool ff_export_skybox(ff_import *import, ff_buffer *png) {
    const ff_import_job *job = import->job;
    ff_panorama panorama;
    if (!check_range(import, "face", job->face, 0, FF_SKYBOX_FACES - 1) ||
        !ff_import_limit(import, image_side, job->size) ||
        !ff_import_limit(import, image_pixels, (uint64_t)job->size * job->size) ||
        !decode_panorama(import, &panorama)) {
        return false;
    }
    uint32_t size = job->size ? job->size : ff_skybox_default_size(&panorama);
    uint8_t *rgbp = FF_IMPORT_NEW(import, uint8_t, 4 * (size_t)size * size);
    if (rgbp) {
        ff_skybox_bake(&panorama, job->face, size, rgbp);
    }
    free(panorama.texels);
    return rgbp && encode_square(import, rgbp, size, png);
}
