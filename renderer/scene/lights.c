#include "renderer/scene/lights.h"

#include "protocol/camera/pose.h"

// Instances multiply a model's lights past what the scene's own limit counts.
enum { BOX_CORNERS = 8, MOST_LIGHTS = 1 << 16 };
static const double LEAST_SINE = 1e-6;

static bool add(ff_stage_lights *gathered, ff_stage_light added, const ff_affine *to_world,
                ff_error *error) {
    if (gathered->count == MOST_LIGHTS) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "the scene and its models hold more than %d lights", MOST_LIGHTS);
    }
    ff_stage_light *slot = ff_array_push(gathered);
    if (!slot) {
        return ff_fail_memory(error);
    }
    ff_light *light = &added.light;
    if (to_world) {
        light->position = ff_affine_point(to_world, light->position);
        light->direction = ff_affine_direction(to_world, light->direction);
        for (int side = 0; side < 2; side++) {
            added.half_sides[side] = ff_affine_direction(to_world, added.half_sides[side]);
        }
        light->relative_to = FF_RELATIVE_WORLD;
    }
    light->direction = ff_normalize(light->direction);
    if (!(ff_length(light->direction) > 0)) {
        light->direction = FF_VEC3(0, 0, -1);
    }
    *slot = added;
    return true;
}

// As with a camera, one that shines along `up` keeps its width along +X.
static void span_area(ff_stage_light *area, bool z_up) {
    const ff_light *light = &area->light;
    ff_vec3 forward = ff_normalize(light->direction);
    ff_vec3 up =
        z_up && light->relative_to != FF_RELATIVE_CAMERA ? FF_VEC3(0, 0, 1) : FF_VEC3(0, 1, 0);
    ff_vec3 across = ff_cross(forward, light->up.given ? ff_normalize(light->up.value) : up);
    if (ff_length(across) < LEAST_SINE) {
        across = fabs(forward.x) < 1 - LEAST_SINE ? FF_VEC3(1, 0, 0) : ff_cross(forward, up);
    }
    ff_vec3 upward = ff_normalize(ff_cross(across, forward));
    area->half_sides[0] = ff_scale(ff_cross(forward, upward), light->size[0] / 2);
    area->half_sides[1] = ff_scale(upward, light->size[1] / 2);
}

static bool add_scene_light(ff_stage_lights *gathered, const ff_light *light,
                            const ff_layout *layout, bool z_up, const ff_affine *camera,
                            ff_error *error) {
    ff_stage_light added = {*light, ff_layout_setup(layout, light->setup)};
    const ff_affine *to_world = light->relative_to == FF_RELATIVE_CAMERA ? camera : NULL;
    if (light->type == FF_LIGHT_AREA) {
        span_area(&added, z_up);
    }
    if (light->type != FF_LIGHT_BOX_CORNERS) {
        return add(gathered, added, to_world, error);
    }
    ff_box box = light->box.value;
    if (!light->box.given) {
        box = ff_box_tree_root(&layout->bounds);
        added.light.relative_to = FF_RELATIVE_WORLD;
        to_world = NULL;
    }
    added.light.type = FF_LIGHT_POINT;
    added.light.range = 0;
    added.light.attenuation = (ff_maybe_vec3){true, FF_VEC3(1, 0, 0)};
    for (int corner = 0; !ff_box_is_empty(&box) && corner < BOX_CORNERS; corner++) {
        added.light.position = ff_box_corner(&box, corner);
        if (!add(gathered, added, to_world, error)) {
            return false;
        }
    }
    return true;
}

static bool add_model_lights(ff_stage_lights *gathered, const ff_graph_node *node,
                             const ff_affine *figure_to_world, uint32_t setup, ff_error *error) {
    for (size_t at = 0; at < node->figure->lights.count; at++) {
        const ff_figure_light *placed = &node->figure->lights.items[at];
        const ff_model_light *own = &placed->light;
        ff_light light = {.type = own->type,
                          .color = {own->color[0], own->color[1], own->color[2], 1},
                          .intensity = own->intensity,
                          .setup = node->state.light_setup,
                          .direction = FF_VEC3(0, 0, -1),
                          .range = own->range,
                          .inner_angle = own->inner_angle,
                          .outer_angle = own->outer_angle};
        ff_affine to_world = ff_affine_multiply(figure_to_world, &placed->to_figure);
        if (!add(gathered, (ff_stage_light){light, setup}, &to_world, error)) {
            return false;
        }
    }
    return true;
}

bool ff_lights_gather(ff_stage_lights *gathered, const ff_entry_list *entries,
                      const ff_layout *layout, bool z_up, const ff_viewer *viewer,
                      ff_error *error) {
    gathered->count = 0;
    ff_affine camera = ff_swap_camera_axes(&viewer->to_world);
    for (size_t at = 0; at < entries->count; at++) {
        if (!add_scene_light(gathered, entries->items[at]->light, layout, z_up, &camera, error)) {
            return false;
        }
    }
    for (size_t at = 0; at < layout->lamps.count; at++) {
        const ff_graph_node *node = layout->lamps.items[at];
        uint32_t setup = ff_layout_setup(layout, node->state.light_setup);
        for (size_t copy = 0; copy < ff_node_copies(node); copy++) {
            ff_affine transform = ff_node_copy_transform(node, copy);
            ff_affine to_world = ff_space_to_world(node->state.space, &transform,
                                                   node->state.pixels_per_unit, viewer);
            if (!add_model_lights(gathered, node, &to_world, setup, error)) {
                return false;
            }
        }
    }
    return true;
}

bool ff_lights_follow_camera(const ff_entry_list *entries, const ff_layout *layout) {
    bool follow = false;
    for (size_t at = 0; at < entries->count; at++) {
        follow |= entries->items[at]->light->relative_to == FF_RELATIVE_CAMERA;
    }
    for (size_t at = 0; at < layout->lamps.count; at++) {
        follow |= ff_space_follows_camera(layout->lamps.items[at]->state.space);
    }
    return follow;
}
