#include "renderer/gl/passes/translucent.h"

#include "renderer/gl/passes/resolve.h"
#include "renderer/gl/resources/bindings.h"

typedef struct {
    int32_t number;  // from 1
    bool from_front; // else it is counted from the back
    ff_image depth, last_depth, solid_depth;
    ff_image counts; // of each pixel's layers: written from the back, and read from the front
} layer;

static void step(layer *current) {
    ff_image drawn = current->depth;
    current->depth = current->last_depth;
    current->last_depth = drawn;
    current->number += current->from_front ? -1 : 1;
}

static void use_layer(const layer *current, ff_defines *defines) {
    ff_gl_bind_image(FF_UNIT_LAST_LAYER, &current->last_depth);
    ff_gl_bind_image(FF_UNIT_SOLID_DEPTH, &current->solid_depth);
    ff_define_if(defines, true, "PEEL");
    if (current->from_front) {
        ff_gl_bind_image(FF_UNIT_LAYER_COUNTS, &current->counts);
        ff_define_if(defines, true, "FROM_FRONT");
    }
}

static void set_number(const void *context, const ff_batch *batch) {
    (void)batch;
    const layer *current = context;
    glUniform1i(0, current->number);
}

// Finds the farthest surfaces that are left. False if there are none.
static bool peel(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, ff_gl_style style,
                 const layer *current) {
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    use_layer(current, &defines);
    ff_target target = {.depth = current->depth};
    if (current->counts.texture && !current->from_front) {
        target.colors[0] = current->counts;
        ff_define_if(&defines, true, "LAYER_COUNT_IMAGE");
    }
    ff_gl_bind_target(viewport->gl, &target);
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
                                  .prepare = set_number,
                                  .context = current,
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
                                                    .layers = viewport->layers,
                                                    .levels = 1 + (uint32_t)log2(side)});
    ff_gl_resolve_radiance(viewport->gl, color, &(ff_gl_extras){.background = background},
                           backdrop);
    glGenerateTextureMipmap(backdrop.texture);
    ff_gl_bind_image(FF_UNIT_BACKDROP, &backdrop);
    return backdrop;
}

// A lit surface covers unlit colour without adding to the unlit share. Glass replaces both.
static void prepare_shading(const void *context, const ff_batch *batch) {
    set_number(context, batch);
    GLenum own = batch->features & FF_UNLIT ? GL_ONE : GL_ZERO;
    GLenum behind = batch->features & FF_BLENDED ? GL_ONE_MINUS_SRC_ALPHA : GL_ZERO;
    glBlendFunci(0, GL_ONE, behind);
    glBlendFuncSeparatei(1, GL_ONE, behind, own, behind);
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
    glDepthMask(GL_FALSE);
    ff_gl_draw(viewport, visible,
               &(ff_gl_draw_desc){.fragment = "forward",
                                  .defines = &defines,
                                  .detail = FF_DETAIL_SHADING,
                                  .buckets = FF_BUCKETS_TRANSLUCENT,
                                  .prepare = prepare_shading,
                                  .context = current,
                                  .depth_test = GL_EQUAL,
                                  .style = style});
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
}

void ff_gl_draw_translucent(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                            ff_gl_style style, const ff_gl_lighting *lighting,
                            const ff_gl_splats *splats, const ff_texture *background,
                            const ff_gl_color *color) {
    ff_gl *gl = viewport->gl;
    layer current = {.number = 1, .solid_depth = color->depth};
    current.depth = ff_gl_borrow(viewport, GL_DEPTH_COMPONENT32F);
    current.last_depth = ff_gl_borrow(viewport, GL_DEPTH_COMPONENT32F);
    ff_image back = color->depth; // of the next splats to lay; absent if there are none
    if (visible->scene->batches->features & FF_TRANSMISSION) {
        current.counts = ff_gl_borrow(viewport, GL_R32UI);
        ff_gl_clear_image(gl, &current.counts);
        // Glass looks at other pixels, where the same surfaces must be drawn by then. So the layers
        // are counted first, and every pixel's nearest is drawn last.
        bool found = peel(viewport, visible, style, &current);
        ff_gl_lay_splats(viewport, splats, current.depth, back, color);
        back = (ff_image){0};
        for (; found; found = peel(viewport, visible, style, &current)) {
            step(&current);
        }
        current.from_front = true;
        current.number--;
    }
    for (; current.number > 0 && peel(viewport, visible, style, &current); step(&current)) {
        ff_gl_lay_splats(viewport, splats, current.depth, back, color);
        back = current.depth;
        ff_image backdrop =
            current.from_front ? take_backdrop(viewport, background, color) : (ff_image){0};
        shade(viewport, visible, style, lighting, &current, color);
        ff_gl_return_image(gl, &backdrop);
    }
    ff_gl_lay_splats(viewport, splats, (ff_image){0}, back, color);
    ff_gl_return_image(gl, &current.counts);
    ff_gl_return_image(gl, &current.depth);
    ff_gl_return_image(gl, &current.last_depth);
}
