// The batches' materials on the device: their records, their textures and the definitions that
// specialise shaders/gl/host/maps.glsl for them.
#pragma once

#include "renderer/gl/resources/programs.h"
#include "renderer/prepare/batches.h"

// How much of a material a pass looks at. Less makes for fewer programs and state changes.
typedef enum {
    FF_DETAIL_COVERAGE, // where it is
    FF_DETAIL_DATA,     // also its colour and its normal
    FF_DETAIL_SHADING,
    FF_DETAIL_COUNT
} ff_detail;

// Starts as {0}.
typedef struct {
    const ff_batches *batches;
    GLuint record_buffer, uv_buffer;
    ff_buffer text;
    FF_ARRAY(struct ff_kind_state) kinds;
} ff_gl_materials;

// Call after the batches have changed.
void ff_gl_materials_prepare(ff_gl_materials *materials, ff_gl *gl, const ff_batches *batches);
void ff_gl_materials_free(ff_gl_materials *materials, ff_gl *gl);

// Adds the definitions for a batch's material and mesh.
void ff_gl_materials_define(const ff_gl_materials *materials, const ff_batch *batch,
                            ff_detail detail, ff_defines *defines);
// Binds what all batches of this one's kind need.
void ff_gl_materials_bind(const ff_gl_materials *materials, ff_gl *gl, const ff_batch *batch,
                          ff_detail detail, uint8_t sharpen);
