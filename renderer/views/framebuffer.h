// The back end's layers of one picture, in memory.
#pragma once

#include "renderer/backend.h"

typedef struct {
    void *layers[FF_LAYER_COUNT]; // NULL where a layer is not wanted
    uint32_t row_pixels;
} ff_framebuffer;

enum { FF_COLOR_LAYERS = FF_BIT(FF_LAYER_COLOR) | FF_BIT(FF_LAYER_HDR) };

static inline size_t ff_layer_pixel_size(ff_layer layer) {
    bool triple = layer == FF_LAYER_HDR || layer == FF_LAYER_NORMAL || layer == FF_LAYER_ALBEDO;
    return triple ? 3 * sizeof(float) : layer == FF_LAYER_OUTLINE ? 1 : 4;
}

static inline size_t ff_framebuffer_index(const ff_framebuffer *framebuffer, int32_t x, int32_t y) {
    return (size_t)y * framebuffer->row_pixels + (size_t)x;
}

static inline void *ff_framebuffer_pixel(const ff_framebuffer *framebuffer, ff_layer layer,
                                         size_t index) {
    return (uint8_t *)framebuffer->layers[layer] + index * ff_layer_pixel_size(layer);
}

// An item's or an element's number, or 0 unless it is below `limit`. A view's layers may lie in
// memory that its client can write to at any moment, so the number is read exactly once.
static inline uint32_t ff_number_at(const ff_framebuffer *framebuffer, ff_layer layer, size_t index,
                                    size_t limit) {
    uint32_t number = ((const volatile uint32_t *)framebuffer->layers[layer])[index];
    return number < limit ? number : 0;
}

// FF_BIT of each layer that it has.
uint32_t ff_framebuffer_layers(const ff_framebuffer *framebuffer);

// Lays a framebuffer with these layers out in `memory`, replacing what it held. False without
// memory.
bool ff_framebuffer_allocate(ff_framebuffer *framebuffer, uint32_t layers, uint32_t width,
                             uint32_t height, ff_buffer *memory);

// The same memory, with (x, y) as its top-left pixel.
ff_framebuffer ff_framebuffer_from(const ff_framebuffer *framebuffer, int32_t x, int32_t y);

// Copies the layers that `to` has, from the top-left corner.
void ff_framebuffer_copy(const ff_framebuffer *to, const ff_framebuffer *from, uint32_t width,
                         uint32_t height);

// Makes pixels show nothing but the background, if that is a colour.
void ff_framebuffer_blank(const ff_framebuffer *framebuffer, uint32_t width, uint32_t height,
                          const ff_background *background);
// Whether the colour layer is as ff_framebuffer_blank leaves it.
bool ff_framebuffer_is_blank(const ff_framebuffer *framebuffer, uint32_t width, uint32_t height,
                             const ff_background *background);
