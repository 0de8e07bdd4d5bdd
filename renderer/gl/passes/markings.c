#include "renderer/gl/passes/markings.h"

#include "renderer/prepare/setup.h"

static void set_color(const float color[4]) {
    glUniform4fv(0, 1, color);
}

static bool has_fill(const ff_batch *batch) {
    return batch->key.visualize && batch->key.visualize->fill.given;
}

static void prepare_fill(const void *context, const ff_batch *batch) {
    (void)context;
    set_color(batch->key.visualize->fill.value);
}

static bool has_wires(const ff_batch *batch) {
    return batch->key.visualize && batch->key.visualize->wireframe.given;
}

static void prepare_wires(const void *context, const ff_batch *batch) {
    (void)context;
    set_color(batch->key.visualize->wireframe.value);
}

static bool has_normals(const ff_batch *batch) {
    return batch->key.visualize && batch->key.visualize->normals > 0 &&
           batch->key.mesh->topology == FF_TRIANGLES;
}

static void prepare_normals(const void *context, const ff_batch *batch) {
    (void)context;
    set_color(ff_normal_line_color(batch->key.visualize));
}

static void prepare_wireframe(const void *wire_color, const ff_batch *batch) {
    (void)batch;
    set_color(wire_color);
}

static void draw(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, const ff_gl_color *color,
                 ff_gl_draw_desc desc) {
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_target target = ff_gl_color_target(color, &defines);
    ff_gl_bind_target(viewport->gl, &target);
    desc.fragment = "marking";
    desc.defines = &defines;
    desc.detail = desc.marks == FF_GL_MARK_NORMALS ? FF_DETAIL_DATA : FF_DETAIL_COVERAGE;
    desc.buckets = FF_BUCKETS_ALL;
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    ff_gl_draw(viewport, visible, &desc);
    glDisable(GL_BLEND);
}

void ff_gl_draw_wireframe(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, float width,
                          const float wire_color[4], const ff_gl_color *color) {
    draw(viewport, visible, color,
         (ff_gl_draw_desc){
             .prepare = prepare_wireframe, .context = wire_color, .style.wires = width});
}

void ff_gl_draw_visualized(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                           const ff_gl_color *color) {
    glDepthMask(GL_FALSE);
    draw(viewport, visible, color,
         (ff_gl_draw_desc){.admit = has_fill,
                           .prepare = prepare_fill,
                           .depth_test = viewport->orthographic ? GL_LEQUAL : GL_GEQUAL});
    draw(
        viewport, visible, color,
        (ff_gl_draw_desc){.admit = has_wires, .prepare = prepare_wires, .marks = FF_GL_MARK_WIRES});
    draw(viewport, visible, color,
         (ff_gl_draw_desc){.admit = has_normals,
                           .prepare = prepare_normals,
                           .both_sides = true,
                           .marks = FF_GL_MARK_NORMALS});
    glDepthMask(GL_TRUE);
}
