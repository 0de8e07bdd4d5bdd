// A pool of images to draw into, and the framebuffers that join them.
#pragma once

#include "renderer/gl/resources/context.h"

// Lends an image of the given shape or with more layers, with undefined content, until it is given
// back or until ff_gl_return_images. It filters linearly (integers and depth: not at all) and
// clamps.
ff_image ff_gl_borrow_image(ff_gl *gl, ff_image shape);
void ff_gl_return_image(ff_gl *gl, ff_image *image);
// Takes all images back, and frees those that have lain unused for a while.
void ff_gl_return_images(ff_gl *gl);

// The same, but the caller's own until it is deleted: for what is kept between shots.
ff_image ff_gl_create_image(ff_gl *gl, ff_image shape);
void ff_gl_delete_image(ff_gl *gl, ff_image *image);

// Fragment output n goes to colors[n]. Images that are absent have texture 0.
typedef struct {
    ff_image colors[FF_MAX_ATTACHMENTS];
    ff_image depth;
} ff_target;

// Draws into these images from now on, with a viewport that covers them.
void ff_gl_bind_target(ff_gl *gl, const ff_target *target);

// Fills an image with zeros.
void ff_gl_clear_image(ff_gl *gl, const ff_image *image);

// Binds an image for sampling, with its own filter.
void ff_gl_bind_image(GLuint unit, const ff_image *image);

void ff_gl_free_images(ff_gl *gl);
