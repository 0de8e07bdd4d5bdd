// Textures: their images, samplers and transforms.
#include "server/importer/gltf/buffers.h"
#include "server/importer/gltf/readers.h"

// OpenGL's names.
enum {
    NEAREST = 9728,
    LINEAR,
    NEAREST_MIPMAP_NEAREST = 9984,
    LINEAR_MIPMAP_NEAREST,
    NEAREST_MIPMAP_LINEAR,
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648
};

static void read_sampler(ff_gltf *gltf, const cJSON *sampler, ff_sampling *sampling) {
    for (int axis = 0; axis < 2; axis++) {
        uint32_t wrap = ff_gltf_integer(gltf, sampler, axis ? "wrapT" : "wrapS", 0);
        sampling->wrap[axis] = wrap == CLAMP_TO_EDGE     ? FF_WRAP_CLAMP
                               : wrap == MIRRORED_REPEAT ? FF_WRAP_MIRROR
                                                         : FF_WRAP_REPEAT;
    }
    if (ff_gltf_integer(gltf, sampler, "magFilter", LINEAR) == NEAREST) {
        sampling->magnify = FF_FILTER_NEAREST;
    }
    uint32_t minify = ff_gltf_integer(gltf, sampler, "minFilter", 0);
    if (minify == NEAREST || minify == NEAREST_MIPMAP_NEAREST || minify == NEAREST_MIPMAP_LINEAR) {
        sampling->minify = FF_FILTER_NEAREST;
    }
    if (minify == NEAREST || minify == LINEAR) {
        sampling->mips = FF_MIPS_NONE;
    } else if (minify == NEAREST_MIPMAP_NEAREST || minify == LINEAR_MIPMAP_NEAREST) {
        sampling->mips = FF_MIPS_NEAREST;
    }
}

static void read_transform(ff_gltf *gltf, const cJSON *transform, ff_sampling *sampling) {
    double offset[2] = {0, 0};
    double scale[2] = {1, 1};
    ff_gltf_numbers(gltf, transform, "offset", offset, 2);
    ff_gltf_numbers(gltf, transform, "scale", scale, 2);
    double angle = ff_gltf_number(gltf, transform, "rotation", 0);
    const double rows[2][3] = {{cos(angle) * scale[0], sin(angle) * scale[1], offset[0]},
                               {-sin(angle) * scale[0], cos(angle) * scale[1], offset[1]}};
    for (int row = 0; row < 2; row++) {
        for (int column = 0; column < 3; column++) {
            // Adding zero turns -0 into 0, so that equal matrices have equal bytes.
            sampling->matrix[row][column] = ff_gltf_float(rows[row][column]) + 0.0F;
        }
    }
}

// An image whose bytes are in the glTF file. They are NULL if its data URI is malformed.
static const ff_file *embedded_image(ff_gltf *gltf, ff_gltf_item *image, const char *uri) {
    ff_file *file = image->made ? NULL : FF_GLTF_RECORDS(gltf, ff_file, 1);
    if (file) {
        const char *name = ff_gltf_name(image->json);
        file->path =
            ff_arena_printf(&gltf->import->arena, *name ? "/images/%td (%s)" : "/images/%td",
                            image - gltf->images.items, name);
        ff_gltf_check(gltf, file->path || ff_fail_memory(gltf->import->error));
        if (uri) {
            ff_gltf_decode_data_uri(gltf, uri, &file->bytes);
        } else {
            const ff_gltf_view *view = ff_gltf_view_of(gltf, image->json);
            file->bytes = view ? view->bytes : (ff_bytes){0};
        }
        image->made = file;
    }
    return gltf->failed ? NULL : image->made;
}

static void read_image(ff_gltf *gltf, ff_gltf_item *image, ff_material *material,
                       ff_map_slot slot) {
    bool in_view = ff_json_member(image->json, "bufferView") != NULL;
    const char *uri = in_view ? NULL : ff_gltf_text(gltf, image->json, "uri", NULL);
    if (gltf->failed) {
        return;
    }
    if (uri && !ff_gltf_is_data_uri(uri)) {
        ff_gltf_check(gltf, ff_import_map_file(gltf->import, material, slot, uri));
        return;
    }
    const ff_file *file = uri || in_view ? embedded_image(gltf, image, uri) : NULL;
    if (file && file->bytes.data) {
        ff_gltf_check(gltf, ff_import_map_bytes(gltf->import, material, slot, *file));
    } else {
        ff_gltf_warn(gltf, image->json, "has no usable data, so its texture is left out");
    }
}

static void read_texture(ff_gltf *gltf, const cJSON *texture, ff_material *material,
                         ff_map_slot slot) {
    const ff_gltf_item *sampler = ff_gltf_member(gltf, texture, "sampler", &gltf->samplers);
    read_sampler(gltf, sampler ? sampler->json : NULL, &material->maps[slot].sampling);
    // KTX2 comes last: it is the lossiest, and its gains are those of a GPU's memory.
    const cJSON *choices[] = {ff_gltf_extension(gltf, texture, "EXT_texture_webp"), texture,
                              ff_gltf_extension(gltf, texture, "KHR_texture_basisu")};
    bool has_image = false;
    for (size_t at = 0; at < FF_COUNT(choices) && !material->maps[slot].texture; at++) {
        ff_gltf_item *image = ff_gltf_member(gltf, choices[at], "source", &gltf->images);
        if (image) {
            read_image(gltf, image, material, slot);
            has_image = true;
        }
    }
    if (!has_image) {
        ff_gltf_warn(gltf, texture, "has no image, so it is left out");
    }
}

uint32_t ff_gltf_read_map(ff_gltf *gltf, const cJSON *info, ff_material *material,
                          ff_map_slot slot) {
    const ff_gltf_item *texture =
        ff_gltf_follow(gltf, ff_gltf_require(gltf, info, "index"), &gltf->textures);
    if (texture && !gltf->import->job->unpainted) {
        read_texture(gltf, texture->json, material, slot);
    }
    const cJSON *transform = ff_gltf_extension(gltf, info, "KHR_texture_transform");
    read_transform(gltf, transform, &material->maps[slot].sampling);
    return ff_gltf_integer(gltf, transform, "texCoord", ff_gltf_integer(gltf, info, "texCoord", 0));
}
