#include <sched.h>
#include <stdlib.h>

#include "protocol/environment/environment.h"
#include "protocol/environment/studio.h"
#include "tests/unit/unit.h"

enum { WIDTH = 512, HEIGHT = 256, TEXELS = WIDTH * HEIGHT, SIZE = FF_ATLAS_SIZE };

static float texels[3 * TEXELS];
static float atlas[3 * SIZE * SIZE];
static ff_panorama sky = {WIDTH, HEIGHT, texels};

// Noise, with a small sun that gives most of the light.
static void paint_sky(void) {
    uint64_t seed = 7;
    for (size_t i = 0; i < FF_COUNT(texels); i++) {
        texels[i] = (float)ff_random_between(&seed, 0, 1);
    }
    texels[3 * (90 * WIDTH + 5)] = 60000;
}

static ff_vec3 direction_of(int texel) {
    int row = texel / WIDTH;
    return ff_panorama_direction((texel % WIDTH + 0.5) / WIDTH, (row + 0.5) / HEIGHT);
}

// The red of the GGX lobe about `normal`, summed over every texel.
static double convolve(const ff_vec3 *directions, ff_vec3 normal, double alpha) {
    double light = 0;
    double total = 0;
    for (int y = 0; y < HEIGHT; y++) {
        double angle = ff_panorama_texel_angle(&sky, y);
        for (int i = y * WIDTH; i < (y + 1) * WIDTH; i++) {
            double cosine = ff_dot(normal, directions[i]);
            double half_cosine_squared = (1 + cosine) / 2;
            double spread = 1 + (alpha * alpha - 1) * half_cosine_squared;
            double weight = FF_MAX(cosine, 0) * angle / (spread * spread);
            light += weight * texels[3 * i];
            total += weight;
        }
    }
    return light / total;
}

START_TEST(blurred_sections_match_a_sum_over_every_texel) {
    static const struct {
        int x, y, width;
        double alpha;
    } sections[] = {{0, 256, 256, 0.0331}, {0, 384, 128, 0.1322}, {0, 448, 64, 0.2975},
                    {0, 480, 32, 0.5289},  {0, 496, 16, 0.8264},  {0, 504, 8, 1},
                    {128, 384, 64, 1}};
    static ff_vec3 directions[TEXELS];
    for (int i = 0; i < TEXELS; i++) {
        directions[i] = direction_of(i);
    }
    paint_sky();
    ff_error error;
    ff_assert_ok(ff_atlas_bake(&sky, FF_DEFAULT_ATLAS, atlas, &error), error);
    uint64_t seed = 1;
    for (size_t i = 0; i < 20 * FF_COUNT(sections); i++) {
        int width = sections[i / 20].width;
        int x = (int)(ff_random(&seed) % width);
        int y = (int)(ff_random(&seed) % (width / 2));
        ff_vec3 normal =
            ff_panorama_direction((x - 0.5) / (width - 2), (y - 0.5) / (width / 2.0 - 2));
        double expected = convolve(directions, normal, sections[i / 20].alpha);
        float found = atlas[3 * ((sections[i / 20].y + y) * SIZE + sections[i / 20].x + x)];
        ck_assert_double_eq_tol(found, expected, 0.02 * expected);
    }
}
END_TEST

START_TEST(a_uniform_sky_of_any_shape_stays_uniform) {
    static const uint32_t shapes[][3] = {{1, 1, 16}, {3, 7, 100}, {2000, 5, 64}};
    for (size_t i = 0; i < FF_COUNT(texels); i++) {
        texels[i] = 0.75F;
    }
    uint32_t size = shapes[_i][2];
    ff_panorama source = {shapes[_i][0], shapes[_i][1], texels};
    ff_error error;
    ff_assert_ok(ff_atlas_bake(&source, (ff_atlas_desc){size, 1, 1}, atlas, &error), error);
    for (size_t i = 0; i < 3 * (size_t)size * size; i++) {
        bool unused = i >= 3 * (size_t)size * (size / 2) && atlas[i] == 0;
        if (!unused && !(fabsf(atlas[i] - 0.75F) < 1e-4F)) {
            ck_abort_msg("texel %zu is %g", i / 3, atlas[i]);
        }
    }
}
END_TEST

START_TEST(one_core_bakes_the_same_bytes) {
    enum { SMALL = 64, BYTES = sizeof(float) * 3 * SMALL * SMALL };
    paint_sky();
    ff_error error;
    ff_atlas_desc desc = {SMALL, 64, 64};
    ff_assert_ok(ff_atlas_bake(&sky, desc, atlas, &error), error);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    ff_assert_ok(ff_atlas_bake(&sky, desc, atlas + BYTES, &error), error);
    ck_assert_mem_eq(atlas, atlas + BYTES, BYTES);
}
END_TEST

static double red_power(const ff_panorama *panorama) {
    double power = 0;
    for (uint32_t i = 0; i < panorama->width * panorama->height; i++) {
        power += panorama->texels[3 * i] * ff_panorama_texel_angle(panorama, i / panorama->width);
    }
    return power;
}

START_TEST(spreading_peaks_and_shrinking_keep_the_power) {
    paint_sky();
    double power = red_power(&sky);
    ff_panorama_spread_peaks(&sky, 1000);
    ck_assert_float_eq(texels[3 * (90 * WIDTH + 5)], 1000);
    ck_assert_double_eq_tol(red_power(&sky), power, 0.005 * power);
    ff_panorama small;
    ff_error error;
    ff_assert_ok(ff_panorama_resize(&sky, 100, 50, &small, &error), error);
    ck_assert_double_eq_tol(red_power(&small), power, 0.005 * power);
    free(small.texels);
}
END_TEST

START_TEST(rgbp_has_known_bytes_and_stops_at_64) {
    static const float light[][3] = {{0, 0.25F, 1}, {4, 1, 0}, {1000, 64, 16}};
    static const uint8_t expected[][4] = {
        {0, 128, 255, 255}, {255, 128, 0, 219}, {255, 255, 128, 0}};
    uint8_t bytes[sizeof expected];
    ff_rgbp_encode((const float *)light, FF_COUNT(light), bytes);
    ck_assert_mem_eq(bytes, expected, sizeof expected);
}
END_TEST

START_TEST(the_studio_is_a_sound_pack) {
    ff_arena arena = {0};
    ff_pack pack;
    ff_error error;
    ff_assert_ok(ff_pack_open(ff_studio_pack(), &arena, &pack, &error), error);
    ck_assert_int_eq(pack.kind, FF_ASSET_ENVIRONMENT);
    ck_assert_uint_eq(pack.textures.items[FF_ENVIRONMENT_ATLAS].width, SIZE);
    ff_arena_free(&arena);
}
END_TEST

void ff_test_atlas(TCase *tests) {
    tcase_add_test(tests, blurred_sections_match_a_sum_over_every_texel);
    tcase_add_loop_test(tests, a_uniform_sky_of_any_shape_stays_uniform, 0, 3);
    tcase_add_test(tests, one_core_bakes_the_same_bytes);
    tcase_add_test(tests, spreading_peaks_and_shrinking_keep_the_power);
    tcase_add_test(tests, rgbp_has_known_bytes_and_stops_at_64);
    tcase_add_test(tests, the_studio_is_a_sound_pack);
}
