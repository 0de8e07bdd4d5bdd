#include "renderer/gl/passes/translucent.h"

#include "renderer/gl/passes/resolve.h"
#include "renderer/gl/resources/bindings.h"

typedef struct {
    ff_image depth;
    ff_image farther; // the depths of the layer before, or of the solid surfaces
    bool first;
} layer;

static void use_layer(const layer *current, ff_defines *defines) {
    ff_gl_bind_image(FF_UNIT_FARTHER_LAYER, &current->farther);
    ff_define_if(defines, true, "PEEL");
    ff_define_if(defines, current->first, "FIRST_LAYER");
}

// Finds the farthest surfaces that are left. False if there are none.
static bool peel(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, ff_gl_style style,
                 const layer *current) {
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    use_layer(current, &defines);
    ff_gl_bind_target(viewport->gl, &(ff_target){.depth = current->depth});
    float nearest = viewport->orthographic ? 0 : 1;
    glClearBufferfv(GL_DEPTH, 0, &nearest);
    GLuint query;
    GLuint any = 0;
    glCreateQueries(GL_ANY_SAMPLES_PASSED, 1, &query);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
    ff_gl_draw(viewport, visible,
               &(ff_gl_draw_desc){.fragment = "data",
                                  .defines = &defines,
                                  .detail = FF_DETAIL_COVERAGE,
                                  .buckets = FF_BUCKETS_TRANSLUCENT,
                                  .depth_test = viewport->orthographic ? GL_GEQUAL : GL_LEQUAL,
                                  .style = style});
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &any);
    glDeleteQueries(1, &query);
    // A lost context answers every query with yes.
    return any && glGetGraphicsResetStatus() == GL_NO_ERROR;
}

// What has been drawn so far, with the blurred levels that rough glass shows.
static ff_image take_backdrop(const ff_gl_viewport *viewport, const ff_texture *background,
                              const ff_gl_color *color) {
    uint32_t side = FF_MAX(viewport->width, viewport->height);
    ff_image backdrop =
        ff_gl_borrow_image(viewport->gl, (ff_image){.format = GL_RGBA16F,
                                                    .width = viewport->width,
                                                    .height = viewport->height,
                                                    .levels = 1 + (uint32_t)log2(side)});
    ff_gl_resolve_radiance(viewport->gl, color, &(ff_gl_extras){.background = background},
                           backdrop);
    glGenerateTextureMipmap(backdrop.texture);
    ff_gl_bind_image(FF_UNIT_BACKDROP, &backdrop);
    return backdrop;
}

// A lit surface covers unlit colour without adding to the unlit share.
static void set_unlit_share(const void *plan, const ff_batch *batch) {
    GLenum own = ff_batch_is_unlit(plan, batch) ? GL_ONE : GL_ZERO;
    glBlendFuncSeparatei(1, GL_ONE, GL_ONE_MINUS_SRC_ALPHA, own, GL_ONE_MINUS_SRC_ALPHA);
}

static void shade(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, ff_gl_style style,
                  const ff_gl_lighting *lighting, const layer *current, const ff_gl_color *color) {
    ff_defines defines;
    ff_gl_use_lighting(viewport, lighting, &defines);
    use_layer(current, &defines);
    ff_target target = ff_gl_color_target(color, &defines);
    target.depth = current->depth;
    ff_gl_bind_target(viewport->gl, &target);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
    ff_gl_draw(viewport, visible,
               &(ff_gl_draw_desc){.fragment = "forward",
                                  .defines = &defines,
                                  .detail = FF_DETAIL_SHADING,
                                  .buckets = FF_BUCKETS_TRANSLUCENT,
                                  .prepare = set_unlit_share,
                                  .context = visible->materials->plan,
                                  .depth_test = GL_EQUAL,
                                  .style = style});
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
}

void ff_gl_draw_translucent(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                            ff_gl_style style, const ff_gl_lighting *lighting,
                            const ff_texture *background, const ff_gl_color *color) {
    ff_gl *gl = viewport->gl;
    ff_image depths[2] = {ff_gl_borrow(viewport, GL_DEPTH_COMPONENT32F),
                          ff_gl_borrow(viewport, GL_DEPTH_COMPONENT32F)};
    layer current = {depths[0], color->depth, true};
    for (size_t count = 1; peel(viewport, visible, style, &current); count++) {
        bool transmits = visible->materials->plan->transmits;
        ff_image backdrop = transmits ? take_backdrop(viewport, background, color) : (ff_image){0};
        shade(viewport, visible, style, lighting, &current, color);
        ff_gl_return_image(gl, &backdrop);
        current = (layer){depths[count % 2], current.depth, false};
    }
    ff_gl_return_image(gl, &depths[0]);
    ff_gl_return_image(gl, &depths[1]);
}
