#include "renderer/passes/job.h"

static const GLenum FORMATS[FF_USE_COUNT] = {
    [FF_USE_DATA_DEPTH] = GL_DEPTH_COMPONENT32F,
    [FF_USE_ITEM] = GL_R32UI,
    [FF_USE_ELEMENT] = GL_R32UI,
    [FF_USE_NORMAL] = GL_RGBA32F,
    [FF_USE_RELIEF] = GL_RGBA32F,
    [FF_USE_OCCLUSION] = GL_RGBA16F,
    [FF_USE_HIDDEN] = GL_RGBA16F,
    [FF_USE_VEIL_RELIEF] = GL_RGBA32F,
    [FF_USE_VEIL_OCCLUSION] = GL_RGBA16F,
    [FF_USE_VEIL_HIDDEN] = GL_RGBA16F,
    [FF_USE_MAPPED_SUM] = GL_RGBA32F,
    [FF_USE_MEAN_INK] = GL_R16F,
    [FF_USE_GLOW] = GL_RGBA16F,
    [FF_USE_ALBEDO] = GL_RGBA32F,
    [FF_USE_INK] = GL_R8,
    [FF_USE_DEPTH] = GL_DEPTH_COMPONENT32F,
    [FF_USE_GBUFFER] = GL_RGBA32UI,
    [FF_USE_LIT] = GL_RGBA16F,
    [FF_USE_UNLIT] = GL_RGBA16F,
    [FF_USE_LIT_QUARTER] = GL_RGBA32F,
    [FF_USE_UNLIT_QUARTER] = GL_RGBA32F,
    [FF_USE_LIT_SUM] = GL_RGBA32F,
    [FF_USE_UNLIT_SUM] = GL_RGBA32F,
    [FF_USE_RADIANCE] = GL_RGBA32F,
    [FF_USE_PICTURE] = GL_RGBA8,
};

ff_image ff_job_borrow(ff_job *job, GLenum format) {
    return ff_gl_borrow_image(job->gl, (ff_image){.format = format,
                                                  .width = job->shape.width,
                                                  .height = job->shape.height,
                                                  .layers = job->layers});
}

ff_image ff_job_image(ff_job *job, ff_use use) {
    if (use == FF_USE_DATA_DEPTH && job->shape.shared) {
        use = FF_USE_DEPTH;
    }
    if (!job->images[use].texture) {
        job->images[use] = ff_job_borrow(job, FORMATS[use]);
    }
    return job->images[use];
}

ff_image ff_job_image_if_needed(ff_job *job, ff_use use) {
    return ff_job_needs(job, use) ? ff_job_image(job, use) : (ff_image){0};
}

void ff_job_background_bytes(const ff_job *job, uint8_t rgba[4]) {
    const float *linear = job->shape.background_color;
    for (int channel = 0; channel < 4; channel++) {
        float encoded = channel == 3    ? linear[3]
                        : linear[3] > 0 ? ff_linear_to_srgb(linear[channel])
                                        : 0;
        rgba[channel] = (uint8_t)lrintf(FF_CLAMP(encoded, 0, 1) * UINT8_MAX);
    }
}

void ff_job_upload_views(ff_job *job) {
    size_t count = job->shape.batched ? FF_MAX_BATCHED_SHOTS : 1;
    ff_gl_fill_buffer(job->gl, &job->context->view_buffer, job->views, count * sizeof *job->views);
    glBindBufferBase(GL_UNIFORM_BUFFER, FF_BLOCK_VIEW, job->context->view_buffer);
}

void ff_job_define_view(const ff_job *job, ff_defines *defines) {
    defines->length = 0;
    ff_define_if(defines, job->shape.orthographic, "ORTHOGRAPHIC");
    if (job->shape.batched) {
        ff_define(defines, "LAYERS %d", FF_MAX_BATCHED_SHOTS);
    }
}

void ff_job_define_tone_map(const ff_job *job, ff_defines *defines) {
    ff_define_if(defines, job->shape.tone_map == FF_TONE_NEUTRAL, "TONE_NEUTRAL");
    ff_define_if(defines, job->shape.tone_map == FF_TONE_ACES, "TONE_ACES");
    ff_define_if(defines, job->shape.tone_map == FF_TONE_EXPONENTIAL, "TONE_EXPONENTIAL");
}

ff_target ff_job_color_target(ff_job *job, ff_defines *defines) {
    if (job->shape.fused) {
        ff_define_if(defines, true, "FUSED");
        ff_job_define_tone_map(job, defines);
        return (ff_target){.colors = {ff_job_image(job, FF_USE_PICTURE)}};
    }
    ff_target target = {.colors = {ff_job_image(job, FF_USE_LIT)}};
    if (job->shape.unlit) {
        ff_define_if(defines, true, "UNLIT_IMAGE");
        target.colors[1] = ff_job_image(job, FF_USE_UNLIT);
    }
    return target;
}

void ff_job_add_id_images(ff_job *job, ff_target *target, ff_defines *defines) {
    target->colors[2] = ff_job_image_if_needed(job, FF_USE_ITEM);
    target->colors[3] = ff_job_image_if_needed(job, FF_USE_ELEMENT);
    ff_define_if(defines, target->colors[2].texture, "ITEM_IMAGE");
    ff_define_if(defines, target->colors[3].texture, "ELEMENT_IMAGE");
}

void ff_job_add_solid_images(ff_job *job, ff_target *target, ff_defines *defines) {
    target->depth = ff_job_image(job, FF_USE_DEPTH);
    if (job->shape.shared) {
        ff_job_add_id_images(job, target, defines);
    }
}

void ff_job_read_color(ff_job *job, ff_defines *defines) {
    ff_gl_bind_image(0, &job->images[FF_USE_LIT]);
    ff_gl_bind_image(1, &job->images[FF_USE_UNLIT]);
    ff_define_if(defines, job->shape.unlit, "UNLIT_IMAGE");
}

bool ff_job_start_screen(ff_job *job, const char *fragment, const ff_defines *defines,
                         ff_image target) {
    ff_gl_bind_target(job->gl, &(ff_target){.colors = {target}});
    return ff_gl_use_program(job->gl, "screen", fragment, defines);
}
