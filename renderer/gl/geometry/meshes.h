// The device's copies of meshes, made on first use and known by their address. Small ones share a
// buffer, so that one call draws many.
#pragma once

#include "renderer/gl/resources/context.h"

// The parts of a vertex, which are also their attribute locations and buffer bindings.
enum { FF_GL_STREAMS = 6 };

// Its vertices are interleaved, with the colour last.
typedef struct {
    GLuint buffer;
    size_t buffer_size;
    uint32_t arrays;       // as from ff_mesh_arrays
    uint32_t vertex_words; // from one vertex to the next
    uint32_t first_index, first_vertex;
} ff_gl_mesh;

// False if it failed. The place holds until any mesh is forgotten.
bool ff_gl_place_mesh(ff_gl *gl, const ff_mesh *mesh, ff_gl_mesh *placed);

// Describes the streams to a vertex array.
void ff_gl_declare_streams(GLuint vertex_array);
// Binds all meshes that have this one's buffer and arrays: to the current vertex array, and as
// storage.
void ff_gl_bind_meshes(const ff_gl_mesh *mesh);

void ff_gl_forget_mesh(ff_gl *gl, const void *mesh);
void ff_gl_free_meshes(ff_gl *gl);
