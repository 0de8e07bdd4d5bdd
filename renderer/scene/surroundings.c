#include "renderer/scene/surroundings.h"

#include "protocol/environment/studio.h"

static bool open_studio(ff_resource *resource, const void *unused, ff_error *error) {
    (void)unused;
    resource->lingers = true;
    return ff_pack_open(ff_studio_pack(), &resource->arena, &resource->pack, error);
}

static ff_resource *open_environment(ff_library *library, const ff_environment_desc *desc,
                                     ff_error *error) {
    if (desc->atlas) {
        return ff_library_open_asset(library, desc->atlas, FF_ASSET_IMAGE, error);
    }
    if (!desc->asset) {
        ff_digest key = {0};
        ff_digest_text(&key, "studio");
        return ff_library_obtain(library, key, open_studio, NULL, error);
    }
    return ff_library_open_asset(library, desc->asset, FF_ASSET_ENVIRONMENT, error);
}

static ff_affine environment_from_world(double rotation, bool z_up) {
    double cosine = cos(ff_radians(rotation));
    double sine = sin(ff_radians(rotation));
    ff_affine turned_back = {{{cosine, 0, -sine, 0}, {0, 1, 0, 0}, {sine, 0, cosine, 0}}};
    ff_affine to_y_up = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}};
    return z_up ? ff_affine_multiply(&turned_back, &to_y_up) : turned_back;
}

bool ff_surroundings_apply(ff_stage *stage, const ff_settings *settings, ff_library *library,
                           ff_resource **held, ff_error *error) {
    static const ff_environment_desc studio = {.intensity = 1};
    const ff_environment_desc *desc = settings->environment;
    if (!desc && !settings->has_lights && !settings->ambient.given) {
        desc = &studio;
    }
    ff_resource *source = desc ? open_environment(library, desc, error) : NULL;
    if (desc && !source) {
        ff_error_prefix(error, "environment");
        return ff_fail_within(error, "scene");
    }
    ff_resource_release(held);
    *held = source;
    stage->z_up = settings->z_up;
    for (int channel = 0; channel < 3; channel++) {
        stage->ambient[channel] = settings->ambient.given ? settings->ambient.value[channel] : 0;
    }
    ff_stage_environment *environment = &stage->environment;
    *environment = (ff_stage_environment){
        .from_world = environment_from_world(desc ? desc->rotation : 0, settings->z_up)};
    if (source) {
        const ff_texture *textures = source->pack.textures.items;
        environment->rgbp = desc->atlas != NULL;
        environment->atlas = &textures[environment->rgbp ? FF_IMAGE_LINEAR : FF_ENVIRONMENT_ATLAS];
        environment->panorama = environment->rgbp ? NULL : &textures[FF_ENVIRONMENT_PANORAMA];
        environment->intensity = desc->intensity;
    }
    return true;
}
