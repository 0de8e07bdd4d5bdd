// One animated number, as FBX and Collada keep it.
#pragma once

#include "protocol/pack.h"

typedef struct {
    double time, value;    // seconds
    ff_interpolation next; // how it goes on to the next key; a cubic is a Bézier curve
    double in[2], out[2];  // the handles' times and values, relative to the key
} ff_key;

// Times are finite and never decrease. Before the first key and after the last, it holds still.
typedef struct {
    const ff_key *keys;
    size_t count;
} ff_curve;

// Leaves out the keys that are not finite or that go back in time.
ff_curve ff_curve_of(ff_key *keys, size_t count);

// `fallback` if it has no keys.
double ff_curve_at(ff_curve curve, double time, double fallback);
bool ff_curve_is_level(ff_curve curve);
