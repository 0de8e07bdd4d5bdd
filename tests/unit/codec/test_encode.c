#include <stdlib.h>
#include <tinyexr.h>
#include <zstd.h>

#include "protocol/codec/encode/encode.h"
#include "tests/unit/unit.h"

enum { WIDTH = 37, HEIGHT = 19, PIXELS = WIDTH * HEIGHT, MOST_CHANNELS = 3 };

// Values that suit the output, after `seed`.
static const void *samples_for(ff_output output, uint64_t seed) {
    static uint32_t words[MOST_CHANNELS * PIXELS];
    ff_sample_type type = ff_output_describe(output).type;
    for (size_t i = 0; i < FF_COUNT(words); i++) {
        float value = (float)ff_random_between(&seed, 0, 1);
        words[i] = ff_random(&seed) >> (type == FF_UINT32 ? 16 : 0);
        if (type == FF_FLOAT32) {
            memcpy(&words[i], &value, sizeof value);
        }
    }
    return words;
}

static bool encode(ff_output output, ff_format format, const void *samples, ff_buffer *out) {
    ff_encode_job job = {output, WIDTH, HEIGHT, samples, .encoding = FF_DEFAULT_ENCODING(format)};
    char warning[FF_ENCODE_WARNING_SIZE];
    ff_error error;
    bool done = ff_encode_output(&job, out, warning, &error);
    ck_assert_msg(done || error.code == FF_ERR_INVALID_VALUE, "%s", error.detail);
    return done;
}

START_TEST(each_format_appends_the_same_bytes_for_each_output_that_it_holds) {
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        const void *samples = samples_for(output, 1);
        ff_buffer out = {0};
        bool holds = ff_format_holds(_i, output);
        ck_assert(encode(output, _i, samples, &out) == holds);
        size_t size = out.size;
        if (holds) {
            ck_assert(encode(output, _i, samples, &out));
            ck_assert_uint_eq(out.size, 2 * size);
            ck_assert_mem_eq(out.data, out.data + size, size);
        }
        ff_buffer_free(&out);
    }
}
END_TEST

START_TEST(zstd_unpacks_to_the_raw_plane) {
    const void *samples = samples_for(FF_OUTPUT_DEPTH, 2);
    ff_buffer out = {0};
    ck_assert(encode(FF_OUTPUT_DEPTH, FF_FORMAT_ZSTD, samples, &out));
    float unpacked[PIXELS];
    ck_assert_uint_eq(ZSTD_getFrameContentSize(out.data, out.size), sizeof unpacked);
    ck_assert_uint_eq(ZSTD_decompress(unpacked, sizeof unpacked, out.data, out.size),
                      sizeof unpacked);
    ck_assert_mem_eq(unpacked, samples, sizeof unpacked);
    ff_buffer_free(&out);
}
END_TEST

START_TEST(exr_keeps_ids_as_exact_integers) {
    uint32_t ids[PIXELS] = {UINT32_MAX, (1 << 24) + 1};
    ff_buffer out = {0};
    ck_assert(encode(FF_OUTPUT_ID, FF_FORMAT_EXR, ids, &out));
    EXRVersion version;
    EXRHeader header = {0};
    EXRImage image = {0};
    ck_assert(!ParseEXRVersionFromMemory(&version, out.data, out.size));
    ck_assert(!ParseEXRHeaderFromMemory(&header, &version, out.data, out.size, NULL));
    ck_assert(!LoadEXRImageFromMemory(&image, &header, out.data, out.size, NULL));
    ck_assert_int_eq(header.pixel_types[0], TINYEXR_PIXELTYPE_UINT);
    ck_assert_mem_eq(image.images[0], ids, sizeof ids);
    FreeEXRImage(&image);
    FreeEXRHeader(&header);
    ff_buffer_free(&out);
}
END_TEST

START_TEST(previews_survive_values_that_are_not_finite) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, 0, -1, 3e38F, 1e-40F};
    float samples[MOST_CHANNELS * PIXELS];
    for (size_t i = 0; i < FF_COUNT(samples); i++) {
        samples[i] = odd[i % FF_COUNT(odd)];
    }
    ff_buffer out = {0};
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        ck_assert(encode(output, FF_FORMAT_PREVIEW, samples, &out));
    }
    ff_buffer_free(&out);
}
END_TEST

void ff_test_encode(TCase *tests) {
    tcase_add_loop_test(tests, each_format_appends_the_same_bytes_for_each_output_that_it_holds, 0,
                        FF_FORMAT_H264); // video follows
    tcase_add_test(tests, zstd_unpacks_to_the_raw_plane);
    tcase_add_test(tests, exr_keeps_ids_as_exact_integers);
    tcase_add_test(tests, previews_survive_values_that_are_not_finite);
}
