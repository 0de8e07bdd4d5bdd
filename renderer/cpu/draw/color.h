// Draws a shot's colour and `hdr`, round by round, and finishes them.
#pragma once

#include "renderer/cpu/draw/canvases.h"
#include "renderer/cpu/draw/seen_surfaces.h"

typedef struct {
    const ff_shot *shot;
    uint32_t samples;
    ff_seen_surfaces *centres; // with the lighting, whose shadows and occlusion are ready
    const ff_openness *translucent_openness;
    ff_planes ink; // at the centres, if it is needed there
    ff_round_bins *bins;
    const ff_film *film; // if it is traced
} ff_color_pass;

// Sets `covered` if a solid surface shows in it. False if there is no memory.
bool ff_draw_color(const ff_color_pass *pass, bool *covered);
