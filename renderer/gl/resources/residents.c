#include "renderer/gl/resources/residents.h"

#include <stdlib.h>

#include "renderer/gl/resources/bindings.h"

enum { STREAM_ALIGNMENT = 256 }; // the most that a device may ask of a storage buffer

static const GLint STREAM_FLOATS[FF_STREAM_COUNT] = {3, 3, 4, 2, 2, 4};
static const float GPU_ANISOTROPY = 8;

typedef struct {
    GLuint buffer;  // of a mesh
    GLuint texture; // of a texture
    GLintptr offsets[FF_STREAM_COUNT];
    uint64_t bytes;
} resident;

typedef struct {
    uint8_t wrap[2], magnify, minify, mips, sharpen;
} sampler_key;

void ff_gl_declare_streams(GLuint vertex_array) {
    for (GLuint stream = 0; stream < FF_STREAM_COUNT; stream++) {
        glEnableVertexArrayAttrib(vertex_array, stream);
        glVertexArrayAttribFormat(vertex_array, stream, STREAM_FLOATS[stream], GL_FLOAT, false, 0);
        glVertexArrayAttribBinding(vertex_array, stream, stream);
    }
}

static void upload_mesh(ff_gl *gl, resident *copy, const void *source) {
    (void)gl;
    const ff_mesh *mesh = source;
    const float *streams[FF_STREAM_COUNT] = {mesh->positions, mesh->normals, mesh->tangents,
                                             mesh->uvs[0],    mesh->uvs[1],  mesh->colors};
    size_t sizes[FF_STREAM_COUNT] = {0};
    size_t index_bytes = mesh->index_count * sizeof *mesh->indices;
    copy->bytes = index_bytes;
    for (size_t at = 0; at < FF_STREAM_COUNT; at++) {
        if (streams[at]) {
            sizes[at] = sizeof(float) * STREAM_FLOATS[at] * mesh->vertex_count;
            copy->bytes =
                (copy->bytes + STREAM_ALIGNMENT - 1) / STREAM_ALIGNMENT * STREAM_ALIGNMENT;
            copy->offsets[at] = (GLintptr)copy->bytes;
            copy->bytes += sizes[at];
        }
    }
    glCreateBuffers(1, &copy->buffer);
    glNamedBufferStorage(copy->buffer, (GLsizeiptr)copy->bytes, NULL, GL_DYNAMIC_STORAGE_BIT);
    glNamedBufferSubData(copy->buffer, 0, (GLsizeiptr)index_bytes, mesh->indices);
    for (size_t at = 0; at < FF_STREAM_COUNT; at++) {
        if (streams[at]) {
            glNamedBufferSubData(copy->buffer, copy->offsets[at], (GLsizeiptr)sizes[at],
                                 streams[at]);
        }
    }
}

static void upload_strips(ff_gl *gl, GLuint texture, uint32_t level, uint32_t width,
                          uint32_t height, const void *strips) {
    enum { BAND_ROWS = 64 };
    void *rows = malloc((size_t)BAND_ROWS * width * ff_texel_size(FF_TEXELS_RGBA8));
    for (uint32_t y = 0; y < height && ff_gl_require(gl, rows); y += BAND_ROWS) {
        uint32_t count = FF_MIN(height - y, BAND_ROWS);
        ff_strips_to_rows(strips, width, height, y, count, rows);
        glTextureSubImage2D(texture, (GLint)level, 0, (GLint)y, (GLsizei)width, (GLsizei)count,
                            GL_RGBA, GL_UNSIGNED_BYTE, rows);
    }
    free(rows);
}

static void upload_texture(ff_gl *gl, resident *copy, const void *source) {
    static const GLenum formats[] = {[FF_TEXELS_RGBA8] = GL_RGBA8,
                                     [FF_TEXELS_SRGBA8] = GL_SRGB8_ALPHA8,
                                     [FF_TEXELS_RGBA16F] = GL_RGBA16F};
    const ff_texture *texture = source;
    bool half = texture->format == FF_TEXELS_RGBA16F;
    glCreateTextures(GL_TEXTURE_2D, 1, &copy->texture);
    glTextureStorage2D(copy->texture, (GLsizei)texture->level_count, formats[texture->format],
                       (GLsizei)texture->width, (GLsizei)texture->height);
    for (uint32_t level = 0; level < texture->level_count; level++) {
        uint32_t width = FF_MAX(texture->width >> level, 1);
        uint32_t height = FF_MAX(texture->height >> level, 1);
        if (texture->in_strips) {
            upload_strips(gl, copy->texture, level, width, height, texture->levels[level]);
        } else {
            glTextureSubImage2D(copy->texture, (GLint)level, 0, 0, (GLsizei)width, (GLsizei)height,
                                GL_RGBA, half ? GL_HALF_FLOAT : GL_UNSIGNED_BYTE,
                                texture->levels[level]);
        }
        copy->bytes += (uint64_t)width * height * (half ? 8 : 4);
    }
}

static void release(ff_gl *gl, resident *copy) {
    glDeleteBuffers(1, &copy->buffer);
    glDeleteTextures(1, &copy->texture);
    gl->objects--;
    gl->resident_bytes -= copy->bytes;
    free(copy);
}

