#include <stdlib.h>

#include "protocol/codec/decode/decode.h"
#include "protocol/codec/encode/encode.h"
#include "tests/unit/unit.h"

enum { WIDTH = 9, HEIGHT = 5, PIXELS = WIDTH * HEIGHT };

static const ff_format formats[] = {FF_FORMAT_PNG, FF_FORMAT_WEBP, FF_FORMAT_JPEG, FF_FORMAT_EXR};

// An opaque gradient, as `color` and as `hdr`.
typedef struct {
    uint8_t bytes[PIXELS][4];
    float light[PIXELS][3];
    ff_buffer file;
} picture;

static picture make_picture(ff_format format) {
    picture made = {0};
    for (int i = 0; i < PIXELS; i++) {
        const uint8_t pixel[4] = {20 * (i % WIDTH), 30 * (i / WIDTH), 200, UINT8_MAX};
        memcpy(made.bytes[i], pixel, sizeof pixel);
        for (int channel = 0; channel < 3; channel++) {
            made.light[i][channel] = ff_srgb_to_linear((float)pixel[channel] / UINT8_MAX);
        }
    }
    bool hdr = format == FF_FORMAT_EXR;
    ff_encode_job job = {hdr ? FF_OUTPUT_HDR : FF_OUTPUT_COLOR, WIDTH, HEIGHT,
                         hdr ? (const void *)made.light : made.bytes,
                         .encoding = {format, .quality = 100, .lossless = true}};
    char warning[FF_ENCODE_WARNING_SIZE];
    ff_error error;
    ff_assert_ok(ff_encode_output(&job, &made.file, warning, &error), error);
    return made;
}

START_TEST(a_picture_comes_back_as_bytes_and_as_light) {
    picture made = make_picture(formats[_i]);
    int slack = formats[_i] == FF_FORMAT_JPEG ? 3 : 0;
    ff_bytes file = ff_buffer_bytes(&made.file);
    ff_image bytes;
    ff_image light;
    ff_error error;
    ff_assert_ok(ff_decode_rgba8(file, FF_PIXELS_COLOR, &FF_DEFAULT_LIMITS, &bytes, &error), error);
    ff_assert_ok(ff_decode_linear(file, &FF_DEFAULT_LIMITS, &light, &error), error);
    ck_assert(bytes.width == WIDTH && bytes.height == HEIGHT);
    for (int i = 0; i < PIXELS; i++) {
        for (int channel = 0; channel < 3; channel++) {
            int value = ((uint8_t *)bytes.pixels)[4 * i + channel];
            ck_assert_int_le(abs(value - made.bytes[i][channel]), slack);
            ck_assert_float_eq_tol(((float *)light.pixels)[3 * i + channel], made.light[i][channel],
                                   1e-6 + 0.01 * slack);
        }
    }
    free(bytes.pixels);
    free(light.pixels);
    ff_buffer_free(&made.file);
}
END_TEST

// Only a file's trailer may be lost without a word.
START_TEST(a_file_that_is_cut_short_is_refused) {
    enum { LONGEST_TRAILER = 24 };
    picture made = make_picture(formats[_i]);
    for (size_t size = 1; size < made.file.size - LONGEST_TRAILER; size++) {
        uint8_t *copy = malloc(size);
        ck_assert_ptr_nonnull(copy);
        memcpy(copy, made.file.data, size);
        ff_image image;
        ff_error error;
        ck_assert_msg(!ff_decode_rgba8((ff_bytes){copy, size}, FF_PIXELS_COLOR, &FF_DEFAULT_LIMITS,
                                       &image, &error),
                      "%zu of %zu bytes", size, made.file.size);
        ck_assert_int_eq(ff_code_status(error.code), 422);
        free(copy);
    }
    ff_buffer_free(&made.file);
}
END_TEST

START_TEST(sizes_are_allowed_up_to_their_limits) {
    picture made = make_picture(formats[_i]);
    ff_bytes file = ff_buffer_bytes(&made.file);
    ff_image image;
    ff_error error;
    for (int less = 0; less < 3; less++) {
        ff_limits limits = {.image_side = WIDTH - (less == 1),
                            .image_pixels = PIXELS - (less == 2)};
        bool allowed = ff_image_measure(file, &limits, &image, &error);
        ck_assert(less ? !allowed && error.code == FF_ERR_OVER_LIMIT : allowed);
    }
    ff_buffer_free(&made.file);
}
END_TEST

START_TEST(radiance_rows_may_be_packed_either_way_and_come_in_any_order) {
    static const char file[] = "#?RGBE\r\nEXPOSURE=1\r\n\r\n+Y 2 -X 8\r\n"
                               "\2\2\0\10\x88\x80\x88\x40\x88\x20\2\x83\x82\x86\x81" // runs
                               "\x80\0\0\x81\1\1\1\6\0\0\x80\x84";                   // repeats
    static const float corners[4][3] = {{0, 0, 8}, {1, 0, 0}, {1, 0.5F, 0.25F}, {4, 2, 1}};
    static const int places[4] = {0, 7, 8, 15};
    ff_image image;
    ff_error error;
    ff_bytes bytes = {(const uint8_t *)file, sizeof file - 1};
    ff_assert_ok(ff_decode_linear(bytes, &FF_DEFAULT_LIMITS, &image, &error), error);
    for (int i = 0; i < 4; i++) {
        ck_assert_mem_eq((float *)image.pixels + 3 * places[i], corners[i], sizeof *corners);
    }
    free(image.pixels);
    while (bytes.size-- > 0) {
        ck_assert(!ff_decode_linear(bytes, &FF_DEFAULT_LIMITS, &image, &error));
    }
}
END_TEST

START_TEST(light_from_an_exr_is_finite_and_not_negative) {
    const float values[3] = {NAN, -1, INFINITY};
    ff_buffer file = {0};
    ff_image image;
    ff_error error;
    ff_assert_ok(ff_encode_exr(&(ff_plane){values, 1, 1, FF_FLOAT32, 3}, &file, &error), error);
    ff_assert_ok(ff_decode_linear(ff_buffer_bytes(&file), &FF_DEFAULT_LIMITS, &image, &error),
                 error);
    const float *light = image.pixels;
    ck_assert(light[0] == 0 && light[1] == 0 && isfinite(light[2]) && light[2] > 0);
    free(image.pixels);
    ff_buffer_free(&file);
}
END_TEST

void ff_test_decode(TCase *tests) {
    tcase_add_loop_test(tests, a_picture_comes_back_as_bytes_and_as_light, 0, FF_COUNT(formats));
    tcase_add_loop_test(tests, a_file_that_is_cut_short_is_refused, 0, FF_COUNT(formats));
    tcase_add_loop_test(tests, sizes_are_allowed_up_to_their_limits, 0, FF_COUNT(formats));
    tcase_add_test(tests, radiance_rows_may_be_packed_either_way_and_come_in_any_order);
    tcase_add_test(tests, light_from_an_exr_is_finite_and_not_negative);
}
