#include "renderer/gl/resources/programs.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/base/embedded.h"

// Past this many, all are dropped: the combinations of features are too many to keep for ever.
enum { MOST_PROGRAMS = 512, NAME_SIZE = 128 };

enum { VERTEX, GEOMETRY, FRAGMENT, COMPUTE, STAGE_COUNT };

static const struct {
    GLenum type;
    const char *suffix;
} STAGES[STAGE_COUNT] = {{GL_VERTEX_SHADER, "vert"},
                         {GL_GEOMETRY_SHADER, "geom"},
                         {GL_FRAGMENT_SHADER, "frag"},
                         {GL_COMPUTE_SHADER, "comp"}};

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
    char number[] = " 0x00000000u\n";
    for (size_t at = sizeof " 0x0000000" - 1; bits; at--, bits >>= 4) {
        number[at] = "0123456789abcdef"[bits & 15];
    }
    ff_defines_append(defines, FF_KEY("#define "));
    ff_defines_append(defines, FF_KEY(name));
    ff_defines_append(defines, FF_KEY(number));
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

static void attach_stage(ff_gl *gl, GLuint program, int stage, const char *stem,
                         const ff_defines *defines) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "gl/%s.%s.glsl", stem, STAGES[stage].suffix);
    ff_buffer source = {0};
    ff_buffer_append_text(&source, "#version 450 core\n");
    if (gl->most_shots > 1) {
        ff_buffer_printf(&source, "#define LAYERS %u\n", gl->most_shots);
    }
    if (defines) {
        ff_buffer_append(&source, defines->text, defines->length);
    }
    append_source(&source, name);
    if (ff_gl_require(gl, !source.failed)) {
        GLuint shader = glCreateShader(STAGES[stage].type);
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

static GLuint build(ff_gl *gl, const char *const stems[STAGE_COUNT], const ff_defines *defines) {
    GLuint program = glCreateProgram();
    const char *last = NULL;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        if (stems[stage]) {
            attach_stage(gl, program, stage, stems[stage], defines);
            last = stems[stage];
        }
    }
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
        ff_error_set(&gl->error, FF_ERR_INTERNAL, "%s does not link: %s", last, log);
    }
    glDeleteProgram(program);
    return 0;
}

static bool use(ff_gl *gl, const char *const stems[STAGE_COUNT], const ff_defines *defines) {
    ff_defines key;
    key.length = 0;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        const char *stem = stems[stage] ? stems[stage] : "";
        ff_defines_append(&key, stem, strlen(stem) + 1);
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
        *program = build(gl, stems, defines);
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

bool ff_gl_use_stages(ff_gl *gl, const char *vertex, const char *geometry, const char *fragment,
                      const ff_defines *defines) {
    return use(gl, (const char *[STAGE_COUNT]){vertex, geometry, fragment}, defines);
}

bool ff_gl_use_compute(ff_gl *gl, const char *name, const ff_defines *defines) {
    return use(gl, (const char *[STAGE_COUNT]){[COMPUTE] = name}, defines);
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
