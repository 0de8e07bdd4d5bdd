// Depth, ids, normals and albedo at the pixels' centres, where the colour's passes cannot supply
// them. Without colour this is the only pass on the device.
#include "renderer/passes/sequence.h"
#include "renderer/passes/visibility.h"

static bool is_separate(const ff_job *job) {
    return !job->shape.shared && !job->shape.rastered_data;
}

static void run_data(ff_job *job) {
    ff_target target = {.colors = {[0] = ff_job_image_if_needed(job, FF_USE_NORMAL),
                                   [1] = ff_job_image_if_needed(job, FF_USE_ALBEDO)},
                        .depth = ff_job_image(job, FF_USE_DATA_DEPTH)};
    bool detailed = target.colors[0].texture || target.colors[1].texture;
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_define_if(&defines, target.colors[0].texture, "NORMAL_IMAGE");
    ff_define_if(&defines, target.colors[1].texture, "ALBEDO_IMAGE");
    ff_job_add_id_images(job, &target, &defines);
    for (size_t at = 0; at < FF_MAX_ATTACHMENTS; at++) {
        ff_gl_clear_image(job->gl, &target.colors[at]);
    }
    ff_start_depth(job, &target.depth);
    ff_gl_bind_target(job->gl, &target);
    ff_draw_geometry(job, &job->context->visible,
                     &(ff_geometry_pass){.fragment = "data",
                                         .defines = &defines,
                                         .detail = detailed ? FF_DETAIL_DATA : FF_DETAIL_COVERAGE,
                                         .buckets = FF_BUCKETS_ALL});
}

const ff_pass ff_pass_data = {.phase = FF_PHASE_BEFORE,
                              .reads = FF_BIT(FF_USE_VISIBLE),
                              .writes = FF_BIT(FF_USE_DATA_DEPTH) | FF_BIT(FF_USE_ITEM) |
                                        FF_BIT(FF_USE_ELEMENT) | FF_BIT(FF_USE_NORMAL) |
                                        FF_BIT(FF_USE_ALBEDO),
                              .applies = is_separate,
                              .run = run_data};
