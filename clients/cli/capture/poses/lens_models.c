#include "clients/cli/capture/poses/lens_models.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "clients/cli/local/terminal.h"

#define REMEDY "give a lens in the script's \"camera\""

enum { COLMAP_MODELS = 18, FISHEYE_TERMS = 4, RADIAL_TERMS = 6, ANGLE_STEPS = 400 };

static const double widest_angle = 100 * M_PI / 180;
static const double quiet_pixels = 0.05, most_pixels = 0.5;

// COLMAP's come first, in the order of their numbers.
static const ff_lens_model models[] = {
    {"SIMPLE_PINHOLE", FF_PROJECTION_PINHOLE, "fxy"},
    {"PINHOLE", FF_PROJECTION_PINHOLE, "XYxy"},
    {"SIMPLE_RADIAL", FF_PROJECTION_PINHOLE, "fxy1"},
    {"RADIAL", FF_PROJECTION_PINHOLE, "fxy12"},
    {"OPENCV", FF_PROJECTION_PINHOLE, "XYxy12pq"},
    {"OPENCV_FISHEYE", FF_PROJECTION_FISHEYE, "XYxy1234"},
    {"FULL_OPENCV", FF_PROJECTION_PINHOLE, "XYxy12pq3456"},
    {"FOV", FF_PROJECTION_FOV, "XYxya"},
    {"SIMPLE_RADIAL_FISHEYE", FF_PROJECTION_FISHEYE, "fxy1"},
    {"RADIAL_FISHEYE", FF_PROJECTION_FISHEYE, "fxy12"},
    {"THIN_PRISM_FISHEYE", FF_PROJECTION_FISHEYE, "XYxy12pq34su"},
    {"RAD_TAN_THIN_PRISM_FISHEYE", FF_PROJECTION_FISHEYE, "XYxy123456pqstuv"},
    {"SIMPLE_DIVISION", FF_PROJECTION_DIVISION, "fxy1"},
    {"DIVISION", FF_PROJECTION_DIVISION, "XYxy1"},
    {"SIMPLE_FISHEYE", FF_PROJECTION_FISHEYE, "fxy"},
    {"FISHEYE", FF_PROJECTION_FISHEYE, "XYxy"},
    {"EUCM", FF_PROJECTION_UNIFIED, "XYxyab"},
    {"EQUIRECTANGULAR", FF_PROJECTION_PANORAMA, "--"},
    {"FISHEYE624", FF_PROJECTION_FISHEYE, "XYxy123456pqstuv"},
    {"ORTHOPHOTO", FF_PROJECTION_PARALLEL, "XYxy"},
};

const ff_lens_model *ff_lens_model_named(const char *name) {
    for (size_t i = 0; i < FF_COUNT(models); i++) {
        if (strcasecmp(models[i].name, name) == 0) {
            return &models[i];
        }
    }
    return NULL;
}

const ff_lens_model *ff_lens_model_numbered(uint32_t number) {
    return number < COLMAP_MODELS ? &models[number] : NULL;
}

bool ff_refuse_lens(const char *name, ff_error *error) {
    return ff_fail(error, FF_ERR_UNSUPPORTED, "the camera model %.60s cannot be drawn; " REMEDY,
                   name);
}

static double evaluate(const double *coefficients, int count, double angle) {
    double sum = 0;
    while (count-- > 0) {
        sum = (sum + coefficients[count]) * angle * angle;
    }
    return angle * (1 + sum);
}

// How far from the principal point a ray at this angle from the axis lands, in focal lengths.
static double radius_at(ff_projection projection, const double *terms, double angle) {
    double shape = terms[FF_TERM_SHAPE];
    double across = sin(angle);
    double along = cos(angle);
    switch (projection) {
    case FF_PROJECTION_FOV:
        return shape ? atan2(2 * across * tan(shape / 2), along) / shape : across / along;
    case FF_PROJECTION_DIVISION:
        return 2 * across / (along + sqrt(along * along - 4 * terms[FF_TERM_K1] * across * across));
    case FF_PROJECTION_UNIFIED:
        return across / (shape * sqrt(terms[FF_TERM_BETA] * across * across + along * along) +
                         (1 - shape) * along);
    default:
        return evaluate(terms + FF_TERM_K1, RADIAL_TERMS, angle);
    }
}

// Of the picture's farthest corner, or of where the model turns back.
static double find_widest_angle(ff_projection projection, const double *terms,
                                const ff_pose_lens *lens) {
    double corner =
        hypot(fmax(terms[FF_TERM_CX], lens->width - terms[FF_TERM_CX]) / terms[FF_TERM_FX],
              fmax(terms[FF_TERM_CY], lens->height - terms[FF_TERM_CY]) / terms[FF_TERM_FY]);
    double radius = 0;
    int step = 1;
    for (; step < ANGLE_STEPS && radius < corner; step++) {
        double next = radius_at(projection, terms, widest_angle * step / ANGLE_STEPS);
        if (!(next > radius)) {
            break;
        }
        radius = next;
    }
    return widest_angle * FF_MAX(step - 1, 1) / ANGLE_STEPS;
}

