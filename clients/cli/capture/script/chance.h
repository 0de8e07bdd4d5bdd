// Random numbers that depend on nothing but their names, so that a frame is the same in any shard,
// after any resume, and whatever else the script draws.
#pragma once

#include "clients/cli/local/trees.h"

typedef struct {
    uint64_t state;
} ff_chance;

typedef struct {
    double low, high;
} ff_span;

// An independent stream; the parent is not advanced.
ff_chance ff_chance_named(ff_chance parent, const char *name);
ff_chance ff_chance_numbered(ff_chance parent, uint64_t number);

double ff_draw(ff_chance *chance, ff_span span);
// Both ends included.
double ff_draw_whole(ff_chance *chance, ff_span span);
// Degrees of elevation, spread evenly over that band of a sphere.
double ff_draw_elevation(ff_chance *chance, ff_span span);

// A tree in which a value may be {"uniform": [low, high]}, {"integer": [low, high]},
// {"normal": [mean, deviation]} or {"choice": [values]}. Bounds are numbers or lists of them.
ff_read_hook ff_check_distributions;
// The checked tree with each of those drawn; NULL for NULL.
const cJSON *ff_draw_tree(ff_trees *trees, ff_chance chance, const cJSON *tree);
// The values of a "choice"; NULL for any other tree.
const cJSON *ff_choices_of(const cJSON *tree);
// The whole numbers that a number, or a distribution of one, gives. False if there are none.
bool ff_whole_span_of(const cJSON *tree, ff_span *span);
