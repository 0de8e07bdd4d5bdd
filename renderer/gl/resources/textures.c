#include "renderer/gl/resources/textures.h"

#include <stdlib.h>

static const float GPU_ANISOTROPY = 8;

typedef struct {
    GLuint texture;
    uint64_t bytes;
} resident;

typedef struct {
    uint8_t wrap[2], magnify, minify, mips, sharpen;
} sampler_key;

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

static void upload_texture(ff_gl *gl, resident *copy, const ff_texture *texture) {
    static const GLenum formats[] = {[FF_TEXELS_RGBA8] = GL_RGBA8,
                                     [FF_TEXELS_SRGBA8] = GL_SRGB8_ALPHA8,
                                     [FF_TEXELS_RGBA16F] = GL_RGBA16F};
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
    glDeleteTextures(1, &copy->texture);
    gl->objects--;
    gl->resident_bytes -= copy->bytes;
    free(copy);
}

static const resident *find(ff_gl *gl, const ff_texture *source) {
    resident *copy = ff_map_get(&gl->textures, &source, sizeof(void *));
    if (copy) {
        return copy;
    }
    copy = calloc(1, sizeof *copy);
    if (!ff_gl_require(gl, copy)) {
        return NULL;
    }
    upload_texture(gl, copy, source);
    gl->objects++;
    gl->resident_bytes += copy->bytes;
    // A copy that the device could not hold must not be kept and drawn as if it were whole.
    if (!ff_gl_is_sound(gl) ||
        !ff_gl_require(gl, ff_map_put(&gl->textures, &source, sizeof(void *), copy))) {
        release(gl, copy);
        return NULL;
    }
    return copy;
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
    const resident *copy = find(gl, texture);
    sampler_key key = {{sampling->wrap[0], sampling->wrap[1]},
                       sampling->magnify,
                       sampling->minify,
                       texture->level_count > 1 ? sampling->mips : FF_MIPS_NONE,
                       (uint8_t)(sharpen + sampling->sharpen)};
    glBindTextureUnit(unit, copy ? copy->texture : 0);
    glBindSampler(unit, find_sampler(gl, key));
}

void ff_gl_forget_texture(ff_gl *gl, const void *texture) {
    resident *copy = ff_map_remove(&gl->textures, &texture, sizeof texture);
    if (copy) {
        release(gl, copy);
    }
}

void ff_gl_free_textures(ff_gl *gl) {
    size_t cursor = 0;
    for (resident *copy; (copy = ff_map_next(&gl->textures, &cursor));) {
        release(gl, copy);
    }
    cursor = 0;
    for (GLuint *sampler; (sampler = ff_map_next(&gl->samplers, &cursor));) {
        glDeleteSamplers(1, sampler);
        free(sampler);
        gl->objects--;
    }
    ff_map_free(&gl->textures);
    ff_map_free(&gl->samplers);
}
