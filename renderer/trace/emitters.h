// The glowing triangles that the tracer aims rays at, each as often as its power calls for. Those
// that are not listed still light what finds them by chance. For C and C++.
#pragma once

#include "renderer/trace/items.h"

typedef struct {
    float corner[3], density;   // of the points that are chosen, a square metre
    float first[3], two_sided;  // the edges; their cross product points to the front
    float second[3], luminance; // about its mean
} ff_emitter;

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_emitter) triangles;
    FF_ARRAY(float) shares; // from 0 to 1: where each starts, and the end; empty if none glows
} ff_emitters;

// Sets the items' `first_emitter`. False if there is no memory.
bool ff_emitters_list(ff_emitters *emitters, ff_traced_items *items);
void ff_emitters_free(ff_emitters *emitters);
