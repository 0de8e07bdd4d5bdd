#include "protocol/base/parallel.h"
#include "protocol/environment/environment.h"

enum { LEAST_SIZE = 4, GREATEST_SIZE = 4096 };

typedef struct {
    const ff_panorama *panorama;
    uint32_t face, size;
    uint8_t *rgbp;
} skybox_face;

uint32_t ff_skybox_default_size(const ff_panorama *panorama) {
    return FF_CLAMP(panorama->width / 4, (uint32_t)LEAST_SIZE, (uint32_t)GREATEST_SIZE);
}

// `s` and `t` run from -1 to 1, rightwards and downwards.
static ff_vec3 point_on_cube(uint32_t face, double s, double t) {
    const ff_vec3 points[FF_SKYBOX_FACES] = {{{1, -t, -s}}, {{-1, -t, s}}, {{s, 1, t}},
                                             {{s, -1, -t}}, {{s, -t, 1}},  {{-s, -t, -1}}};
    return points[face];
}

static void bake_row(void *context, size_t y) {
    const skybox_face *job = context;
    double step = 2.0 / job->size;
    for (size_t x = 0; x < job->size; x++) {
        ff_vec3 point =
            point_on_cube(job->face, ((double)x + 0.5) * step - 1, ((double)y + 0.5) * step - 1);
        double distance = ff_length(point);
        ff_vec3 direction = ff_scale(point, 1 / distance);
        // The side of a square with the texel's solid angle.
        double angle = step / (distance * sqrt(distance));
        double circle = 2 * M_PI * sqrt(direction.x * direction.x + direction.z * direction.z);
        ff_patch patch = ff_panorama_place(direction);
        patch.width = angle / fmax(circle, angle);
        patch.height = angle / M_PI;
        float rgb[3];
        ff_panorama_sample(job->panorama, patch, rgb);
        ff_rgbp_encode(rgb, 1, job->rgbp + 4 * (y * job->size + x));
    }
}

void ff_skybox_bake(const ff_panorama *panorama, uint32_t face, uint32_t size, uint8_t *rgbp) {
    ff_parallel_for(size, bake_row, &(skybox_face){panorama, face, size, rgbp});
}
