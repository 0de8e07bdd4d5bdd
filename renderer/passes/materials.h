// The plan's materials on the device: their uniforms, their textures and the definitions that
// specialise shaders/lib/material.glsl for them.
#pragma once

#include "renderer/prepare/plan.h"
#include "renderer/gl/programs.h"

// How much of a material a pass looks at. Less makes for fewer programs and state changes.
typedef enum {
    FF_DETAIL_COVERAGE, // where it is
    FF_DETAIL_DATA,     // also its colour and its normal
    FF_DETAIL_SHADING,
    FF_DETAIL_COUNT
} ff_detail;

// Starts as {0}.
typedef struct {
    GLuint buffer;
    size_t block_stride;
    ff_buffer text;
    FF_ARRAY(struct ff_material_state) states;
} ff_materials;

// Call after the plan has changed.
void ff_materials_prepare(ff_materials *materials, ff_gl *gl, const ff_plan *plan);
void ff_materials_free(ff_materials *materials, ff_gl *gl);

// Points and lines without normals are unlit whatever their material says.
bool ff_batch_is_unlit(const ff_plan *plan, const ff_batch *batch);
// Whether the G-buffer can hold all of its material.
bool ff_batch_is_core(const ff_plan *plan, const ff_batch *batch);

// Adds the definitions for a batch's material and mesh.
void ff_materials_define(const ff_materials *materials, const ff_plan *plan, const ff_batch *batch,
                         ff_detail detail, ff_defines *defines);
void ff_materials_bind(const ff_materials *materials, ff_gl *gl, const ff_plan *plan,
                       uint32_t material, ff_detail detail, uint8_t sharpen);
