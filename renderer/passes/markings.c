// Unlit colour over or in place of surfaces: a node's `visualize`, and a wireframe in one colour.
#include "renderer/passes/sequence.h"

static const float NORMAL_COLOR[4] = {0.1F, 0.35F, 1, 1}; // unless the wires have one
static const float LIFT = 2; // in units of depth and of its slope, so that markings win ties

static void set_color(const float color[4]) {
    glUniform4fv(0, 1, color);
}

static bool has_fill(ff_job *job, const ff_batch *batch) {
    (void)job;
    return batch->key.visualize && batch->key.visualize->fill.given;
}

static void prepare_fill(ff_job *job, const ff_batch *batch) {
    (void)job;
    set_color(batch->key.visualize->fill.value);
}

static bool has_wires(ff_job *job, const ff_batch *batch) {
    (void)job;
    return batch->key.visualize && batch->key.visualize->wireframe.given;
}

static void prepare_wires(ff_job *job, const ff_batch *batch) {
    (void)job;
    float width = FF_MAX(batch->key.visualize->width, 1);
    float towards_eye = job->shape.orthographic ? -1 : 1;
    set_color(batch->key.visualize->wireframe.value);
    glLineWidth(width);
    glPolygonOffset(towards_eye * (LIFT + width), towards_eye * LIFT * LIFT * LIFT);
}

static bool has_normals(ff_job *job, const ff_batch *batch) {
    (void)job;
    return batch->key.visualize && batch->key.visualize->normals > 0 &&
           batch->key.mesh->topology == FF_TRIANGLES;
}

static void prepare_normals(ff_job *job, const ff_batch *batch) {
    (void)job;
    const ff_visualize *visualize = batch->key.visualize;
    set_color(visualize->wireframe.given ? visualize->wireframe.value : NORMAL_COLOR);
    glUniform1f(1, visualize->normals);
    glLineWidth(FF_MAX(visualize->width, 1));
}

static void prepare_wireframe(ff_job *job, const ff_batch *batch) {
    (void)batch;
    set_color(job->effects.wireframe.color.value);
}

static void draw(ff_job *job, ff_geometry_pass pass) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_target target = ff_job_color_target(job, &defines);
    target.depth = job->images[FF_USE_DEPTH];
    ff_gl_bind_target(job->gl, &target);
    pass.fragment = "marking";
    pass.defines = &defines;
    pass.detail = pass.geometry ? FF_DETAIL_DATA : FF_DETAIL_COVERAGE;
    pass.buckets = FF_BUCKETS_ALL;
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    ff_draw_geometry(job, &job->context->visible, &pass);
    glDisable(GL_BLEND);
}

static bool is_plain_wireframe(const ff_job *job) {
    return !ff_job_shades(job);
}

static void run_wireframe(ff_job *job) {
    draw(job, (ff_geometry_pass){.prepare = prepare_wireframe, .wires = ff_job_wires(job)});
}

const ff_pass ff_pass_wireframe = {.phase = FF_PHASE_SAMPLE,
                                   .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_DEPTH),
                                   .writes = FF_USES_COLOR,
                                   .applies = is_plain_wireframe,
                                   .run = run_wireframe};

static bool is_visualized(const ff_job *job) {
    return job->context->plan.visualized;
}

static void run_visualize(ff_job *job) {
    glDepthMask(GL_FALSE);
    draw(job, (ff_geometry_pass){.admit = has_fill,
                                 .prepare = prepare_fill,
                                 .depth_test = job->shape.orthographic ? GL_LEQUAL : GL_GEQUAL});
    glEnable(GL_POLYGON_OFFSET_LINE);
    draw(job, (ff_geometry_pass){.admit = has_wires, .prepare = prepare_wires, .wires = 1});
    glDisable(GL_POLYGON_OFFSET_LINE);
    draw(job, (ff_geometry_pass){
                  .geometry = "normals", .admit = has_normals, .prepare = prepare_normals});
    glDepthMask(GL_TRUE);
}

const ff_pass ff_pass_visualize = {.phase = FF_PHASE_SAMPLE,
                                   .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_DEPTH),
                                   .writes = FF_USES_COLOR,
                                   .applies = is_visualized,
                                   .run = run_visualize};
