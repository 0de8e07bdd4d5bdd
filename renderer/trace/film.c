#include "renderer/trace/film.h"

#include <math.h>
#include <stdlib.h>

#include "protocol/base/maths.h"

bool ff_film_allocate(ff_film *film, int32_t width, int32_t height, uint32_t planes) {
    *film = (ff_film){width, height, (int32_t)whole_vectors((uint32_t)width)};
    const size_t each = (size_t)film->stride * (size_t)height + FF_FILM_MARGIN;
    film->memory =
        calloc(each * (size_t)__builtin_popcount(planes) + FF_FILM_MARGIN, sizeof(float));
    size_t start = FF_FILM_MARGIN;
    for (; film->memory && planes; planes &= planes - 1, start += each) {
        film->planes[__builtin_ctz(planes)] = film->memory + start;
    }
    return film->memory != NULL;
}

void ff_film_free(ff_film *film) {
    free(film->memory);
    *film = (ff_film){0};
}

float ff_film_typical_light(const ff_film *film) {
    enum { BLOCK = 16 };
    double logarithms = 0;
    size_t count = 0;
    for (int32_t top = 0; top < film->height; top += BLOCK) {
        for (int32_t left = 0; left < film->width; left += BLOCK) {
            double sum = 0;
            double covered = 0; // pixels
            for (int32_t y = top; y < FF_MIN(top + BLOCK, film->height); y++) {
                for (int32_t x = left; x < FF_MIN(left + BLOCK, film->width); x++) {
                    covered += 1 - *ff_film_at(film, FF_FILM_OPEN, x, y);
                    for (int channel = 0; channel < 3; channel++) {
                        sum += *ff_film_at(film, FF_FILM_LIGHT + channel, x, y);
                    }
                }
            }
            if (sum > 1e-8 && covered > 0) {
                logarithms += log(sum / (3 * covered));
                count++;
            }
        }
    }
    return count ? (float)exp(logarithms / (double)count) : 1;
}
