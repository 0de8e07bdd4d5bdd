#include "renderer/gl/geometry/viewport.h"

#include "renderer/prepare/records.h"

enum { GUARD_PIXELS = 1024 };

ff_gl_viewport ff_gl_viewport_of(ff_gl *gl, const ff_projection *projection) {
    return (ff_gl_viewport){.gl = gl,
                            .width = projection->frustum.width,
                            .height = projection->frustum.height,
                            .layers = 1,
                            .orthographic = projection->frustum.orthographic,
                            .nothing = projection->nothing};
}

void ff_gl_viewport_hold(ff_gl_viewport *viewport, uint32_t shots, uint32_t most) {
    while (viewport->layers < shots) {
        viewport->layers *= 2;
    }
    viewport->layers = FF_MIN(viewport->layers, most);
}

ff_image ff_gl_borrow(const ff_gl_viewport *viewport, GLenum format) {
    return ff_gl_borrow_image(viewport->gl, (ff_image){.format = format,
                                                       .width = viewport->width,
                                                       .height = viewport->height,
                                                       .layers = viewport->layers});
}

ff_image ff_gl_borrow_depth(const ff_gl_viewport *viewport) {
    ff_image depth = ff_gl_borrow(viewport, GL_DEPTH_COMPONENT32F);
    ff_gl_bind_target(viewport->gl, &(ff_target){.depth = depth});
    glClearBufferfv(GL_DEPTH, 0, &viewport->nothing);
    return depth;
}

void ff_gl_define_view(const ff_gl_viewport *viewport, ff_defines *defines) {
    defines->length = 0;
    ff_define_bits(defines, "LENS_FEATURES", viewport->orthographic ? FF_ORTHOGRAPHIC : 0);
}

uint32_t ff_gl_guard_band(const ff_gl_viewport *viewport) {
    uint32_t side = FF_MAX(viewport->width, viewport->height);
    return FF_MIN((viewport->gl->largest_side - side) / 2, GUARD_PIXELS);
}