static const resident *find(ff_gl *gl, const void *source,
                            void (*upload)(ff_gl *, resident *, const void *)) {
    resident *copy = ff_map_get(&gl->residents, &source, sizeof source);
    if (copy) {
        return copy;
    }
    copy = calloc(1, sizeof *copy);
    if (!ff_gl_require(gl, copy)) {
        return NULL;
    }
    upload(gl, copy, source);
    gl->objects++;
    gl->resident_bytes += copy->bytes;
    // A copy that the device could not hold must not be kept and drawn as if it were whole.
    ff_error problem;
    if (!ff_gl_check(gl, &problem)) {
        gl->failed = true;
        gl->error = problem;
    }
    if (gl->failed ||
        !ff_gl_require(gl, ff_map_put(&gl->residents, &source, sizeof source, copy))) {
        release(gl, copy);
        return NULL;
    }
    return copy;
}

GLuint ff_gl_bind_mesh(ff_gl *gl, const ff_mesh *mesh) {
    const resident *copy = find(gl, mesh, upload_mesh);
    if (!copy) {
        return 0;
    }
    GLuint buffers[FF_STREAM_COUNT];
    GLsizei strides[FF_STREAM_COUNT];
    for (size_t at = 0; at < FF_STREAM_COUNT; at++) {
        buffers[at] = copy->buffer;
        strides[at] = copy->offsets[at] ? (GLsizei)sizeof(float) * STREAM_FLOATS[at] : 0;
    }
    glBindVertexBuffers(0, FF_STREAM_COUNT, buffers, copy->offsets, strides);
    GLintptr colors = copy->offsets[FF_STREAM_COLOR];
    if (colors) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, FF_STORAGE_INDICES, copy->buffer);
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, FF_STORAGE_COLORS, copy->buffer, colors,
                          (GLsizeiptr)copy->bytes - colors);
    }
    return copy->buffer;
}

static GLuint create_sampler(const ff_gl *gl, sampler_key key) {
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    static const GLint filters[][2] = {
        [FF_MIPS_LINEAR] = {GL_LINEAR_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_LINEAR},
        [FF_MIPS_NEAREST] = {GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_NEAREST},
        [FF_MIPS_NONE] = {GL_LINEAR, GL_NEAREST}};
    GLuint sampler;
    glCreateSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, wraps[key.wrap[0]]);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, wraps[key.wrap[1]]);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, filters[FF_MIPS_NONE][key.magnify]);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, filters[key.mips][key.minify]);
    glSamplerParameterf(sampler, GL_TEXTURE_LOD_BIAS, (float)-key.sharpen);
    // llvmpipe's anisotropic filter costs three times as much, and blurs a texture drawn at 1:1.
    bool smooth = key.mips == FF_MIPS_LINEAR && key.minify == FF_FILTER_LINEAR &&
                  key.magnify == FF_FILTER_LINEAR;
    if (smooth && !gl->software && epoxy_has_gl_extension("GL_EXT_texture_filter_anisotropic")) {
        glSamplerParameterf(sampler, GL_TEXTURE_MAX_ANISOTROPY_EXT, GPU_ANISOTROPY);
    }
    return sampler;
}

static GLuint find_sampler(ff_gl *gl, sampler_key key) {
    GLuint *sampler = ff_map_get(&gl->samplers, &key, sizeof key);
    if (!sampler) {
        sampler = malloc(sizeof *sampler);
        if (!ff_gl_require(gl, sampler && ff_map_put(&gl->samplers, &key, sizeof key, sampler))) {
            free(sampler);
            return 0;
        }
        *sampler = create_sampler(gl, key);
        gl->objects++;
    }
    return *sampler;
}

void ff_gl_bind_texture(ff_gl *gl, GLuint unit, const ff_texture *texture,
                        const ff_sampling *sampling, uint8_t sharpen) {
    const resident *copy = find(gl, texture, upload_texture);
    sampler_key key = {{sampling->wrap[0], sampling->wrap[1]},
                       sampling->magnify,
                       sampling->minify,
                       texture->level_count > 1 ? sampling->mips : FF_MIPS_NONE,
                       (uint8_t)(sharpen + sampling->sharpen)};
    glBindTextureUnit(unit, copy ? copy->texture : 0);
    glBindSampler(unit, find_sampler(gl, key));
}

void ff_gl_forget(ff_gl *gl, const void *mesh_or_texture) {
    resident *copy = ff_map_remove(&gl->residents, &mesh_or_texture, sizeof mesh_or_texture);
    if (copy) {
        release(gl, copy);
    }
}

void ff_gl_free_residents(ff_gl *gl) {
    size_t cursor = 0;
    for (resident *copy; (copy = ff_map_next(&gl->residents, &cursor));) {
        release(gl, copy);
    }
    cursor = 0;
    for (GLuint *sampler; (sampler = ff_map_next(&gl->samplers, &cursor));) {
        glDeleteSamplers(1, sampler);
        free(sampler);
        gl->objects--;
    }
    ff_map_free(&gl->residents);
    ff_map_free(&gl->samplers);
}