// Interpolates at Chebyshev's nodes by divided differences. Returns the focal lengths' factor.
static double fit_fisheye(ff_projection projection, const double *terms, double widest,
                          double coefficients[FISHEYE_TERMS]) {
    static const double small_angle = 1e-6;
    double slope = radius_at(projection, terms, small_angle) / small_angle;
    double nodes[FISHEYE_TERMS];
    for (int i = 0; i < FISHEYE_TERMS; i++) {
        double angle = widest * cos(M_PI * (2 * i + 1) / (4 * FISHEYE_TERMS + 6));
        nodes[i] = angle * angle;
        coefficients[i] = (radius_at(projection, terms, angle) / (slope * angle) - 1) / nodes[i];
    }
    for (int order = 1; order < FISHEYE_TERMS; order++) {
        for (int i = FISHEYE_TERMS - 1; i >= order; i--) {
            coefficients[i] =
                (coefficients[i] - coefficients[i - 1]) / (nodes[i] - nodes[i - order]);
        }
    }
    for (int order = FISHEYE_TERMS - 2; order >= 0; order--) {
        for (int i = order; i < FISHEYE_TERMS - 1; i++) {
            coefficients[i] -= nodes[order] * coefficients[i + 1];
        }
    }
    return slope;
}

// The most that tangential and thin-prism terms move a point, in focal lengths.
static double bound_asymmetry(const double *terms, double radius) {
    const double *prism = terms + FF_TERM_S1;
    double square = radius * radius;
    return square * (3 * hypot(terms[FF_TERM_P1], terms[FF_TERM_P2]) + hypot(prism[0], prism[2]) +
                     square * hypot(prism[1], prism[3]));
}

static bool make_fisheye(const ff_lens_model *model, const double *terms, const char *subject,
                         ff_pose_lens *lens, ff_error *error) {
    ff_projection projection = model->projection;
    const double *radial = terms + FF_TERM_K1;
    double widest = find_widest_angle(projection, terms, lens);
    double slope = 1;
    memcpy(lens->distortion, radial, FISHEYE_TERMS * sizeof *radial);
    if (projection != FF_PROJECTION_FISHEYE || radial[FISHEYE_TERMS] || radial[FISHEYE_TERMS + 1]) {
        slope = fit_fisheye(projection, terms, widest, lens->distortion);
    }
    double miss = 0;
    for (int step = 1; step <= ANGLE_STEPS; step++) {
        double angle = widest * step / ANGLE_STEPS;
        double radius = radius_at(projection, terms, angle);
        double here = fabs(slope * evaluate(lens->distortion, FISHEYE_TERMS, angle) - radius) +
                      bound_asymmetry(terms, radius);
        miss = isnan(here) ? INFINITY : fmax(miss, here);
    }
    miss *= fmax(terms[FF_TERM_FX], terms[FF_TERM_FY]);
    lens->type = FF_LENS_OPENCV_FISHEYE;
    lens->intrinsics.fx *= slope;
    lens->intrinsics.fy *= slope;
    if (miss > most_pixels) {
        return ff_fail(error, FF_ERR_UNSUPPORTED,
                       "OpenCV's fisheye is the nearest to this %s camera, and is %.2g pixels off; "
                       "undistort the pictures, or " REMEDY,
                       model->name, miss);
    }
    if (miss > quiet_pixels) {
        char warning[FF_DETAIL_SIZE];
        snprintf(warning, sizeof warning,
                 "a %s camera is drawn as OpenCV's fisheye, which is up to %.1f pixels off",
                 model->name, ceil(miss * 10) / 10);
        ff_warn(subject, warning);
    }
    return true;
}

void ff_order_distortion(const double terms[FF_TERM_COUNT], ff_pose_lens *lens) {
    const double *k = terms + FF_TERM_K1;
    const double ordered[] = {k[0], k[1], terms[FF_TERM_P1], terms[FF_TERM_P2], k[2], k[3],
                              k[4], k[5]};
    memcpy(lens->distortion, ordered, sizeof lens->distortion);
}

bool ff_make_lens(const ff_lens_model *model, const double terms[FF_TERM_COUNT],
                  const char *subject, ff_pose_lens *lens, ff_error *error) {
    if (model->projection == FF_PROJECTION_PANORAMA) {
        lens->type = FF_LENS_EQUIRECTANGULAR;
        return true;
    }
    double fx = terms[FF_TERM_FX];
    double fy = terms[FF_TERM_FY];
    if (!(fx > 0 && fy > 0 && lens->width > 0 && lens->height > 0)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "a %s camera needs a width, a height and focal lengths above 0",
                       model->name);
    }
    lens->intrinsics = (ff_intrinsics){fx, fy, terms[FF_TERM_CX] - 0.5, terms[FF_TERM_CY] - 0.5};
    switch (model->projection) {
    case FF_PROJECTION_PINHOLE:
        ff_order_distortion(terms, lens);
        return true;
    case FF_PROJECTION_PARALLEL:
        lens->type = FF_LENS_ORTHOGRAPHIC;
        return true;
    default:
        return make_fisheye(model, terms, subject, lens, error);
    }
}
