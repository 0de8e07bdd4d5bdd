// Shader programs, specialised by preprocessor definitions and compiled on first use. LAYERS is
// defined for all if the device draws several shots at once.
#pragma once

#include "renderer/gl/resources/context.h"

enum { FF_DEFINES_SIZE = 4096 };

// Lines of "#define". Set `length` to 0 to start; the text need not be cleared.
typedef struct {
    size_t length;
    char text[FF_DEFINES_SIZE];
} ff_defines;

// Adds "#define " and the formatted rest of the line.
void ff_define(ff_defines *defines, const char *format, ...) FF_PRINTF(2);
// Defines `name` if `wanted`.
void ff_define_if(ff_defines *defines, bool wanted, const char *name);
// Defines `name` as an unsigned number.
void ff_define_bits(ff_defines *defines, const char *name, uint32_t bits);
// Adds finished lines.
void ff_defines_append(ff_defines *defines, const char *lines, size_t length);

// Makes shaders/gl/VERTEX.vert.glsl with shaders/gl/FRAGMENT.frag.glsl current, and
// shaders/gl/GEOMETRY.geom.glsl if that is not NULL. `defines` may be NULL. False if it failed.
bool ff_gl_use_stages(ff_gl *gl, const char *vertex, const char *geometry, const char *fragment,
                      const ff_defines *defines);

static inline bool ff_gl_use_program(ff_gl *gl, const char *vertex, const char *fragment,
                                     const ff_defines *defines) {
    return ff_gl_use_stages(gl, vertex, NULL, fragment, defines);
}

// The same for shaders/gl/NAME.comp.glsl.
bool ff_gl_use_compute(ff_gl *gl, const char *name, const ff_defines *defines);

void ff_gl_free_programs(ff_gl *gl);
