#include "renderer/gl/inputs.h"

#include "renderer/gl/geometry/cull.h"

// Returns the triangles that were drawn into maps.
static uint64_t gather_light(ff_gl *gl, const ff_gl_shots *shots, ff_gl_inputs *inputs) {
    const ff_shot *shot = &shots->shot;
    const ff_gl_route *route = &shots->route;
    ff_view_block *view = &inputs->views[shots->count - 1];
    ff_box receivers = route->ground ? ff_gl_ground_receivers(shot) : shot->stage->bounds;
    ff_gl_lights_update(&inputs->lights, gl, shot->stage, &shots->projection, &receivers, view);
    if (!route->lights.shadows && !route->sky_occlusion && !route->ground) {
        return 0;
    }
    ff_gl_casters_update(&inputs->casters, gl, shot->stage, inputs->visible.materials);
    if (route->lights.shadows) {
        ff_gl_shadows_update(&inputs->shadows, &inputs->casters, shot, &receivers);
    }
    if (route->sky_occlusion) {
        ff_gl_sky_maps_update(&inputs->sky_maps, &inputs->casters, &shots->projection, view);
    }
    if (route->ground) {
        ff_gl_contact_update(&inputs->contact, &inputs->casters, shot);
    }
    return inputs->casters.triangles;
}

uint64_t ff_gl_gather(ff_gl *gl, const ff_gl_shots *shots, const ff_gl_materials *materials,
                      ff_gl_inputs *inputs) {
    const ff_shot *shot = &shots->shot;
    uint32_t layer = shots->count - 1;
    ff_gl_viewport viewport = ff_gl_viewport_of(gl, &shots->projection);
    ff_view_block *view = &inputs->views[layer];
    *view = (ff_view_block){.settings[3] = (float)shots->route.samples};
    ff_view_block_project(view, &viewport, &shots->projection.frustum);
    ff_view_block_describe(view, shot);

    if (layer == 0) {
        ff_gl_draw_list_start(&inputs->visible, materials);
    }
    uint64_t before = inputs->visible.triangles;
    ff_gl_cull_query query = {.stage = shot->stage,
                              .projection = &shots->projection,
                              .objects = shots->route.lights.on_objects,
                              .margin = ff_gl_wires(shot->effects) / 2,
                              .layer = layer};
    ff_gl_require(gl, ff_gl_cull(&query, &inputs->visible));
    uint64_t triangles = inputs->visible.triangles - before;
    return shots->route.samples ? triangles + gather_light(gl, shots, inputs) : triangles;
}

void ff_gl_inputs_forget_maps(ff_gl_inputs *inputs) {
    inputs->shadows.revision = 0;
    inputs->sky_maps.revision = 0;
    inputs->contact.revision = 0;
}

void ff_gl_inputs_free(ff_gl_inputs *inputs, ff_gl *gl) {
    ff_gl_draw_list_free(&inputs->visible, gl);
    ff_gl_delete_buffer(gl, &inputs->view_buffer);
    ff_gl_lights_free(&inputs->lights, gl);
    ff_gl_casters_free(&inputs->casters, gl);
    ff_gl_shadows_free(&inputs->shadows, gl);
    ff_gl_sky_maps_free(&inputs->sky_maps, gl);
    ff_gl_delete_image(gl, &inputs->contact.image);
}
