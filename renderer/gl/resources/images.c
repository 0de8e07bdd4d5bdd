#include "renderer/gl/resources/images.h"

#include <stdlib.h>

enum { IDLE_ROUNDS = 64, MOST_FRAMEBUFFERS = 64 };
// Idle images beyond this many pixels go at once, so that clients who vary the size leave nothing.
static const uint64_t IDLE_PIXELS = 16 << 20;

struct ff_pooled_image {
    ff_image image;
    uint64_t round; // in which it was last lent
    bool lent;
};

struct ff_gl_framebuffer {
    GLuint textures[FF_MAX_ATTACHMENTS + 1]; // the last is the depth
    GLuint name;
};

static bool is_integer(GLenum format) {
    return format == GL_R32UI || format == GL_RG32UI || format == GL_RGBA32UI;
}

ff_image ff_gl_create_image(ff_gl *gl, ff_image shape) {
    GLsizei levels = (GLsizei)FF_MAX(shape.levels, 1);
    glCreateTextures(shape.layers ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, 1, &shape.texture);
    if (shape.layers) {
        glTextureStorage3D(shape.texture, levels, shape.format, shape.width, shape.height,
                           shape.layers);
    } else {
        glTextureStorage2D(shape.texture, levels, shape.format, shape.width, shape.height);
    }
    bool exact = is_integer(shape.format) || shape.format == GL_DEPTH_COMPONENT32F ||
                 shape.format == GL_DEPTH_COMPONENT16;
    GLint filter = exact ? GL_NEAREST : GL_LINEAR;
    glTextureParameteri(shape.texture, GL_TEXTURE_MAG_FILTER, filter);
    glTextureParameteri(shape.texture, GL_TEXTURE_MIN_FILTER,
                        levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : filter);
    glTextureParameteri(shape.texture, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(shape.texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    gl->objects++;
    return shape;
}

static void delete_framebuffer(ff_gl *gl, size_t index) {
    glDeleteFramebuffers(1, &gl->framebuffers.items[index].name);
    gl->framebuffers.items[index] = gl->framebuffers.items[--gl->framebuffers.count];
    gl->objects--;
}

void ff_gl_delete_image(ff_gl *gl, ff_image *image) {
    if (!image->texture) {
        return;
    }
    for (size_t index = gl->framebuffers.count; index-- > 0;) {
        for (size_t at = 0; at <= FF_MAX_ATTACHMENTS; at++) {
            if (gl->framebuffers.items[index].textures[at] == image->texture) {
                delete_framebuffer(gl, index);
                break;
            }
        }
    }
    glDeleteTextures(1, &image->texture);
    *image = (ff_image){0};
    gl->objects--;
}

static bool can_serve(const ff_image *image, const ff_image *shape) {
    return image->format == shape->format && image->width == shape->width &&
           image->height == shape->height && image->levels == shape->levels &&
           image->layers >= shape->layers && !image->layers == !shape->layers;
}

ff_image ff_gl_borrow_image(ff_gl *gl, ff_image shape) {
    for (size_t at = 0; at < gl->images.count; at++) {
        struct ff_pooled_image *pooled = &gl->images.items[at];
        if (!pooled->lent && can_serve(&pooled->image, &shape)) {
            pooled->round = gl->image_round;
            pooled->lent = true;
            return pooled->image;
        }
    }
    struct ff_pooled_image *pooled = ff_array_push(&gl->images);
    if (!ff_gl_require(gl, pooled)) {
        return (ff_image){0};
    }
    *pooled = (struct ff_pooled_image){ff_gl_create_image(gl, shape), gl->image_round, true};
    return pooled->image;
}

void ff_gl_return_image(ff_gl *gl, ff_image *image) {
    for (size_t at = 0; at < gl->images.count; at++) {
        if (gl->images.items[at].image.texture == image->texture) {
            gl->images.items[at].lent = false;
        }
    }
    *image = (ff_image){0};
}

void ff_gl_return_images(ff_gl *gl) {
    uint64_t idle_pixels = 0;
    size_t kept = gl->images.count;
    for (size_t at = gl->images.count; at-- > 0;) {
        struct ff_pooled_image pooled = gl->images.items[at];
        uint64_t idle_rounds = gl->image_round - pooled.round;
        if (idle_rounds) {
            idle_pixels +=
                (uint64_t)pooled.image.width * pooled.image.height * FF_MAX(pooled.image.layers, 1);
        }
        if (idle_rounds && (idle_rounds > IDLE_ROUNDS || idle_pixels > IDLE_PIXELS)) {
            ff_gl_delete_image(gl, &pooled.image);
        } else {
            pooled.lent = false;
            gl->images.items[--kept] = pooled;
        }
    }
    if (kept) {
        gl->images.count -= kept;
        memmove(gl->images.items, gl->images.items + kept,
                gl->images.count * sizeof *gl->images.items);
    }
    gl->image_round++;
}

static GLuint create_framebuffer(const GLuint textures[FF_MAX_ATTACHMENTS + 1]) {
    GLuint name;
    GLenum buffers[FF_MAX_ATTACHMENTS] = {GL_NONE};
    GLsizei count = 1;
    glCreateFramebuffers(1, &name);
    for (GLsizei at = 0; at < FF_MAX_ATTACHMENTS; at++) {
        if (textures[at]) {
            buffers[at] = GL_COLOR_ATTACHMENT0 + at;
            glNamedFramebufferTexture(name, buffers[at], textures[at], 0);
            count = at + 1;
        }
    }
    glNamedFramebufferTexture(name, GL_DEPTH_ATTACHMENT, textures[FF_MAX_ATTACHMENTS], 0);
    glNamedFramebufferDrawBuffers(name, count, buffers);
    return name;
}

static GLuint find_framebuffer(ff_gl *gl, struct ff_gl_framebuffer wanted) {
    for (size_t at = 0; at < gl->framebuffers.count; at++) {
        const struct ff_gl_framebuffer *known = &gl->framebuffers.items[at];
        if (memcmp(known->textures, wanted.textures, sizeof wanted.textures) == 0) {
            return known->name;
        }
    }
    if (gl->framebuffers.count == MOST_FRAMEBUFFERS) {
        delete_framebuffer(gl, gl->image_round % MOST_FRAMEBUFFERS);
    }
    struct ff_gl_framebuffer *added = ff_array_push(&gl->framebuffers);
    if (!ff_gl_require(gl, added)) {
        return 0;
    }
    wanted.name = create_framebuffer(wanted.textures);
    *added = wanted;
    gl->objects++;
    return wanted.name;
}

void ff_gl_bind_target(ff_gl *gl, const ff_target *target) {
    struct ff_gl_framebuffer wanted = {.textures[FF_MAX_ATTACHMENTS] = target->depth.texture};
    const ff_image *any = &target->depth;
    for (size_t at = 0; at < FF_MAX_ATTACHMENTS; at++) {
        wanted.textures[at] = target->colors[at].texture;
        any = wanted.textures[at] ? &target->colors[at] : any;
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, find_framebuffer(gl, wanted));
    glViewport(0, 0, (GLsizei)any->width, (GLsizei)any->height);
}

void ff_gl_clear_image(ff_gl *gl, const ff_image *image) {
    static const GLuint integer_zeros[4];
    static const GLfloat zeros[4];
    if (!image->texture) {
        return;
    }
    // Through a framebuffer: llvmpipe's glClearTexImage is several times slower.
    GLuint name = find_framebuffer(gl, (struct ff_gl_framebuffer){.textures = {image->texture}});
    if (is_integer(image->format)) {
        glClearNamedFramebufferuiv(name, GL_COLOR, 0, integer_zeros);
    } else {
        glClearNamedFramebufferfv(name, GL_COLOR, 0, zeros);
    }
}

void ff_gl_bind_image(GLuint unit, const ff_image *image) {
    glBindTextureUnit(unit, image->texture);
    glBindSampler(unit, 0);
}

void ff_gl_free_images(ff_gl *gl) {
    for (size_t at = 0; at < gl->images.count; at++) {
        ff_gl_delete_image(gl, &gl->images.items[at].image);
    }
    while (gl->framebuffers.count) {
        delete_framebuffer(gl, 0);
    }
    free(gl->images.items);
    free(gl->framebuffers.items);
}
