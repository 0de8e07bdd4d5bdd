#include "renderer/gl/inputs.h"

void ff_gl_inputs_init(ff_gl_inputs *inputs, ff_gl *gl, const ff_prepared *prepared) {
    *inputs = (ff_gl_inputs){.prepared = prepared,
                             .visible = {&inputs->scene},
                             .casters = {gl, prepared, {&inputs->scene}}};
}

static bool needs_contact(uint32_t features) {
    return (features & (FF_GROUND | FF_SKY_OCCLUSION)) == FF_GROUND;
}

static bool can_join(const ff_shot_setup *setup, const ff_gl_inputs *inputs) {
    return ff_gl_items_can_follow(&inputs->scene.items, inputs->prepared->stage,
                                  setup->features & FF_OBJECT_LIGHTS) &&
           ff_gl_lights_have_room(&inputs->lights) &&
           (!needs_contact(setup->features) ||
            ff_gl_contact_serves(&inputs->contact, inputs->prepared, &setup->ground));
}

bool ff_gl_gather(ff_gl *gl, ff_gl_shots *shots, const ff_shot_setup *setup,
                  const ff_projection *projection, ff_gl_inputs *inputs) {
    uint32_t shot = inputs->casters.shot = shots->count;
    ff_view_block *view = &inputs->views[shot];
    *view = (ff_view_block){setup->view, setup->effects};
    if ((shot > 0 && !can_join(setup, inputs)) ||
        ((setup->features & FF_SHADOWS) &&
         !ff_gl_shadows_add(&inputs->shadows, &inputs->casters, &setup->shadows, view))) {
        return false;
    }
    shots->projections[shots->count++] = *projection;
    inputs->seen_splats = &setup->splats;
    ff_gl_viewport viewport = ff_gl_viewport_of(gl, projection);
    ff_view_block_project(view, &viewport, &projection->frustum);
    ff_gl_items_update(&inputs->scene.items, gl, inputs->prepared,
                       setup->features & FF_OBJECT_LIGHTS, shot);
    if (setup->features & FF_LAMPS) {
        ff_gl_lights_add(&inputs->lights, gl, &setup->lamps, projection, &setup->receivers, view);
    }
    if (setup->features & FF_SKY_OCCLUSION) {
        ff_gl_sky_maps_update(&inputs->sky_maps, &inputs->casters, &setup->sky);
    }
    if (needs_contact(setup->features)) {
        ff_gl_contact_update(&inputs->contact, &inputs->casters, &setup->ground);
    }
    return true;
}

void ff_gl_send(ff_gl *gl, const ff_gl_shots *shots, ff_gl_inputs *inputs) {
    static const ff_gl_tally zeros[FF_MAX_BATCHED_SHOTS];
    ff_gl_store_buffer(gl, &inputs->tallies, zeros, sizeof zeros);
    ff_gl_items_send_moves(&inputs->scene.items, gl);
    ff_gl_draw_maps(&inputs->casters, inputs->tallies);
    ff_gl_contact_bake(&inputs->contact, gl);
    ff_gl_camera cameras[FF_MAX_BATCHED_SHOTS];
    for (uint32_t shot = 0; shot < shots->count; shot++) {
        cameras[shot] = ff_gl_camera_of(&shots->projections[shot], inputs->scene.batches,
                                        shots->route.wire_width / 2, shot);
    }
    ff_gl_cull(&inputs->visible, gl, cameras, shots->count, inputs->tallies);
    ff_gl_items_settle(&inputs->scene.items, gl);
    ff_gl_bind_views(gl, &inputs->view_buffer, inputs->views, shots->count);
    if (shots->route.splats) {
        ff_gl_viewport viewport = ff_gl_viewport_of(gl, shots->projections);
        inputs->splats.background = shots->background;
        ff_gl_splats_draw(&inputs->splats, &viewport, inputs->prepared->stage, inputs->seen_splats,
                          inputs->tallies);
    }
    ff_gl_lights_bind(&inputs->lights, gl);
    ff_gl_shadows_bind(&inputs->shadows, gl);
}

void ff_gl_inputs_forget(ff_gl_inputs *inputs) {
    ff_gl_lights_forget(&inputs->lights);
    ff_gl_shadows_forget(&inputs->shadows);
    inputs->casters.requests.count = 0;
    inputs->sky_maps.count = 0;
    inputs->contact.fit = (ff_ground_fit){0};
    inputs->contact.stale = false;
}

void ff_gl_inputs_free(ff_gl_inputs *inputs, ff_gl *gl) {
    ff_gl_scene_free(&inputs->scene, gl);
    ff_gl_draw_list_free(&inputs->visible, gl);
    ff_gl_delete_buffer(gl, &inputs->view_buffer);
    ff_gl_delete_buffer(gl, &inputs->tallies);
    ff_gl_lights_free(&inputs->lights, gl);
    ff_gl_casters_free(&inputs->casters);
    ff_gl_shadows_free(&inputs->shadows, gl);
    ff_gl_sky_maps_free(&inputs->sky_maps, gl);
    ff_gl_contact_free(&inputs->contact, gl);
    ff_gl_splats_free(&inputs->splats, gl);
}
