// The eight orders in which TIFF and EXIF store pixels. Any other number means as stored.
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool ff_orientation_transposes(unsigned orientation);
// The place of a stored pixel in the upright image. `width` and `height` are the stored ones.
size_t ff_upright_place(unsigned orientation, size_t x, size_t y, size_t width, size_t height);
