// Empties the images that one sample of the colour is drawn into.
#include "renderer/passes/sequence.h"
#include "renderer/passes/visibility.h"

static bool draws_on_device(const ff_job *job) {
    return !job->shape.direct;
}

static void run_clear(ff_job *job) {
    ff_defines unused;
    unused.length = 0;
    ff_target target = ff_job_color_target(job, &unused);
    ff_job_add_solid_images(job, &target, &unused);
    bool written = job->shape.gbuffer == FF_GBUFFER_LIT; // all over, by the CPU
    for (size_t at = job->shape.fused || written ? 1 : 0; at < FF_MAX_ATTACHMENTS; at++) {
        ff_gl_clear_image(job->gl, &target.colors[at]);
    }
    ff_start_sample_depth(job, &target.depth);
    if (job->shape.fused && !written) {
        uint8_t bytes[4];
        ff_job_background_bytes(job, bytes);
        float encoded[4];
        for (int channel = 0; channel < 4; channel++) {
            encoded[channel] = (float)bytes[channel] / UINT8_MAX;
        }
        ff_gl_bind_target(job->gl, &(ff_target){.colors = {target.colors[0]}});
        glClearBufferfv(GL_COLOR, 0, encoded);
    }
}

const ff_pass ff_pass_clear = {.phase = FF_PHASE_SAMPLE,
                               .writes = FF_USES_COLOR | FF_BIT(FF_USE_DEPTH),
                               .applies = draws_on_device,
                               .run = run_clear};
