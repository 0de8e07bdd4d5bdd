// Turns curves, and whatever a format works out from them, into the channels of an animation.
// Keys are added between the curves' own until straight lines between them follow the motion.
#pragma once

#include "server/importer/formats/builder/builder.h"
#include "server/importer/formats/builder/curve.h"

// The part of the file's time that an animation shows. Its own time starts at `start`.
typedef struct {
    double start, end; // `end` may be infinite
} ff_span;

typedef struct {
    uint32_t node;
    ff_span span;
    const ff_curve *curves; // all that the transform depends on; some may have no keys
    size_t curve_count;
    bool only_at_keys; // the curves mean nothing between their keys, as those of a matrix
    ff_affine (*transform_at)(const void *context, double time);
    const void *context;
} ff_motion;

// Each adds channels to the animation that is being made, unless no curve has a key.
bool ff_builder_move(ff_builder *builder, const ff_motion *motion);
// One curve for each of the node's weights, which are `factor` times their values.
bool ff_builder_morph(ff_builder *builder, uint32_t node, ff_span span, const ff_curve *curves,
                      double factor);
// The node shows where the curve is above 0.
bool ff_builder_show(ff_builder *builder, uint32_t node, ff_span span, ff_curve curve);

// Does nothing if no channel was added.
bool ff_builder_end_animation(ff_builder *builder, const char *name);
