#include "renderer/trace/filter.h"

#include "renderer/cpu/lanes/functions.h"

enum { ROUNDS = 4, RADIUS = 2, COLORS = 3 }; // each round's taps lie twice as far apart
_Static_assert(RADIUS << (ROUNDS - 1) <= FF_FILM_MARGIN, "taps stay within the film's memory");

static const float TAPS[] = {1, 4, 6, 4, 1};
static const float SPIKE_SAMPLES = 16; // with more, a spike is ever more likely a highlight
static const float HIGHLIGHT_OVER_WHITE = 2, HIGHLIGHT_OVER_TYPICAL = 8; // a highlight is both
static const float LEAST_ALBEDO = 0.02F;
// Each difference, over its tolerance, lowers a tap's weight by a power of two.
static const float NOISE_TOLERANCE = 4;     // variances
static const float NORMAL_TOLERANCE = 0.1F; // of the squared distance
static const float ALBEDO_TOLERANCE = 0.3F; // of the squared distance, as a share of the albedo's
static const float SLOPE_TOLERANCE = 4;     // of the distance, a metre across the picture

typedef struct {
    ff_film *film;
    int first, channels;     // of the picture's planes; its noise comes next
    const float *pixel_size; // NULL: it has no guides
    int32_t step;
} filter;

// What a tap is compared with.
typedef struct {
    floats values[COLORS], noise;
    floats albedo[COLORS], normal[3], distance;
} pixels;

FF_INLINE pixels read_pixels(const filter *self, bool guided, int channels, int32_t x, int32_t y) {
    const ff_film *film = self->film;
    pixels own = {.noise = load(ff_film_at(film, self->first + channels, x, y))};
    FF_UNROLL for (int at = 0; at < channels; at++) {
        own.values[at] = load(ff_film_at(film, self->first + at, x, y));
    }
    FF_UNROLL for (int at = 0; guided && at < 3; at++) {
        own.albedo[at] = load(ff_film_at(film, FF_FILM_ALBEDO + at, x, y));
        own.normal[at] = load(ff_film_at(film, FF_FILM_NORMAL + at, x, y));
    }
    own.distance = guided ? load(ff_film_at(film, FF_FILM_DISTANCE, x, y)) : all(0);
    return own;
}

FF_INLINE ints within_row(const ff_film *film, int32_t x) {
    return (lane_numbers() + x >= 0) & (lane_numbers() + x < film->width);
}

FF_INLINE floats squared_distance(const floats first[3], const floats second[3]) {
    const floats steps[3] = {first[0] - second[0], first[1] - second[1], first[2] - second[2]};
    return steps[0] * steps[0] + steps[1] * steps[1] + steps[2] * steps[2];
}

// How far apart two pixels' values are, as the first one's albedo shows them.
FF_INLINE floats noise_steps(const pixels *own, const pixels *other, const floats shares[COLORS],
                             int channels) {
    floats gap = all(0);
    FF_UNROLL for (int at = 0; at < channels; at++) {
        gap += shares[at] * magnitude(own->values[at] - other->values[at]);
    }
    return gap * gap / (NOISE_TOLERANCE * (own->noise + other->noise) + 1e-30F);
}

