#include "server/importer/image.h"

#include "protocol/codec/decode/decode.h"

static bool recognises(ff_bytes content) {
    ff_image_format format = ff_image_sniff(content);
    return format != FF_FILE_UNKNOWN && format != FF_FILE_TGA && !ff_image_is_hdr(format);
}

static bool decode(ff_import *import, ff_pixel_use use, ff_image *image) {
    ff_bytes bytes = import->file.bytes;
    const ff_limits *limits = &import->job->limits;
    return ff_image_measure(bytes, limits, image, import->error) &&
           ff_import_spend(import, (uint64_t)image->width * image->height,
                           ff_texel_size(FF_TEXELS_RGBA8)) &&
           ff_decode_rgba8(bytes, use, limits, image, import->error) &&
           ff_image_turn_upright(bytes, image, import->error) &&
           ff_import_adopt(import, image->pixels);
}

static bool read_image(ff_import *import) {
    ff_image color;
    if (!decode(import, FF_PIXELS_COLOR, &color)) {
        return false;
    }
    ff_image data = color;
    if (color.depends_on_use && !decode(import, FF_PIXELS_DATA, &data)) {
        return false;
    }
    import->kind = FF_ASSET_IMAGE;
    ff_import_remark(import, import->file.path, color.remark);
    ff_texture srgb = {FF_TEXELS_SRGBA8, color.width, color.height, .levels = {color.pixels}};
    ff_texture linear = {FF_TEXELS_RGBA8, data.width, data.height, .levels = {data.pixels}};
    return ff_import_add_texture(import, &srgb) && ff_import_add_texture(import, &linear);
}

const ff_file_format ff_format_image = {"PNG, JPEG, WebP, GIF, BMP, TGA, TIFF, KTX2",
                                        "png jpg jpeg webp gif bmp tga tif tiff ktx2", false,
                                        recognises, read_image};
