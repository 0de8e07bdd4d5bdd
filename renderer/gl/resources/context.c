#include "renderer/gl/resources/context.h"

void ff_gl_init(ff_gl *gl, bool software) {
    GLint texture_side = 0;
    GLint viewport_sides[2] = {0};
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &texture_side);
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport_sides);
    *gl = (ff_gl){.software = software, .objects = 1};
    gl->largest_side = (uint32_t)FF_MIN(texture_side, FF_MIN(viewport_sides[0], viewport_sides[1]));
    glCreateVertexArrays(1, &gl->no_vertices);
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
    glDisable(GL_DITHER);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
}

void ff_gl_free(ff_gl *gl) {
    glDeleteVertexArrays(1, &gl->no_vertices);
    gl->objects--;
}

bool ff_gl_check(ff_gl *gl, ff_error *error) {
    GLenum code = glGetError();
    if (gl->failed) {
        gl->failed = false;
        *error = gl->error;
        return false;
    }
    if (code == GL_OUT_OF_MEMORY) {
        return ff_fail(error, FF_ERR_OUT_OF_MEMORY, "the rendering device is out of memory");
    }
    return code == GL_NO_ERROR || ff_fail(error, FF_ERR_INTERNAL, "OpenGL error 0x%x", code);
}

void ff_gl_fill_buffer(ff_gl *gl, GLuint *buffer, const void *data, size_t size) {
    if (!*buffer) {
        glCreateBuffers(1, buffer);
        gl->objects++;
    }
    glNamedBufferData(*buffer, (GLsizeiptr)size, data, GL_STREAM_DRAW);
}

void ff_gl_bind_data(ff_gl *gl, GLenum target, GLuint index, GLuint *buffer, const void *data,
                     size_t size) {
    ff_gl_fill_buffer(gl, buffer, data, size);
    glBindBufferBase(target, index, *buffer);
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
    glDrawArrays(GL_TRIANGLES, 0, 3);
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