FF_INLINE void smooth_vector(const filter *self, bool guided, int channels, int32_t x, int32_t y) {
    const ff_film *film = self->film;
    const pixels own = read_pixels(self, guided, channels, x, y);
    const floats albedo = own.albedo[0] + own.albedo[1] + own.albedo[2] + 1e-9F;
    floats shares[COLORS];
    FF_UNROLL for (int at = 0; at < channels; at++) {
        shares[at] = guided ? own.albedo[at] / albedo : all(1 / (float)channels);
    }
    const floats per_albedo = 1 / (ALBEDO_TOLERANCE * (albedo * albedo + 0.1F));
    const floats per_metre =
        guided ? 1 / (SLOPE_TOLERANCE * (float)self->step *
                          (self->pixel_size[0] + self->pixel_size[1] * own.distance) +
                      1e-20F)
               : all(0);
    // Where few paths find light, a black pixel without noise may only have had no luck.
    const ints black = own.values[0] + own.values[1] + own.values[2] == 0;
    const ints unsure = guided ? (own.noise > 0) | ((own.noise == 0) & black) : own.noise > 0;
    floats sums[COLORS + 1] = {all(0)};
    floats weights = all(0);
    for (int down = -RADIUS; down <= RADIUS && bits_of(unsure); down++) {
        const int32_t row = y + down * self->step;
        for (int across = -RADIUS; row >= 0 && row < film->height && across <= RADIUS; across++) {
            const int32_t column = x + across * self->step;
            const pixels other = read_pixels(self, guided, channels, column, row);
            floats steps = noise_steps(&own, &other, shares, channels);
            if (guided) {
                steps += squared_distance(own.normal, other.normal) * (1 / NORMAL_TOLERANCE) +
                         squared_distance(own.albedo, other.albedo) * per_albedo +
                         magnitude(own.distance - other.distance) * per_metre;
            }
            const floats weight =
                only(within_row(film, column) & (other.noise >= 0) & (steps < 16),
                     power_of_two(-steps) * (TAPS[down + RADIUS] * TAPS[across + RADIUS]));
            FF_UNROLL for (int at = 0; at < channels; at++) {
                sums[at] += weight * other.values[at];
            }
            sums[channels] += weight * weight * other.noise;
            weights += weight;
        }
    }
    const ints smoothed = unsure & (weights > 0);
    FF_UNROLL for (int at = 0; at < channels; at++) {
        store(ff_film_at(film, FF_FILM_SPARE + at, x, y),
              choose(smoothed, sums[at] / weights, own.values[at]));
    }
    store(ff_film_at(film, FF_FILM_SPARE + channels, x, y),
          choose(smoothed, sums[channels] / (weights * weights), own.noise));
}

static void smooth_row(void *context, size_t row, uint32_t thread) {
    (void)thread;
    const filter *self = context;
    for (int32_t x = 0; x < self->film->width; x += FF_LANES) {
        if (self->pixel_size) {
            smooth_vector(self, true, COLORS, x, (int32_t)row);
        } else if (self->channels == COLORS) {
            smooth_vector(self, false, COLORS, x, (int32_t)row);
        } else {
            smooth_vector(self, false, 1, x, (int32_t)row);
        }
    }
}

FF_INLINE floats brightness_at(const filter *self, int32_t x, int32_t y) {
    floats sum = all(0);
    for (int at = 0; at < self->channels; at++) {
        sum += load(ff_film_at(self->film, self->first + at, x, y));
    }
    return only(within_row(self->film, x), sum / (float)self->channels);
}

// How far pixels are brighter than all their neighbours.
FF_INLINE floats spike_at(const filter *self, int32_t x, int32_t y) {
    floats around = all(0);
    for (int32_t row = FF_MAX(y - 1, 0); row <= FF_MIN(y + 1, self->film->height - 1); row++) {
        for (int across = -1; across <= 1; across += row == y ? 2 : 1) {
            around = most(brightness_at(self, x + across, row), around);
        }
    }
    return most(brightness_at(self, x, y) - around, all(0));
}

// Two halves tell a pixel's variance only roughly, and may agree by chance. So its neighbours'
// variance counts too, and so does a lone spike.
static void pool_noise(void *context, size_t index, uint32_t thread) {
    (void)thread;
    const filter *self = context;
    const ff_film *film = self->film;
    const int plane = self->first + self->channels;
    const int32_t y = (int32_t)index;
    for (int32_t x = 0; x < film->width; x += FF_LANES) {
        floats sum = all(0);
        floats weights = all(0);
        for (int32_t row = FF_MAX(y - RADIUS, 0); row <= FF_MIN(y + RADIUS, film->height - 1);
             row++) {
            for (int across = -RADIUS; across <= RADIUS; across++) {
                const floats noise = load(ff_film_at(film, plane, x + across, row));
                const floats weight = only(within_row(film, x + across) & (noise >= 0),
                                           all(TAPS[row - y + RADIUS] * TAPS[across + RADIUS]));
                sum += weight * noise;
                weights += weight;
            }
        }
        const floats own = load(ff_film_at(film, plane, x, y));
        const floats spike = spike_at(self, x, y);
        const floats least_noise =
            most(spike * spike * FF_MIN(SPIKE_SAMPLES / (float)film->samples, 1), own);
        store(ff_film_at(film, FF_FILM_SPARE, x, y),
              choose((own >= 0) & (weights > 0), most(sum / weights, least_noise), own));
    }
}

