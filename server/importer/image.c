#include "server/importer/image.h"

#include "protocol/codec/decode/decode.h"

static bool recognises(ff_bytes content) {
    ff_image_format format = ff_image_sniff(content);
    return format != FF_FILE_UNKNOWN && format != FF_FILE_TGA && !ff_image_is_hdr(format);
}

static bool read_image(ff_import *import) {
    ff_bytes bytes = import->file.bytes;
    const ff_limits *limits = &import->job->limits;
    ff_image image;
    if (!ff_image_measure(bytes, limits, &image, import->error) ||
        !ff_import_spend(import, (uint64_t)image.width * image.height,
                         ff_texel_size(FF_TEXELS_RGBA8)) ||
        !ff_decode_rgba8(bytes, limits, &image, import->error) ||
        !ff_image_turn_upright(bytes, &image, import->error) ||
        !ff_import_adopt(import, image.pixels)) {
        return false;
    }
    import->kind = FF_ASSET_IMAGE;
    ff_texture srgb = {FF_TEXELS_SRGBA8, image.width, image.height, .levels = {image.pixels}};
    ff_texture linear = {FF_TEXELS_RGBA8, image.width, image.height, .levels = {image.pixels}};
    return ff_import_add_texture(import, &srgb) && ff_import_add_texture(import, &linear);
}

const ff_file_format ff_format_image = {"PNG, JPEG, WebP, GIF, BMP, TGA",
                                        "png jpg jpeg webp gif bmp tga", false, recognises,
                                        read_image};
