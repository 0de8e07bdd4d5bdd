#include "renderer/trace/shading.h"

extern "C" {
#include "renderer/trace/develop.h"
}

namespace ff_shading {
namespace {

struct Developer : Shading {
    const ff_film &film;
    const ff_sampler *image;
    int32_t x = 0, y = 0;

    Developer(const ff_local_lighting &given, const ff_film &own, const ff_sampler *behind)
        : Shading(given), film(own), image(behind) {
    }

    real number(int plane) {
        return film.planes[plane] ? real(load(ff_film_at(&film, plane, x, y))) : real(0);
    }

    vec3 color(int plane) {
        return vec3(number(plane), number(plane + 1), number(plane + 2));
    }

    real ground_darkness() {
        const vec2 pixel = centres_from(x, y);
        const real z = film.planes[FF_FILM_LOST] ? ground_relief(pixel).w : real(0);
        return some(z > 0)
                   ? select(z > 0, ground_alpha(position_at(pixel, z), number(FF_FILM_LOST)), 0)
                   : 0;
    }

    // Glass filters an opaque background. Any other shows through it, as far as its reflections let
    // it.
    void add_through(const vec3 &through, vec4 &lit, vec4 &unlit) {
        const vec4 behind = background_at(image, centres_from(x, y));
        const real glass = number(FF_FILM_GLASS);
        const vec4 pane = as_tinted_pane(min(through / max(glass, 1e-6F), 1)) * glass;
        const real shining = largest(vec3(lit)) * VIEW.exposure;
        const mask opaque = behind.w >= 1;
        unlit += vec4(select(opaque, through * vec3(behind), vec3(pane)), 0);
        lit.w -= select(opaque, 0, clamp(lit.w - unlit.w - shining, 0, glass - pane.w));
    }

    FF_FLATTEN void develop(float *values, size_t stride) {
        const real open = number(FF_FILM_OPEN);
        const real dark = ground_darkness();
        vec4 lit(color(FF_FILM_LIGHT) + color(FF_FILM_SKY) * (1 - dark),
                 film.planes[FF_FILM_SKY] ? 1 : 1 - open * (1 - dark));
        vec4 unlit(color(FF_FILM_UNLIT), number(FF_FILM_UNLIT + 3));
        if (film.planes[FF_FILM_THROUGH]) {
            add_through(color(FF_FILM_THROUGH) * (1 - dark), lit, unlit);
        }
        const real channels[] = {lit.x, lit.y, lit.z, lit.w, unlit.x, unlit.y, unlit.z, unlit.w};
        for (size_t at = 0; at < FF_COUNT(channels); at++) {
            store(values + at * stride, clamp(channels[at], 0, BRIGHTEST).lanes);
        }
    }
};

} // namespace
} // namespace ff_shading

void ff_develop(const ff_film *film, const ff_finish *finish, ff_area area,
                const ff_canvas *canvas) {
    const ff_local_lighting local = {finish->lighting};
    ff_shading::Developer self(local, *film, finish->background);
    for (self.y = area.top; self.y < area.bottom; self.y++) {
        for (self.x = area.left; self.x < area.right; self.x += FF_LANES) {
            self.develop(canvas->values +
                             ((self.y - area.top) * FF_TILE_WIDTH + self.x - area.left),
                         canvas->stride);
        }
    }
}
