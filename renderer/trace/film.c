#include "renderer/trace/film.h"

#include <stdlib.h>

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
