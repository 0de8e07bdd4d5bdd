#include "renderer/gl/resources/context.h"

#include "renderer/backend.h"

#include "renderer/gl/resources/bindings.h"

static void GLAPIENTRY hear_driver(GLenum source, GLenum type, GLuint id, GLenum severity,
                                   GLsizei length, const GLchar *message, const void *context) {
    (void)source;
    (void)id;
    (void)severity;
    (void)length;
    ff_gl *gl = (ff_gl *)context;
    bool fault = type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR ||
                 type == GL_DEBUG_TYPE_PORTABILITY || type == GL_DEBUG_TYPE_DEPRECATED_BEHAVIOR;
    if (fault && !gl->failed) {
        gl->failed = true;
        ff_error_set(&gl->error, FF_ERR_INTERNAL, "the OpenGL driver reports: %s", message);
    }
}

static uint32_t integer(GLenum name) {
    GLint values[2] = {0};
    glGetIntegerv(name, values);
    return (uint32_t)values[0];
}

// Software gains nothing from a batch, and is faster without layers.
static uint32_t find_most_shots(bool software, size_t shot_size) {
    if (software || !epoxy_has_gl_extension("GL_ARB_shader_viewport_layer_array")) {
        return 1;
    }
    return (uint32_t)FF_MIN(integer(GL_MAX_UNIFORM_BLOCK_SIZE) / shot_size, FF_MAX_BATCHED_SHOTS);
}

// A block that a program declares must be backed, even if nothing reads it.
static void bind_zeros(ff_gl *gl) {
    static const uint8_t zeros[16 << 10];
    ff_gl_fill_buffer(gl, &gl->zeros, zeros, sizeof zeros);
    for (GLuint index = 0; index < FF_BLOCK_COUNT; index++) {
        glBindBufferBase(GL_UNIFORM_BUFFER, index, gl->zeros);
    }
    ff_gl_unbind_storage(gl);
}

void ff_gl_init(ff_gl *gl, bool software, size_t shot_size) {
    GLint viewport_sides[2] = {0};
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport_sides);
    *gl = (ff_gl){.software = software,
                  .largest_side = FF_MIN(integer(GL_MAX_TEXTURE_SIZE),
                                         (uint32_t)FF_MIN(viewport_sides[0], viewport_sides[1])),
                  .most_shots = find_most_shots(software, shot_size),
                  .objects = 1};
    if (integer(GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_DEBUG_BIT) {
        glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
        glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
        glDebugMessageCallback(hear_driver, gl);
    }
    bind_zeros(gl);
    glCreateVertexArrays(1, &gl->no_vertices);
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
    glDisable(GL_DITHER);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
}

void ff_gl_free(ff_gl *gl) {
    ff_gl_delete_buffer(gl, &gl->zeros);
    glDeleteVertexArrays(1, &gl->no_vertices);
    gl->objects--;
}

// A driver may hold several errors, and a lost context one for good.
bool ff_gl_is_sound(ff_gl *gl) {
    enum { KINDS_OF_ERROR = 8 };
    GLenum code;
    for (int read = 0; read < KINDS_OF_ERROR && (code = glGetError()) != GL_NO_ERROR; read++) {
        if (code == GL_OUT_OF_MEMORY) {
            ff_error_set(&gl->error, FF_ERR_OUT_OF_MEMORY, "the rendering device is out of memory");
        } else if (!gl->failed) {
            ff_error_set(&gl->error, FF_ERR_INTERNAL, "OpenGL error 0x%x", code);
        }
        gl->failed = true;
    }
    return !gl->failed;
}

bool ff_gl_check(ff_gl *gl, ff_error *error) {
    if (ff_gl_is_sound(gl)) {
        return true;
    }
    gl->failed = false;
    *error = gl->error;
    return false;
}

static void fill(ff_gl *gl, GLuint *buffer, const void *data, size_t size, GLenum usage) {
    if (!*buffer) {
        glCreateBuffers(1, buffer);
        gl->objects++;
    }
    glNamedBufferData(*buffer, (GLsizeiptr)size, data, usage);
}

void ff_gl_fill_buffer(ff_gl *gl, GLuint *buffer, const void *data, size_t size) {
    fill(gl, buffer, data, size, GL_STREAM_DRAW);
}

void ff_gl_store_buffer(ff_gl *gl, GLuint *buffer, const void *data, size_t size) {
    fill(gl, buffer, data, size, GL_STATIC_DRAW);
}

void ff_gl_bind_data(ff_gl *gl, GLenum target, GLuint index, GLuint *buffer, const void *data,
                     size_t size) {
    if (size > 0) {
        ff_gl_fill_buffer(gl, buffer, data, size);
    }
    glBindBufferBase(target, index, size > 0 ? *buffer : gl->zeros);
}

void ff_gl_bind_storage(GLuint index, GLuint buffer, size_t offset, size_t size) {
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, index, buffer, (GLintptr)offset,
                      (GLsizeiptr)FF_MIN(size, FF_GL_LARGEST_STORAGE));
}

void ff_gl_unbind_storage(const ff_gl *gl) {
    for (GLuint index = 0; index < FF_STORAGE_COUNT; index++) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, index, gl->zeros);
    }
}

void ff_gl_delete_buffer(ff_gl *gl, GLuint *buffer) {
    if (*buffer) {
        glDeleteBuffers(1, buffer);
        *buffer = 0;
        gl->objects--;
    }
}

void ff_gl_draw_screen(const ff_gl *gl) {
    glBindVertexArray(gl->no_vertices);
    glDrawArraysInstanced(GL_TRIANGLES, 0, 3, (GLsizei)gl->shots);
}

void ff_gl_add_screen_to_mean(const ff_gl *gl, uint32_t index, uint32_t count) {
    glUniform1f(0, 1.0F / (float)count);
    if (index > 0) {
        glEnable(GL_BLEND);
        glBlendFunc(GL_ONE, GL_ONE);
    }
    ff_gl_draw_screen(gl);
    glDisable(GL_BLEND);
}

bool ff_gl_goes_on(ff_gl *gl) {
    gl->failed = gl->failed || !ff_backend_check_wanted(gl->backend, &gl->error);
    return !gl->failed;
}
