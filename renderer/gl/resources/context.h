// What all passes share on the current context: programs, images to draw into, and copies of
// meshes and textures. Failure is sticky, so passes run straight through and ff_gl_check tells.
//
// Row 0 of every image is the top of the picture. Between passes, blending, face culling and the
// depth test are off, and all write masks are on.
#pragma once

#include <epoxy/gl.h>

#include "protocol/base/buffer.h"
#include "protocol/base/map.h"
#include "protocol/pack.h"

enum { FF_MAX_ATTACHMENTS = 4, FF_MAX_BATCHED_SHOTS = 32 };

// A texture to draw into.
typedef struct {
    GLuint texture; // 0: none
    GLenum format;
    uint32_t width, height;
    uint32_t layers; // 0: not an array
    uint32_t levels; // 0: one
} ff_image;

typedef struct {
    bool software;
    uint32_t largest_side;
    uint64_t objects;        // live GL objects
    uint64_t resident_bytes; // of meshes and textures
    bool failed;
    ff_error error;

    GLuint no_vertices; // an empty vertex array
    ff_map programs;
    ff_map samplers;
    ff_map residents;
    FF_ARRAY(struct ff_pooled_image) images;
    FF_ARRAY(struct ff_gl_framebuffer) framebuffers;
    uint64_t image_round;
} ff_gl;

void ff_gl_init(ff_gl *gl, bool software);
// After the programs, the images and the residents.
void ff_gl_free(ff_gl *gl);

// Reports and clears the first failure, ours or the driver's, since the last call.
bool ff_gl_check(ff_gl *gl, ff_error *error);

// Records that memory ran out unless `allocated`; returns `allocated`.
static inline bool ff_gl_require(ff_gl *gl, bool allocated) {
    if (!allocated && !gl->failed) {
        gl->failed = true;
        ff_error_set(&gl->error, FF_ERR_OUT_OF_MEMORY, "the renderer is out of memory");
    }
    return allocated;
}

// Replaces the content of a buffer, which is created if it is 0.
void ff_gl_fill_buffer(ff_gl *gl, GLuint *buffer, const void *data, size_t size);
// The same, and binds it as a uniform block or as storage.
void ff_gl_bind_data(ff_gl *gl, GLenum target, GLuint index, GLuint *buffer, const void *data,
                     size_t size);
void ff_gl_delete_buffer(ff_gl *gl, GLuint *buffer);

// Covers the viewport with shaders/gl/screen.vert.glsl's triangle.
void ff_gl_draw_screen(const ff_gl *gl);
// The same for one of `count` samples, into their mean. Uniform 0 is set to its share.
void ff_gl_add_screen_to_mean(const ff_gl *gl, uint32_t index, uint32_t count);
