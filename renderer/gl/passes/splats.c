#include "renderer/gl/passes/splats.h"

#include <limits.h>

#include "renderer/gl/passes/screen.h"
#include "renderer/gl/resources/textures.h"

// Bindings that no pass with lights uses.
enum { BAND_STORAGE = 6, TALLY_STORAGE };
enum { SPLAT_UNIT = 1, BACKGROUND_UNIT, BACK_UNIT, FRONT_UNIT, ALL_UNIT, PART_UNIT };
// Of the order. llvmpipe ends a shader's loops after 65,535 turns in all.
enum { SLICE_SPLATS = 1 << 20, SOFTWARE_SLICE_SPLATS = 1 << 15, WORD_BITS = 32 };

static uint32_t parts_in(uint32_t whole, uint32_t part) {
    return (whole + part - 1) / part;
}

static uint32_t slice_size(const ff_gl *gl, const ff_gl_splats *splats) {
    return FF_MIN(splats->flat.count, gl->software ? SOFTWARE_SLICE_SPLATS : SLICE_SPLATS);
}

// `gaps` is NULL, or the definitions for the bound depth images.
static void blend(const ff_gl_viewport *viewport, const ff_gl_splats *splats,
                  const ff_defines *gaps, ff_image color) {
    ff_gl *gl = viewport->gl;
    const ff_gl_flat_splats *flat = &splats->flat;
    const uint32_t columns = parts_in(viewport->width, flat->band_pixels);
    ff_gl_bind_image(0, &flat->order);
    ff_gl_bind_image(SPLAT_UNIT, &flat->splats);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, BAND_STORAGE, splats->band_buffer);
    glBindImageTexture(0, color.texture, 0, GL_TRUE, 0, GL_READ_WRITE, color.format);
    glBindImageTexture(1, splats->found.texture, 0, GL_TRUE, 0, GL_READ_WRITE, GL_R32UI);
    for (uint32_t start = 0; start < flat->count; start += slice_size(gl, splats)) {
        const uint32_t count = FF_MIN(flat->count - start, slice_size(gl, splats));
        const GLuint slice[4] = {start, count / WORD_BITS, columns, flat->band_pixels};
        // The bands of a single slice are there already.
        if ((!gaps || count < flat->count) && ff_gl_use_compute(gl, "band_splats", NULL)) {
            glClearNamedBufferData(splats->band_buffer, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT,
                                   NULL);
            glUniform4uiv(0, 1, slice);
            glDispatchCompute(count / FF_CLUSTER_SPLATS, 1, 1);
            glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
        }
        if (gl->failed || !ff_gl_use_compute(gl, "blend_splats", gaps)) {
            return;
        }
        glUniform4uiv(0, 1, slice);
        if (gaps) {
            glUniform1f(1, viewport->nothing);
        }
        glDispatchCompute(parts_in(viewport->width, FF_GL_SQUARE_SIDE),
                          parts_in(viewport->height, FF_GL_SQUARE_SIDE), 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
    }
}

void ff_gl_splats_draw(ff_gl_splats *splats, const ff_gl_viewport *viewport, const ff_stage *stage,
                       const ff_seen_splats *seen, GLuint tallies) {
    ff_gl *gl = viewport->gl;
    ff_gl_flatten_splats(&splats->flat, viewport, stage, seen);
    const size_t bands = parts_in(viewport->width, splats->flat.band_pixels) +
                         parts_in(viewport->height, splats->flat.band_pixels);
    ff_gl_fill_buffer(gl, &splats->band_buffer, NULL, bands * slice_size(gl, splats) / CHAR_BIT);
    splats->color = ff_gl_borrow(viewport, GL_RGBA32F);
    splats->found = ff_gl_borrow(viewport, GL_R32UI);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, TALLY_STORAGE, tallies);
    blend(viewport, splats, NULL, splats->color);
    ff_gl_unbind_storage(gl);
}

void ff_gl_splats_free(ff_gl_splats *splats, ff_gl *gl) {
    ff_gl_flat_splats_free(&splats->flat, gl);
    ff_gl_delete_buffer(gl, &splats->band_buffer);
}

void ff_gl_write_splat_data(const ff_gl_viewport *viewport, const ff_gl_splats *splats,
                            bool relief) {
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_define_if(&defines, relief, "RELIEF_IMAGE");
    if (!splats || !ff_gl_use_program(viewport->gl, "screen", "splat_data", &defines)) {
        return;
    }
    ff_gl_bind_image(0, &splats->found);
    ff_gl_bind_image(SPLAT_UNIT, &splats->flat.splats);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(viewport->orthographic ? GL_LESS : GL_GREATER);
    ff_gl_draw_screen(viewport->gl);
    glDisable(GL_DEPTH_TEST);
}

static ff_image copy_of(const ff_gl_viewport *viewport, ff_image image) {
    const ff_image copy = ff_gl_borrow(viewport, image.format);
    glCopyImageSubData(image.texture, GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, copy.texture,
                       GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, (GLsizei)viewport->width,
                       (GLsizei)viewport->height, 1);
    return copy;
}

void ff_gl_lay_splats(const ff_gl_viewport *viewport, const ff_gl_splats *splats, ff_image front,
                      ff_image back, const ff_gl_color *color) {
    ff_gl *gl = viewport->gl;
    if (!splats || !back.texture || gl->failed) {
        return;
    }
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_define_if(&defines, true, "GAPS");
    ff_define_if(&defines, front.texture, "FRONT_IMAGE");
    ff_gl_bind_image(BACK_UNIT, &back);
    ff_gl_bind_image(FRONT_UNIT, &front);
    ff_image part = ff_gl_borrow(viewport, GL_RGBA32F);
    blend(viewport, splats, &defines, part);

    ff_gl_color before = {.lit = copy_of(viewport, color->lit),
                          .unlit = copy_of(viewport, color->unlit)};
    if (splats->background) {
        ff_gl_bind_texture(gl, BACKGROUND_UNIT, splats->background, &FF_CLAMPED_SAMPLING, 0);
        ff_define_if(&defines, true, "BACKGROUND_IMAGE");
    }
    ff_gl_read_color(&before, &defines);
    ff_define_bits(&defines, "DISPLAY_FEATURES", color->tone_map);
    ff_gl_bind_image(ALL_UNIT, &splats->color);
    ff_gl_bind_image(PART_UNIT, &part);
    ff_gl_bind_target(gl, &(ff_target){.colors = {color->lit, color->unlit}});
    if (ff_gl_use_program(gl, "screen", "splat_color", &defines)) {
        glUniform1f(1, viewport->nothing);
        ff_gl_draw_screen(gl);
    }
    ff_gl_return_image(gl, &before.lit);
    ff_gl_return_image(gl, &before.unlit);
    ff_gl_return_image(gl, &part);
}

void ff_gl_keep_splats_sharp(const ff_gl_viewport *viewport, const ff_gl_splats *splats,
                             ff_image solid_depth, ff_image rough, ff_image smooth) {
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    if (!splats || !ff_gl_start_screen(viewport->gl, "splat_sharp", &defines, smooth)) {
        return;
    }
    ff_gl_bind_image(0, &splats->found);
    ff_gl_bind_image(SPLAT_UNIT, &splats->flat.splats);
    ff_gl_bind_image(BACK_UNIT, &solid_depth);
    ff_gl_bind_image(ALL_UNIT, &splats->color);
    ff_gl_bind_image(PART_UNIT, &rough);
    glUniform1f(1, viewport->nothing);
    ff_gl_draw_screen(viewport->gl);
}
