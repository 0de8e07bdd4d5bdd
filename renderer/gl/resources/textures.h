// The device's copies of textures, made on first use and known by their address.
#pragma once

#include "renderer/gl/resources/context.h"

// `sharpen` is the number of mip levels to go finer by, where several samples make a pixel.
void ff_gl_bind_texture(ff_gl *gl, GLuint unit, const ff_texture *texture,
                        const ff_sampling *sampling, uint8_t sharpen);

void ff_gl_forget_texture(ff_gl *gl, const void *texture);
void ff_gl_free_textures(ff_gl *gl);
