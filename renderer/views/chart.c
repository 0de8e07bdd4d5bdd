#include "renderer/views/chart.h"

#include <stdlib.h>
#include <string.h>

// A face's pixels are at most this share of the picture's, so the nearest one is within half that.
static const double LARGEST_PIXEL = 0.8;

enum {
    SURVEY_SPACING = 8, // pixels between the places where their size on a face is measured
    MOST_MAGNIFIED_AREA = 16,
    BORDER = 1 // pixels that filtering reads beyond a tap
};

// Columns are the face's x, y and z: front, back, right, left, below, above.
static const ff_affine FACES[FF_CUBE_FACES] = {
    {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},  {{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}},
    {{{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}}}, {{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}}},
    {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}}, {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}};

// What is learnt of a face while its taps are gathered. A step is a pixel's size on the face.
typedef struct {
    ff_box bounds;
    double least_step, step_sum;
    size_t steps;
} survey;

static int face_of(const ff_lens *lens, ff_vec3 ray) {
    if (!ff_lens_is_wide(lens) || fabs(ray.z) >= fmax(fabs(ray.x), fabs(ray.y))) {
        return ray.z < 0;
    }
    return fabs(ray.x) >= fabs(ray.y) ? 2 + (ray.x < 0) : 4 + (ray.y < 0);
}

static ff_vec3 on_face(int face, ff_vec3 ray) {
    double depth = ff_dot(ray, ff_affine_column(&FACES[face], 2));
    return FF_VEC3(ff_dot(ray, ff_affine_column(&FACES[face], 0)) / depth,
                   ff_dot(ray, ff_affine_column(&FACES[face], 1)) / depth, 0);
}

static void measure_step(const ff_lens *lens, int face, double x, double y, ff_vec3 place,
                         survey *found) {
    const double nudge = 1.0 / 16;
    ff_ray right;
    ff_ray below;
    if (ff_lens_ray(lens, x + nudge, y, &right) && ff_lens_ray(lens, x, y + nudge, &below)) {
        double step = fmax(ff_length(ff_subtract(on_face(face, right.direction), place)),
                           ff_length(ff_subtract(on_face(face, below.direction), place))) /
                      nudge;
        found->least_step = found->steps ? fmin(found->least_step, step) : step;
        found->step_sum += step;
        found->steps++;
    }
}

static bool add_tap(ff_chart *chart, int32_t x, int32_t y, survey surveys[FF_CUBE_FACES]) {
    ff_ray ray;
    if (!ff_lens_ray(&chart->lens, chart->area.x + x, chart->area.y + y, &ray)) {
        chart->has_gaps = true;
        return true;
    }
    int face = face_of(&chart->lens, ray.direction);
    ff_vec3 place = on_face(face, ray.direction);
    ff_tap *tap = ff_array_push(&chart->faces[face].taps);
    if (!tap) {
        return false;
    }
    *tap = (ff_tap){(uint16_t)x, (uint16_t)y, (float)place.x, (float)place.y};
    survey *found = &surveys[face];
    ff_box_add_point(&found->bounds, FF_VEC3(tap->u, tap->v, 0));
    if (!found->steps || (x % SURVEY_SPACING == 0 && y % SURVEY_SPACING == 0)) {
        measure_step(&chart->lens, face, chart->area.x + x, chart->area.y + y, place, found);
    }
    return true;
}

// Returns the face's pixels a unit, along the axis on which they are fewer.
static double fit_frustum(ff_chart *chart, int face, const survey *found) {
    const ff_intrinsics *k = &chart->lens.intrinsics;
    double lesser = fmin(k->fx, k->fy);
    double density = (found->least_step > 0 ? 1 / found->least_step : lesser) / LARGEST_PIXEL;
    ff_vec3 size = ff_subtract(found->bounds.max, found->bounds.min);
    double across = size.x * k->fx / lesser;
    double down = size.y * k->fy / lesser;
    double most_area = (double)MOST_MAGNIFIED_AREA * chart->area.width * chart->area.height;
    density = fmin(density, fmin(sqrt(most_area / (across * down)), most_area / (across + down)));
    double fx = density * k->fx / lesser;
    double fy = density * k->fy / lesser;
    chart->faces[face].frustum = (ff_frustum){.width = (uint32_t)(size.x * fx) + 2 + 2 * BORDER,
                                              .height = (uint32_t)(size.y * fy) + 2 + 2 * BORDER,
                                              .fx = fx,
                                              .fy = fy,
                                              .cx = BORDER - found->bounds.min.x * fx,
                                              .cy = BORDER - found->bounds.min.y * fy,
                                              .camera_to_world = FACES[face]};
    return density;
}

static void fit_faces(ff_chart *chart, const survey surveys[FF_CUBE_FACES]) {
    double sum = 0;
    size_t steps = 0;
    for (int face = 0; face < FF_CUBE_FACES; face++) {
        if (chart->faces[face].taps.count > 0) {
            sum += fit_frustum(chart, face, &surveys[face]) * surveys[face].step_sum;
            steps += surveys[face].steps;
        }
    }
    chart->magnification = steps ? fmin(sum / (double)steps, sqrt(MOST_MAGNIFIED_AREA)) : 1;
}

bool ff_chart_draw_up(ff_chart *chart, const ff_lens *lens, ff_rect area,
                      const ff_backend *backend) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bytes are what is meant
    if (!memcmp(&chart->lens, lens, sizeof *lens) && !memcmp(&chart->area, &area, sizeof area)) {
        return true;
    }
    ff_chart_free(chart);
    chart->lens = *lens;
    chart->area = area;
    survey surveys[FF_CUBE_FACES];
    for (int face = 0; face < FF_CUBE_FACES; face++) {
        surveys[face] = (survey){FF_EMPTY_BOX};
    }
    for (int32_t y = 0; y < area.height; y++) {
        bool fine = !ff_backend_is_abandoned(backend);
        for (int32_t x = 0; fine && x < area.width; x++) {
            fine = add_tap(chart, x, y, surveys);
        }
        if (!fine) {
            ff_chart_free(chart);
            return false;
        }
    }
    fit_faces(chart, surveys);
    return true;
}

void ff_chart_free(ff_chart *chart) {
    for (int face = 0; face < FF_CUBE_FACES; face++) {
        free(chart->faces[face].taps.items);
    }
    *chart = (ff_chart){0};
}
