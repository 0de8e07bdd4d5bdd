#include "renderer/gl/resources/programs.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/base/embedded.h"

// Past this many, all are dropped: the combinations of features are too many to keep for ever.
enum { MOST_PROGRAMS = 512, NAME_SIZE = 128 };

extern const ff_embedded ff_shader_sources[];

void ff_defines_append(ff_defines *defines, const char *lines, size_t length) {
    assert(length <= FF_DEFINES_SIZE - defines->length);
    memcpy(defines->text + defines->length, lines, length);
    defines->length += length;
}

void ff_define_if(ff_defines *defines, bool wanted, const char *name) {
    if (wanted) {
        ff_defines_append(defines, FF_KEY("#define "));
        ff_defines_append(defines, FF_KEY(name));
        ff_defines_append(defines, FF_KEY("\n"));
    }
}

void ff_define(ff_defines *defines, const char *format, ...) {
    char rest[NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest, sizeof rest, format, arguments);
    va_end(arguments);
    ff_define_if(defines, true, rest);
}

void ff_define_bits(ff_defines *defines, const char *name, uint32_t bits) {
    ff_define(defines, "%s %uu", name, bits);
}

// Appends a file, replacing each `#include "NAME"` line with that file.
static void append_source(ff_buffer *source, const char *name) {
    static const char directive[] = "#include \"";
    const ff_embedded *file = ff_embedded_find(ff_shader_sources, name);
    assert(file);
    const char *at = (const char *)file->bytes.data;
    for (const char *found; (found = strstr(at, directive)); at = strchr(found, '\n')) {
        ff_buffer_append(source, at, (size_t)(found - at));
        found += strlen(directive);
        char included[NAME_SIZE];
        snprintf(included, sizeof included, "%.*s", (int)strcspn(found, "\""), found);
        append_source(source, included);
    }
    ff_buffer_append_text(source, at);
}

static void attach_stage(ff_gl *gl, GLuint program, GLenum type, const char *stem,
                         const ff_defines *defines) {
    const char *suffix = type == GL_VERTEX_SHADER     ? "vert"
                         : type == GL_GEOMETRY_SHADER ? "geom"
                                                      : "frag";
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "gl/%s.%s.glsl", stem, suffix);
    ff_buffer source = {0};
    ff_buffer_append_text(&source, "#version 450 core\n");
    if (defines) {
        ff_buffer_append(&source, defines->text, defines->length);
    }
    append_source(&source, name);
    if (ff_gl_require(gl, !source.failed)) {
        GLuint shader = glCreateShader(type);
        const char *text = (const char *)source.data;
        glShaderSource(shader, 1, &text, NULL);
        glCompileShader(shader);
        GLint compiled = GL_FALSE;
        glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
        if (!compiled && !gl->failed) {
            char log[FF_DETAIL_SIZE] = "";
            glGetShaderInfoLog(shader, sizeof log, NULL, log);
            gl->failed = true;
            ff_error_set(&gl->error, FF_ERR_INTERNAL, "%s does not compile: %s", name, log);
        }
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    ff_buffer_free(&source);
}

static GLuint build(ff_gl *gl, const char *vertex, const char *geometry, const char *fragment,
                    const ff_defines *defines) {
    GLuint program = glCreateProgram();
    attach_stage(gl, program, GL_VERTEX_SHADER, vertex, defines);
    if (geometry) {
        attach_stage(gl, program, GL_GEOMETRY_SHADER, geometry, defines);
    }
    attach_stage(gl, program, GL_FRAGMENT_SHADER, fragment, defines);
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) {
        return program;
    }
    if (!gl->failed) {
        char log[FF_DETAIL_SIZE] = "";
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        gl->failed = true;
        ff_error_set(&gl->error, FF_ERR_INTERNAL, "%s does not link: %s", fragment, log);
    }
    glDeleteProgram(program);
    return 0;
}

bool ff_gl_use_stages(ff_gl *gl, const char *vertex, const char *geometry, const char *fragment,
                      const ff_defines *defines) {
    ff_defines key;
    key.length = 0;
    const char *names[] = {vertex, geometry ? geometry : "", fragment};
    for (size_t at = 0; at < FF_COUNT(names); at++) {
        ff_defines_append(&key, names[at], strlen(names[at]) + 1);
    }
    if (defines) {
        ff_defines_append(&key, defines->text, defines->length);
    }
    GLuint *program = ff_map_get(&gl->programs, key.text, key.length);
    if (!program) {
        if (gl->programs.count == MOST_PROGRAMS) {
            ff_gl_free_programs(gl);
        }
        program = gl->failed ? NULL : calloc(1, sizeof *program);
        if (!ff_gl_require(gl, program)) {
            return false;
        }
        *program = build(gl, vertex, geometry, fragment, defines);
        if (!*program ||
            !ff_gl_require(gl, ff_map_put(&gl->programs, key.text, key.length, program))) {
            glDeleteProgram(*program);
            free(program);
            return false;
        }
        gl->objects++;
    }
    glUseProgram(*program);
    return true;
}

void ff_gl_free_programs(ff_gl *gl) {
    size_t cursor = 0;
    for (GLuint *program; (program = ff_map_next(&gl->programs, &cursor));) {
        glDeleteProgram(*program);
        free(program);
        gl->objects--;
    }
    ff_map_free(&gl->programs);
}
