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

enum { FF_MAX_ATTACHMENTS = 4, FF_MAX_BATCHED_SHOTS = 64 };

// OpenGL 4.5 promises no more than these.
enum {
    FF_GL_BUFFER_ALIGNMENT = 256, // of a bound range
    FF_GL_LARGEST_STORAGE = 1 << 27,
    FF_GL_MOST_WORK_GROUPS = 65535
};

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
    uint32_t most_shots;     // that a pass can draw at once, each into a layer of its images
    uint32_t shots;          // that the passes draw now
    uint64_t objects;        // live GL objects
    uint64_t resident_bytes; // of meshes and textures
    const struct ff_backend *backend; // that it belongs to
    bool failed;
    ff_error error;

    GLuint no_vertices; // an empty vertex array
    GLuint zeros;       // bound wherever a shader declares a buffer that it does not need
    ff_map programs;
    ff_map samplers;
    ff_map textures;
    ff_map meshes;
    struct ff_gl_page *open_page; // that takes the next small mesh; or NULL
    FF_ARRAY(struct ff_pooled_image) images;
    FF_ARRAY(struct ff_gl_framebuffer) framebuffers;
    uint64_t image_round;
} ff_gl;

// `shot_size` is the bytes of one shot's uniforms. In a debug context, whatever the driver calls an
// error, undefined or not portable is a failure.
void ff_gl_init(ff_gl *gl, bool software, size_t shot_size);
// After the programs, the images, the meshes and the textures.
void ff_gl_free(ff_gl *gl);

// Reports and clears the first failure, ours or the driver's, since the last call.
bool ff_gl_check(ff_gl *gl, ff_error *error);

// Makes an error of the driver's a failure of ours at once. False if there is any failure.
bool ff_gl_is_sound(ff_gl *gl);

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
// The same in the device's own memory, for what it writes or reads many times. `data` may be NULL.
void ff_gl_store_buffer(ff_gl *gl, GLuint *buffer, const void *data, size_t size);
// Fills a buffer, and binds it as a uniform block or as storage.
void ff_gl_bind_data(ff_gl *gl, GLenum target, GLuint index, GLuint *buffer, const void *data,
                     size_t size);
void ff_gl_delete_buffer(ff_gl *gl, GLuint *buffer);

// Binds FF_GL_LARGEST_STORAGE bytes or fewer as storage.
void ff_gl_bind_storage(GLuint index, GLuint buffer, size_t offset, size_t size);
// Binds `zeros` as all storage. Comes after a compute pass.
void ff_gl_unbind_storage(const ff_gl *gl);

// Covers each shot's layer with shaders/gl/screen.vert.glsl's triangle.
void ff_gl_draw_screen(const ff_gl *gl);
// The same for one of `count` samples, into their mean. Uniform 0 is set to its share.
void ff_gl_add_screen_to_mean(const ff_gl *gl, uint32_t index, uint32_t count);

// False after a failure, and an abandoned view becomes one.
bool ff_gl_goes_on(ff_gl *gl);
