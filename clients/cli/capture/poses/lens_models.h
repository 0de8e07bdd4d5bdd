// The camera models of COLMAP and nerfstudio, as lenses that the daemon draws.
#pragma once

#include "clients/cli/capture/poses/poses.h"

// The first pixel's centre is at 0.5.
typedef enum {
    FF_TERM_FX,
    FF_TERM_FY,
    FF_TERM_CX,
    FF_TERM_CY,
    FF_TERM_K1, // and five more
    FF_TERM_P1 = FF_TERM_K1 + 6,
    FF_TERM_P2,
    FF_TERM_S1,                     // and three more
    FF_TERM_SHAPE = FF_TERM_S1 + 4, // omega or alpha
    FF_TERM_BETA,
    FF_TERM_COUNT
} ff_lens_term;

typedef enum {
    FF_PROJECTION_PINHOLE,
    FF_PROJECTION_FISHEYE,
    FF_PROJECTION_FOV,
    FF_PROJECTION_DIVISION,
    FF_PROJECTION_UNIFIED,
    FF_PROJECTION_PANORAMA,
    FF_PROJECTION_PARALLEL
} ff_projection;

typedef struct {
    const char *name;
    ff_projection projection;
    // COLMAP's parameters, a letter each: f for both focal lengths, - for one that is not needed,
    // and else the term's place in FF_TERM_LETTERS.
    const char *parameters;
} ff_lens_model;

#define FF_TERM_LETTERS "XYxy123456pqstuvab"

// NULL if there is none. The number is that in COLMAP's binary files.
const ff_lens_model *ff_lens_model_named(const char *name);
const ff_lens_model *ff_lens_model_numbered(uint32_t number);

// `lens` has its width and height. A model that the daemon lacks is fitted with OpenCV's fisheye,
// and refused if that is half a pixel off anywhere. `subject` is for warnings.
bool ff_make_lens(const ff_lens_model *model, const double terms[FF_TERM_COUNT],
                  const char *subject, ff_pose_lens *lens, ff_error *error);
// Gives a pinhole its distortion.
void ff_order_distortion(const double terms[FF_TERM_COUNT], ff_pose_lens *lens);
// Fails, and says what to do, for a model that cannot be drawn.
bool ff_refuse_lens(const char *name, ff_error *error);
