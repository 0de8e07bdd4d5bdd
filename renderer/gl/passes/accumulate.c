#include "renderer/gl/passes/accumulate.h"

#include "renderer/prepare/setup.h"

static ff_image borrow_if(const ff_gl_viewport *viewport, bool wanted) {
    return wanted ? ff_gl_borrow(viewport, GL_RGBA32F) : (ff_image){0};
}

ff_gl_means ff_gl_start_means(const ff_gl_viewport *viewport, const ff_gl_color *color,
                              uint32_t samples, bool linear, bool mapped) {
    bool unlit = color->unlit.texture;
    ff_gl_means means = {.samples = samples};
    means.lit = borrow_if(viewport, linear);
    means.unlit = borrow_if(viewport, linear && unlit);
    means.mapped = borrow_if(viewport, mapped);
    means.lit_quarter = borrow_if(viewport, samples > FF_SAMPLE_RUN);
    means.unlit_quarter = borrow_if(viewport, samples > FF_SAMPLE_RUN && unlit);
    return means;
}

// Adds the term with this index to a mean of `count`.
static void add(ff_gl *gl, const ff_gl_color *term, const ff_target *mean, uint32_t index,
                uint32_t count) {
    ff_defines defines;
    defines.length = 0;
    ff_gl_read_color(term, &defines);
    ff_define_bits(&defines, "DISPLAY_FEATURES", term->tone_map);
    ff_gl_bind_target(gl, mean);
    if (!ff_gl_use_program(gl, "screen", "accumulate", &defines)) {
        return;
    }
    ff_gl_add_screen_to_mean(gl, index, count);
}

void ff_gl_accumulate(ff_gl *gl, const ff_gl_color *color, uint32_t sample,
                      const ff_gl_means *means) {
    uint32_t run = means->samples / FF_SAMPLE_RUN;
    ff_gl_color quarter = *color;
    if (run > 1) {
        quarter.lit = means->lit_quarter;
        quarter.unlit = means->unlit_quarter;
        add(gl, color, &(ff_target){.colors = {quarter.lit, quarter.unlit}}, sample % run, run);
    }
    if ((sample + 1) % run == 0) {
        add(gl, &quarter, &(ff_target){.colors = {means->lit, means->unlit, means->mapped}},
            sample / run, FF_SAMPLE_RUN);
    }
}
