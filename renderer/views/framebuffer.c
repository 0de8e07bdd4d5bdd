#include "renderer/views/framebuffer.h"

#include <stdalign.h>
#include <string.h>

#include "renderer/paint/color.h"

uint32_t ff_framebuffer_layers(const ff_framebuffer *framebuffer) {
    uint32_t layers = 0;
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        layers |= framebuffer->layers[layer] ? FF_BIT(layer) : 0;
    }
    return layers;
}

bool ff_framebuffer_allocate(ff_framebuffer *framebuffer, uint32_t layers, uint32_t width,
                             uint32_t height, ff_buffer *memory) {
    size_t offsets[FF_LAYER_COUNT + 1] = {0};
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        size_t size = layers & FF_BIT(layer) ? ff_layer_pixel_size(layer) * width * height : 0;
        offsets[layer + 1] = (offsets[layer] + size + alignof(float) - 1) & -alignof(float);
    }
    ff_buffer_truncate(memory, 0);
    uint8_t *start = ff_buffer_extend(memory, offsets[FF_LAYER_COUNT]);
    if (!start) {
        ff_buffer_free(memory);
        return false;
    }
    framebuffer->row_pixels = width;
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        framebuffer->layers[layer] = layers & FF_BIT(layer) ? start + offsets[layer] : NULL;
    }
    return true;
}

ff_framebuffer ff_framebuffer_from(const ff_framebuffer *framebuffer, int32_t x, int32_t y) {
    ff_framebuffer part = *framebuffer;
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        if (framebuffer->layers[layer]) {
            part.layers[layer] =
                ff_framebuffer_pixel(framebuffer, layer, ff_framebuffer_index(framebuffer, x, y));
        }
    }
    return part;
}

void ff_framebuffer_copy(const ff_framebuffer *to, const ff_framebuffer *from, uint32_t width,
                         uint32_t height) {
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        for (int32_t y = 0; to->layers[layer] && y < (int32_t)height; y++) {
            memcpy(ff_framebuffer_pixel(to, layer, ff_framebuffer_index(to, 0, y)),
                   ff_framebuffer_pixel(from, layer, ff_framebuffer_index(from, 0, y)),
                   width * ff_layer_pixel_size(layer));
        }
    }
}

static void fill(const ff_framebuffer *framebuffer, ff_layer layer, const void *value,
                 uint32_t width, uint32_t height) {
    size_t size = ff_layer_pixel_size(layer);
    uint8_t *first_row = framebuffer->layers[layer];
    for (size_t x = 0; x < width; x++) {
        memcpy(first_row + x * size, value, size);
    }
    for (int32_t y = 1; y < (int32_t)height; y++) {
        memcpy(ff_framebuffer_pixel(framebuffer, layer, ff_framebuffer_index(framebuffer, 0, y)),
               first_row, width * size);
    }
}

static ff_rgba light_of(const ff_background *background) {
    return background->kind == FF_BACKGROUND_COLOR ? ff_premultiply(ff_rgba_of(background->color))
                                                   : (ff_rgba){0};
}

bool ff_framebuffer_is_blank(const ff_framebuffer *framebuffer, uint32_t width, uint32_t height,
                             const ff_background *background) {
    uint8_t blank[4];
    ff_color_encode(light_of(background), blank);
    for (uint32_t y = 0; y < height; y++) {
        // A row is all one pixel if it equals itself moved by a pixel.
        const uint8_t *row =
            ff_framebuffer_pixel(framebuffer, FF_LAYER_COLOR, (size_t)y * framebuffer->row_pixels);
        if (memcmp(row, blank, sizeof blank) != 0 ||
            memcmp(row, row + sizeof blank, (width - 1) * sizeof blank) != 0) {
            return false;
        }
    }
    return true;
}

void ff_framebuffer_blank(const ff_framebuffer *framebuffer, uint32_t width, uint32_t height,
                          const ff_background *background) {
    static const float zeros[3] = {0};
    ff_rgba light = light_of(background);
    uint8_t bytes[4];
    ff_color_encode(light, bytes);
    const void *values[FF_LAYER_COUNT] = {[FF_LAYER_COLOR] = bytes, [FF_LAYER_HDR] = &light};
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        if (framebuffer->layers[layer]) {
            fill(framebuffer, layer, values[layer] ? values[layer] : zeros, width, height);
        }
    }
}
