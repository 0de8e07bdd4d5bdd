// The cameras and lights of a builder's model.
#include <float.h>

#include "server/importer/formats/builder/builder.h"
#include "server/importer/formats/scan.h"

bool ff_builder_add_camera(ff_builder *builder, uint32_t node, ff_model_camera camera) {
    ff_model_node *holder = &builder->import->nodes.items[node];
    camera.near = camera.near > 0 ? camera.near : 0;
    camera.far = camera.far > camera.near ? camera.far : 0;
    *(camera.orthographic ? &camera.fov_y : &camera.view_height) = 0;
    bool sees =
        camera.orthographic ? camera.view_height > 0 : camera.fov_y > 0 && camera.fov_y < 180;
    if (!sees || !isfinite(camera.view_height + camera.near + camera.far)) {
        ff_import_warn(builder->import,
                       "the camera \"%s\" has an impossible lens, so it is left out", holder->name);
        return true;
    }
    ff_model_camera *added = ff_array_push(&builder->cameras);
    if (added) {
        *added = camera;
        holder->camera = (uint32_t)builder->cameras.count - 1;
    }
    return added || ff_fail_memory(builder->import->error);
}

bool ff_names_modern_blender(ff_bytes creator) {
    const double first_in_watts = 2.8;
    if (!ff_scan_holds(creator, creator.size, "Blender")) {
        return false;
    }
    while (creator.size) {
        ff_bytes word = ff_scan_word(&creator);
        double version;
        word.size = FF_MIN(word.size, strlen("2.8"));
        if (ff_scan_number(word, &version)) {
            return version >= first_in_watts;
        }
    }
    return false;
}

// From the lamp's colour to lux, or to candela.
static double strength_of(ff_builder *builder, uint32_t node, const char *name,
                          const ff_lamp *lamp) {
    if (lamp->type == FF_LIGHT_DIRECTIONAL) {
        return lamp->in_watts ? 1 : M_PI;
    }
    if (lamp->in_watts) {
        return 1 / (4 * M_PI);
    }
    if (!builder->import->drops_lights && (lamp->falloff[0] != 0 || lamp->falloff[1] != 0)) {
        ff_import_warn(builder->import,
                       "the light \"%s\" fades with the square of the distance, though the file "
                       "says otherwise; it is as bright as the file says at the model's origin",
                       name);
    }
    double distance = fmax(ff_length(ff_affine_column(&builder->worlds.items[node], 3)), 1);
    double falloff = lamp->falloff[0] + (lamp->falloff[1] + lamp->falloff[2] * distance) * distance;
    return M_PI * distance * distance / (falloff > 0 ? falloff : 1);
}

// NaN becomes 0.
static float within(double value, double most) {
    return (float)fmin(fmax(value, 0), most);
}

bool ff_builder_add_lamp(ff_builder *builder, uint32_t node, const char *name, ff_lamp lamp) {
    const double right_angle = 90;
    ff_model_light *light = ff_array_push(&builder->lights);
    if (!light) {
        return ff_fail_memory(builder->import->error);
    }
    double peak = fmax(lamp.color.x, fmax(lamp.color.y, lamp.color.z));
    *light = (ff_model_light){.type = lamp.type,
                              .intensity =
                                  within(peak * strength_of(builder, node, name, &lamp), FLT_MAX),
                              .outer_angle = within(lamp.outer_angle, right_angle)};
    light->inner_angle = within(lamp.inner_angle, light->outer_angle);
    for (int channel = 0; channel < 3; channel++) {
        light->color[channel] = within(lamp.color.at[channel] / peak, 1);
    }
    builder->import->nodes.items[node].light = (uint32_t)builder->lights.count - 1;
    return true;
}
