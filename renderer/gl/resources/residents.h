// The device's copies of meshes and textures, made on first use and known by their address.
#pragma once

#include "renderer/gl/resources/context.h"

// A mesh's vertex streams, which are also its attribute locations and buffer bindings.
typedef enum {
    FF_STREAM_POSITION,
    FF_STREAM_NORMAL,
    FF_STREAM_TANGENT,
    FF_STREAM_UV0,
    FF_STREAM_UV1,
    FF_STREAM_COLOR,
    FF_STREAM_COUNT
} ff_stream;

// Describes the streams to a vertex array.
void ff_gl_declare_streams(GLuint vertex_array);

// Binds a mesh's streams to the current vertex array; if it has colours, also those and its indices
// as storage. Returns the buffer that starts with its indices, or 0 on failure.
GLuint ff_gl_bind_mesh(ff_gl *gl, const ff_mesh *mesh);

// `sharpen` is the number of mip levels to go finer by, where several samples make a pixel.
void ff_gl_bind_texture(ff_gl *gl, GLuint unit, const ff_texture *texture,
                        const ff_sampling *sampling, uint8_t sharpen);

void ff_gl_forget(ff_gl *gl, const void *mesh_or_texture);
void ff_gl_free_residents(ff_gl *gl);