static void swap_planes(ff_film *film, int first, int count) {
    for (int at = 0; at < count; at++) {
        float *spare = film->planes[FF_FILM_SPARE + at];
        film->planes[FF_FILM_SPARE + at] = film->planes[first + at];
        film->planes[first + at] = spare;
    }
}

static void smooth(const ff_crew *crew, filter self) {
    const size_t rows = (size_t)self.film->height;
    ff_crew_run(crew, rows, pool_noise, &self);
    swap_planes(self.film, self.first + self.channels, 1);
    for (self.step = 1; self.step < 1 << ROUNDS; self.step *= 2) {
        ff_crew_run(crew, rows, smooth_row, &self);
        swap_planes(self.film, self.first, self.channels + 1);
    }
}

// A highlight would flood its surroundings, so it is filtered as if it had only this much light.
static void dim_highlights(const ff_film *film, float brightest) {
    for (size_t at = 0; at < (size_t)film->stride * (size_t)film->height; at += FF_LANES) {
        floats excess = all(1);
        for (int channel = 0; channel < COLORS; channel++) {
            excess = most(load(film->planes[FF_FILM_LIGHT + channel] + at) / brightest, excess);
        }
        for (int plane = FF_FILM_LIGHT; plane <= FF_FILM_LIGHT_NOISE; plane++) {
            float *values = film->planes[plane] + at;
            store(values, load(values) / (plane == FF_FILM_LIGHT_NOISE ? excess * excess : excess));
        }
        store(film->planes[FF_FILM_EXCESS] + at, excess);
    }
}

// Textures keep their detail, as only the light that falls on them is filtered.
static void divide_by_albedo(const ff_film *film) {
    for (size_t at = 0; at < (size_t)film->stride * (size_t)film->height; at += FF_LANES) {
        const floats least_albedo = LEAST_ALBEDO * (1.001F - load(film->planes[FF_FILM_OPEN] + at));
        floats grey = all(0);
        for (int channel = 0; channel < COLORS; channel++) {
            float *light = film->planes[FF_FILM_LIGHT + channel] + at;
            const floats albedo = load(film->planes[FF_FILM_ALBEDO + channel] + at) + least_albedo;
            store(film->planes[FF_FILM_ALBEDO + channel] + at, albedo);
            store(light, load(light) / albedo);
            grey += albedo / COLORS;
        }
        float *noise = film->planes[FF_FILM_LIGHT_NOISE] + at;
        store(noise, load(noise) / (grey * grey));
    }
}

static void restore_light(const ff_film *film) {
    for (int channel = 0; channel < COLORS; channel++) {
        float *light = film->planes[FF_FILM_LIGHT + channel];
        for (size_t at = 0; at < (size_t)film->stride * (size_t)film->height; at += FF_LANES) {
            store(light + at, load(light + at) * load(film->planes[FF_FILM_ALBEDO + channel] + at) *
                                  load(film->planes[FF_FILM_EXCESS] + at));
        }
    }
}

void ff_filter_light(const ff_crew *crew, ff_film *film, const float pixel_size[2],
                     float exposure) {
    dim_highlights(film, FF_MAX(HIGHLIGHT_OVER_WHITE / FF_MAX(exposure, 1e-9F),
                                HIGHLIGHT_OVER_TYPICAL * ff_film_typical_light(film)));
    divide_by_albedo(film);
    smooth(crew, (filter){film, FF_FILM_LIGHT, COLORS, pixel_size});
    restore_light(film);
}

void ff_filter_background(const ff_crew *crew, ff_film *film) {
    if (film->planes[FF_FILM_THROUGH]) {
        smooth(crew, (filter){film, FF_FILM_THROUGH, COLORS});
    }
    if (film->planes[FF_FILM_LOST]) {
        smooth(crew, (filter){film, FF_FILM_LOST, 1});
    }
}
