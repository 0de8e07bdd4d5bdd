#include "renderer/passes/relief.h"

#include "renderer/passes/visibility.h"

void ff_draw_relief(ff_job *job, uint32_t buckets, const ff_image *relief) {
    ff_target target = {.colors = {*relief}, .depth = ff_job_borrow(job, GL_DEPTH_COMPONENT32F)};
    ff_gl_clear_image(job->gl, relief);
    ff_start_depth(job, &target.depth);
    ff_gl_bind_target(job->gl, &target);
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_define_if(&defines, true, "RELIEF_IMAGE");
    ff_define_if(&defines, buckets == FF_BUCKETS_TRANSLUCENT, "FAINT_TOO");
    if (buckets == FF_BUCKETS_OPAQUE && job->shape.ground && job->shape.sky_occlusion) {
        ff_draw_ground_relief(job, &defines);
    }
    ff_draw_geometry(
        job, &job->context->visible,
        &(ff_geometry_pass){
            .fragment = "data", .defines = &defines, .detail = FF_DETAIL_DATA, .buckets = buckets});
    ff_gl_return_image(job->gl, &target.depth);
}
