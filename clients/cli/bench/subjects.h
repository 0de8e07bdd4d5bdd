// What farframe bench renders: scenes, the poses to see them from, and lights to add.
#pragma once

#include "clients/cli/local/trees.h"

#define FF_BUILT_IN_SUBJECTS "shapes|crowd|hall"

enum { FF_BENCH_POSES = 12 };

typedef struct {
    const char *name;
    const cJSON *nodes;
    ff_box bounds;
    bool is_interior; // the camera walks through it, rather than around it
} ff_bench_subject;

// `name` is one of FF_BUILT_IN_SUBJECTS.
ff_bench_subject ff_built_in_subject(ff_trees *trees, const char *name);

const cJSON *ff_bench_view(ff_trees *trees, const ff_bench_subject *subject, size_t index);
// Lit by one directional light, with no shadows.
const cJSON *ff_sunlit_scene(ff_trees *trees, const ff_bench_subject *subject);
// Lit by `count` short-range point lights, spread evenly through its bounds.
const cJSON *ff_lamplit_scene(ff_trees *trees, const ff_bench_subject *subject, size_t count);
