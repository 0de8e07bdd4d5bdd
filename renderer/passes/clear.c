// Empties the images that one sample of the colour is drawn into.
#include "renderer/passes/sequence.h"
#include "renderer/passes/visibility.h"

static void run_clear(ff_job *job) {
    ff_defines unused;
    unused.length = 0;
    ff_target target = ff_job_color_target(job, &unused);
    ff_job_add_solid_images(job, &target, &unused);
    for (size_t at = job->shape.fused ? 1 : 0; at < FF_MAX_ATTACHMENTS; at++) {
        ff_gl_clear_image(job->gl, &target.colors[at]);
    }
    ff_start_depth(job, &target.depth);
    if (job->shape.fused) {
        const float *linear = job->shape.background_color;
        float encoded[4] = {0, 0, 0, linear[3]};
        for (int channel = 0; linear[3] > 0 && channel < 3; channel++) {
            encoded[channel] = ff_linear_to_srgb(linear[channel]);
        }
        ff_gl_bind_target(job->gl, &(ff_target){.colors = {target.colors[0]}});
        glClearBufferfv(GL_COLOR, 0, encoded);
    }
}

const ff_pass ff_pass_clear = {
    .phase = FF_PHASE_SAMPLE, .writes = FF_USES_COLOR | FF_BIT(FF_USE_DEPTH), .run = run_clear};
