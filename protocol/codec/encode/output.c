// Fits each output to its format.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "protocol/codec/encode/encode.h"
#include "protocol/codec/encode/preview.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "planes are sent as they lie in memory");

enum { ZSTD_LEVEL = 1 };

static bool encode_raw(const ff_plane *plane, bool npy, ff_buffer *out, ff_error *error) {
    if (npy) {
        uint8_t header[FF_NPY_HEADER_SIZE];
        ff_npy_header(plane, header);
        ff_buffer_append(out, header, sizeof header);
    }
    ff_buffer_append(out, plane->samples, ff_plane_size(plane));
    return !out->failed || ff_fail_memory(error);
}

static bool encode_zstd(const ff_plane *plane, ff_buffer *out, ff_error *error) {
    size_t start = out->size;
    size_t bound = ZSTD_compressBound(ff_plane_size(plane));
    void *room = ff_buffer_extend(out, bound);
    if (!room) {
        return ff_fail_memory(error);
    }
    size_t size = ZSTD_compress(room, bound, plane->samples, ff_plane_size(plane), ZSTD_LEVEL);
    if (ZSTD_isError(size)) {
        return ff_fail_memory(error);
    }
    ff_buffer_truncate(out, start + size);
    return true;
}

// 0 stands for nothing hit, so what is nearer than half a unit becomes 1.
static bool narrow_depths(const ff_encode_job *job, uint16_t *units, char *warning,
                          ff_error *error) {
    const float *metres = job->samples;
    const char *name = ff_output_describe(job->output).name;
    double scale = job->encoding.scale;
    size_t too_far = 0;
    float farthest = 0;
    for (size_t i = 0; i < (size_t)job->width * job->height; i++) {
        double shifted = metres[i] * scale + 0.5;
        bool fits = shifted >= 0 && shifted < UINT16_MAX + 1;
        units[i] = fits ? (uint16_t)FF_MAX(shifted, metres[i] > 0) : 0;
        too_far += !fits;
        farthest = FF_MAX(farthest, metres[i]);
    }
    if (too_far > 0 && !job->encoding.scale_given) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "a surface is at a %s of %g m, but a 16-bit png in millimetres holds up to "
                       "%g m; give the output a lower \"scale\", give the camera a \"far\", or "
                       "use a float format: npy, exr or tiff",
                       name, farthest, UINT16_MAX / scale);
    }
    if (too_far > 0) {
        snprintf(warning, FF_ENCODE_WARNING_SIZE,
                 "%s: %zu pixels are too far for a 16-bit png at scale %g (over %g m) and were "
                 "written as 0; lower \"scale\" or use npy",
                 name, too_far, scale, UINT16_MAX / scale);
    }
    return true;
}

static bool narrow_labels(const ff_encode_job *job, uint16_t *narrow, ff_error *error) {
    const uint32_t *labels = job->samples;
    for (size_t i = 0; i < (size_t)job->width * job->height; i++) {
        if (labels[i] > UINT16_MAX) {
            return ff_fail(error, FF_ERR_INVALID_VALUE,
                           "%s %u does not fit in a 16-bit png; use npy, tiff or exr",
                           ff_output_describe(job->output).name, labels[i]);
        }
        narrow[i] = (uint16_t)labels[i];
    }
    return true;
}

static bool encode_png16(const ff_encode_job *job, ff_buffer *out, char *warning, ff_error *error) {
    uint16_t *samples = malloc((size_t)job->width * job->height * sizeof *samples);
    if (!samples) {
        return ff_fail_memory(error);
    }
    bool done = FF_BIT(job->output) & FF_METRIC_OUTPUTS
                    ? narrow_depths(job, samples, warning, error)
                    : narrow_labels(job, samples, error);
    done = done &&
           ff_encode_png(&(ff_plane){samples, job->width, job->height, FF_UINT16, 1}, out, error);
    free(samples);
    return done;
}

static bool encode_preview(const ff_encode_job *job, ff_buffer *out, ff_error *error) {
    size_t count = (size_t)job->width * job->height;
    uint8_t *rgb = malloc(3 * count);
    if (!rgb) {
        return ff_fail_memory(error);
    }
    ff_preview_paint(job->output, job->samples, count, rgb);
    bool done = ff_encode_png(&(ff_plane){rgb, job->width, job->height, FF_UINT8, 3}, out, error);
    free(rgb);
    return done;
}

static bool encode_ply(const ff_encode_job *job, ff_buffer *out, ff_error *error) {
    enum { POSITION_SIZE = 3 * sizeof(float), POINT_SIZE = POSITION_SIZE + 3 };
    static const uint8_t white[3] = {255, 255, 255};
    const float *positions = job->samples;
    size_t count = (size_t)job->width * job->height;
    size_t hits = 0;
    for (size_t i = 0; i < count; i++) {
        hits += ff_position_is_hit(positions + 3 * i);
    }
    ff_buffer_printf(out,
                     "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
                     "property float x\nproperty float y\nproperty float z\n"
                     "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
                     hits);
    uint8_t *point = ff_buffer_extend(out, hits * POINT_SIZE);
    if (!point) {
        return ff_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        if (ff_position_is_hit(positions + 3 * i)) {
            memcpy(point, positions + 3 * i, POSITION_SIZE);
            memcpy(point + POSITION_SIZE, job->color ? job->color + 4 * i : white, sizeof white);
            point += POINT_SIZE;
        }
    }
    return true;
}

static bool check_fit(const ff_encode_job *job, ff_error *error) {
    ff_format_facts format = ff_format_describe(job->encoding.format);
    if (!ff_format_holds(job->encoding.format, job->output)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "%s cannot hold the %s output", format.name,
                       ff_output_describe(job->output).name);
    }
    if (FF_MAX(job->width, job->height) > format.side) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "%s cannot hold a side of more than %u pixels",
                       format.name, format.side);
    }
    return true;
}

bool ff_encode_output(const ff_encode_job *job, ff_buffer *out,
                      char warning[FF_ENCODE_WARNING_SIZE], ff_error *error) {
    warning[0] = '\0';
    if (!check_fit(job, error)) {
        return false;
    }
    ff_plane plane = ff_plane_of(job->output, job->width, job->height, job->samples);
    bool bytes = plane.type == FF_UINT8;
    switch (job->encoding.format) {
    case FF_FORMAT_ZSTD:
        return encode_zstd(&plane, out, error);
    case FF_FORMAT_PNG:
        return bytes ? ff_encode_png(&plane, out, error) : encode_png16(job, out, warning, error);
    case FF_FORMAT_JPEG:
        return ff_encode_jpeg(&plane, job->encoding.quality, out, error);
    case FF_FORMAT_WEBP:
        return ff_encode_webp(&plane, &job->encoding, out, error);
    case FF_FORMAT_EXR:
        return ff_encode_exr(&plane, out, error);
    case FF_FORMAT_TIFF:
        return ff_encode_tiff(&plane, out, error);
    case FF_FORMAT_PREVIEW:
        return bytes ? ff_encode_png(&plane, out, error) : encode_preview(job, out, error);
    case FF_FORMAT_PLY:
        return encode_ply(job, out, error);
    default:
        return encode_raw(&plane, job->encoding.format == FF_FORMAT_NPY, out, error);
    }
}
