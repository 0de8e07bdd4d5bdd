#include "renderer/views/noise.h"

// Each pixel draws these many numbers.
enum { DRAW_DEPTH, DRAW_DROP, DRAW_RED_GREEN, DRAW_BLUE, DRAWS };

typedef struct {
    const ff_take *take;
    const ff_sight *sight;
    uint64_t key;
} disturber;

// The finaliser of SplitMix64.
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
}

static disturber start(const ff_take *take, const ff_sight *sight) {
    disturber self = {take, sight, scramble(take->view->effects.noise.seed + 1ULL)};
    for (int at = 0; at < 12; at++) {
        double value = sight->to_world.rows[at / 4][at % 4] + 0.0; // -0 becomes 0
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        self.key = scramble(self.key ^ bits);
    }
    return self;
}

static uint64_t draw(const disturber *self, size_t pixel, unsigned which) {
    return scramble(self->key + (pixel * DRAWS + which) * 0x9E3779B97F4A7C15ULL);
}

// Above 0, and up to 1.
static float share_of(uint32_t bits) {
    return (float)((bits >> 8) + 1) * 0x1p-24F;
}

// Two independent numbers of the standard normal distribution, after Box and Muller.
static void to_normal(uint64_t bits, float pair[2]) {
    float radius = sqrtf(-2 * logf(share_of((uint32_t)bits)));
    float angle = 2 * (float)M_PI * share_of((uint32_t)(bits >> 32));
    pair[0] = radius * cosf(angle);
    pair[1] = radius * sinf(angle);
}

// The chance rises evenly from none at the `grazing` angle to certainty along the surface.
static bool drops_out(const disturber *self, int32_t x, int32_t y, size_t pixel) {
    const ff_framebuffer *framebuffer = &self->take->framebuffer;
    double grazing = ff_radians(self->take->view->effects.noise.grazing);
    ff_ray ray;
    if (grazing == 0 || !ff_lens_ray(&self->sight->lens, x, y, &ray)) {
        return false;
    }
    ff_vec3 normal = ff_vec3_of(ff_framebuffer_pixel(framebuffer, FF_LAYER_NORMAL, pixel));
    ff_vec3 along = ff_affine_direction(&self->sight->to_world, ff_normalize(ray.direction));
    double sine = fabs(ff_dot(normal, along));
    double least = grazing * share_of((uint32_t)draw(self, pixel, DRAW_DROP));
    return sine < least && sine < sin(least);
}

static void disturb_depths(void *context, size_t row, uint32_t thread) {
    (void)thread;
    const disturber *self = context;
    const ff_sight *sight = self->sight;
    const float factor = self->take->view->effects.noise.depth;
    float *depths = self->take->framebuffer.layers[FF_LAYER_DEPTH];
    int32_t y = sight->viewport.y + (int32_t)row;
    for (int32_t x = sight->viewport.x; x < sight->viewport.x + sight->viewport.width; x++) {
        size_t pixel = ff_framebuffer_index(&self->take->framebuffer, x, y);
        float depth = depths[pixel];
        if (depth > 0) {
            float pair[2];
            to_normal(draw(self, pixel, DRAW_DEPTH), pair);
            depth += factor * depth * depth * pair[0];
            bool in_range = depth >= (float)sight->near && depth <= (float)sight->far;
            depths[pixel] =
                in_range && isfinite(depth) && !drops_out(self, x, y, pixel) ? depth : 0;
        }
    }
}

void ff_add_depth_noise(const ff_take *take, const ff_sight *sight) {
    disturber self = start(take, sight);
    ff_workspace_run(take->workspace, (size_t)sight->viewport.height, disturb_depths, &self);
}

// Shot noise grows with the root of the light, which sRGB's curve makes about even.
static void disturb_colors(void *context, size_t row, uint32_t thread) {
    (void)thread;
    const disturber *self = context;
    const size_t width = self->take->view->camera.width;
    const float deviation = self->take->view->effects.noise.color * UINT8_MAX;
    for (size_t pixel = row * width; pixel < (row + 1) * width; pixel++) {
        uint8_t *color = (uint8_t *)self->take->frame->planes[FF_OUTPUT_COLOR] + 4 * pixel;
        if (color[3] == 0) {
            continue;
        }
        float normals[4];
        to_normal(draw(self, pixel, DRAW_RED_GREEN), &normals[0]);
        to_normal(draw(self, pixel, DRAW_BLUE), &normals[2]);
        for (int channel = 0; channel < 3; channel++) {
            float level = (float)color[channel] + deviation * normals[channel] + 0.5F;
            color[channel] = (uint8_t)FF_CLAMP(level, 0, UINT8_MAX);
        }
    }
}

void ff_add_color_noise(const ff_take *take) {
    if (take->frame->planes[FF_OUTPUT_COLOR] && take->view->effects.noise.color > 0) {
        disturber self = start(take, take->sights);
        ff_workspace_run(take->workspace, take->view->camera.height, disturb_colors, &self);
    }
}
