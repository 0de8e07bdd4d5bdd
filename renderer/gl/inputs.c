#include "renderer/gl/inputs.h"

#include "renderer/gl/geometry/cull.h"

void ff_gl_inputs_init(ff_gl_inputs *inputs, ff_gl *gl, const ff_prepared *prepared,
                       const ff_gl_materials *materials) {
    *inputs = (ff_gl_inputs){
        .prepared = prepared, .materials = materials, .casters = {gl, prepared, materials}};
}

static void draw_maps(const ff_shot_setup *setup, ff_gl_inputs *inputs) {
    if (setup->features & FF_SHADOWS) {
        ff_gl_shadows_update(&inputs->shadows, &inputs->casters, &setup->shadows,
                             setup->view.solid_alpha);
    }
    if (setup->features & FF_SKY_OCCLUSION) {
        ff_gl_sky_maps_update(&inputs->sky_maps, &inputs->casters, &setup->sky);
    } else if (setup->features & FF_GROUND) {
        ff_gl_contact_update(&inputs->contact, &inputs->casters, &setup->ground);
    }
}

uint64_t ff_gl_gather(ff_gl *gl, const ff_gl_shots *shots, const ff_shot_setup *setup,
                      ff_gl_inputs *inputs) {
    uint32_t layer = shots->count - 1;
    ff_gl_viewport viewport = ff_gl_viewport_of(gl, &shots->projection);
    ff_view_block *view = &inputs->views[layer];
    *view = (ff_view_block){setup->view};
    ff_view_block_project(view, &viewport, &shots->projection.frustum);
    if (setup->features & FF_LAMPS) {
        ff_gl_lights_update(&inputs->lights, gl, &setup->lamps, &shots->projection,
                            &setup->receivers, view);
    }
    if (layer == 0) {
        ff_gl_draw_list_start(&inputs->visible, inputs->materials);
    }
    uint64_t before = inputs->visible.triangles + inputs->casters.triangles;
    ff_gl_cull_query query = {.prepared = inputs->prepared,
                              .projection = &shots->projection,
                              .objects = setup->features & FF_OBJECT_LIGHTS,
                              .margin = ff_wire_width(&shots->effects) / 2,
                              .layer = layer};
    ff_gl_require(gl, ff_gl_cull(&query, &inputs->visible));
    draw_maps(setup, inputs);
    return inputs->visible.triangles + inputs->casters.triangles - before;
}

void ff_gl_inputs_forget_maps(ff_gl_inputs *inputs) {
    inputs->shadows.maps.count = 0;
    inputs->sky_maps.count = 0;
    inputs->contact.fit = (ff_ground_fit){0};
}

void ff_gl_inputs_free(ff_gl_inputs *inputs, ff_gl *gl) {
    ff_gl_draw_list_free(&inputs->visible, gl);
    ff_gl_delete_buffer(gl, &inputs->view_buffer);
    ff_gl_delete_buffer(gl, &inputs->effects_buffer);
    ff_gl_lights_free(&inputs->lights, gl);
    ff_gl_casters_free(&inputs->casters);
    ff_gl_shadows_free(&inputs->shadows, gl);
    ff_gl_sky_maps_free(&inputs->sky_maps, gl);
    ff_gl_delete_image(gl, &inputs->contact.image);
}
