#include "renderer/prepare/setup.h"

#include "renderer/prepare/narrow.h"
#include "renderer/prepare/projection.h"

static const double CREASE_SHARE = 0.08; // of the scene's diagonal: the default radius

static ff_view_record describe_view(const ff_shot *shot, const ff_frustum *whole) {
    const ff_frustum *frustum = &shot->frustum;
    const ff_stage *stage = shot->stage;
    const ff_background *background = &shot->effects->background;
    const double centre[2] = {frustum->cx + 0.5, frustum->cy + 0.5};
    const double scale[2] = {whole->fx / frustum->fx, whole->fy / frustum->fy};
    ff_view_record view = {
        .from_pixel = {(float)(1 / frustum->fx), (float)(1 / frustum->fy),
                       (float)(-centre[0] / frustum->fx), (float)(-centre[1] / frustum->fy)},
        .window = {(float)(scale[0] / whole->width), (float)(scale[1] / whole->height),
                   (float)((whole->cx + 0.5 - centre[0] * scale[0]) / whole->width),
                   (float)((whole->cy + 0.5 - centre[1] * scale[1]) / whole->height)},
        .size = {(float)frustum->width, (float)frustum->height},
        .exposure = shot->effects->exposure,
        .solid_alpha = shot->effects->solid_alpha,
        .ambient = ff_float3_at(stage->ambient),
        .environment_intensity = stage->environment.intensity,
        .room_light = ff_float3_at(stage->environment.room_light),
        .daylight = 1 - stage->environment.enclosure,
        .panorama_rows =
            stage->environment.panorama ? (float)stage->environment.panorama->height : 0};
    if (background->kind == FF_BACKGROUND_COLOR) {
        const float *color = background->color;
        view.background = ff_float4_of(ff_scale(ff_vec3_of(color), color[3]), color[3]);
    }
    ff_affine to_environment =
        ff_affine_multiply(&stage->environment.from_world, &frustum->camera_to_world);
    ff_store_rows(&to_environment, view.to_environment);
    ff_store_rows(&frustum->camera_to_world, view.to_world);
    return view;
}

// A curved lens lays the stage's image behind shots that are transparent.
static float flat_background_alpha(const ff_shot *shot) {
    const ff_background *background = &shot->effects->background;
    return background->kind == FF_BACKGROUND_COLOR ? background->color[3]
                                                   : shot->stage->background != NULL;
}

static ff_effects_record describe_effects(const ff_shot *shot, const ff_frustum *whole) {
    const ff_effects *effects = shot->effects;
    const ff_outline *outline = &effects->outline;
    const ff_maybe_double *radius = &effects->ambient_occlusion.radius;
    const ff_box *bounds = &shot->stage->bounds;
    uint32_t crease_pixels = FF_MIN(whole->width, whole->height) / (radius->given ? 4 : 10);
    return (ff_effects_record){
        .ink_color = ff_float4_of(ff_vec3_of(outline->color), outline->color[3]),
        .depth_threshold = outline->depth_threshold,
        .depth_sensitivity = outline->depth_sensitivity,
        .normal_threshold = outline->normal_threshold,
        .softness = outline->softness,
        .straight_tap = (int)(outline->width + 0.501),
        .diagonal_tap = (int)(outline->width * M_SQRT1_2 + 0.501),
        .bloom_threshold = effects->bloom.threshold,
        .bloom_intensity = effects->bloom.intensity,
        .crease_radius =
            (float)(radius->given
                        ? radius->value
                        : CREASE_SHARE * ff_length(ff_subtract(bounds->max, bounds->min))),
        .crease_pixels = (float)FF_CLAMP(crease_pixels, 2, FF_MOST_CREASE_PIXELS),
        .crease_intensity = effects->ambient_occlusion.intensity,
        .ground_opacity = effects->ground_shadow.opacity,
        .flat_background = flat_background_alpha(shot)};
}

static uint32_t when(bool holds, uint32_t bits) {
    return holds ? bits : 0;
}

static bool depends_on_casters(const ff_effects *effects) {
    return effects->best || effects->ground_shadow.enabled;
}

static uint32_t color_features(const ff_shot *shot, const ff_prepared *prepared, uint32_t samples) {
    static const uint32_t TONE_MAPS[] = {[FF_TONE_NEUTRAL] = FF_TONE_MAP_NEUTRAL,
                                         [FF_TONE_ACES] = FF_TONE_MAP_ACES,
                                         [FF_TONE_EXPONENTIAL] = FF_TONE_MAP_EXPONENTIAL,
                                         [FF_TONE_NONE] = 0};
    const ff_effects *effects = shot->effects;
    const ff_stage_environment *environment = &shot->stage->environment;
    bool transparent =
        effects->background.kind == FF_BACKGROUND_TRANSPARENT ||
        (effects->background.kind == FF_BACKGROUND_COLOR && effects->background.color[3] < 1);
    bool casts = depends_on_casters(effects) &&
                 !ff_box_is_empty(&ff_item_tree_root(&prepared->tree)->casters);
    return TONE_MAPS[effects->tone_map] | when(environment->atlas, FF_ENVIRONMENT) |
           when(environment->atlas && environment->rgbp, FF_RGBP_ATLAS) |
           when(environment->panorama, FF_PANORAMA) |
           when(effects->best && environment->panorama, FF_LOBE_RAYS) |
           when(effects->best && environment->atlas && casts, FF_SKY_OCCLUSION) |
           when(effects->ambient_occlusion.enabled, FF_CREASES) | when(samples > 1, FF_OFF_CENTRE) |
           when(effects->bloom.enabled, FF_GLOW) | when(effects->outline.enabled, FF_INK) |
           when(effects->ground_shadow.enabled && casts, FF_GROUND) |
           when(transparent && (prepared->batches.features & FF_TRANSMISSION), FF_SEE_THROUGH);
}

double ff_ground_height(const ff_shot *shot) {
    const ff_maybe_double *given = &shot->effects->ground_shadow.height;
    return given->given ? given->value : shot->stage->bounds.min.at[ff_stage_up_axis(shot->stage)];
}

static void set_up_ground(ff_shot_setup *setup, const ff_prepared *prepared, const ff_shot *shot) {
    double height = ff_ground_height(shot);
    setup->ground = ff_fit_ground(prepared, height);
    setup->effects.solidity = setup->ground.solidity;
    setup->receivers = ff_receivers_with_ground(shot->stage, height);
    ff_affine to_ground =
        ff_affine_multiply(&setup->ground.to_contact, &shot->frustum.camera_to_world);
    ff_store_rows(&to_ground, setup->effects.to_ground);
    ff_affine to_frame = {{{0}, {0}, {0, 0, 0, 1}}}; // all lies at its centre
    if (shot->to_frame) {
        to_frame = ff_affine_multiply(shot->to_frame, &shot->frustum.camera_to_world);
    }
    ff_store_rows(&to_frame, setup->effects.to_frame);
}

// Of a traced picture, only points, lines, markings and ink are rasterised.
static uint32_t samples_of(const ff_effects *effects, const ff_batches *batches) {
    if (effects->trace.enabled) {
        bool strokes = (batches->features & FF_POINTS_OR_LINES) || batches->visualized ||
                       effects->outline.enabled;
        return strokes && effects->antialias != FF_ANTIALIAS_NONE ? FF_SAMPLE_RUN : 1;
    }
    return effects->antialias == FF_ANTIALIAS_BEST   ? FF_SAMPLE_RUN * FF_SAMPLE_RUN
           : effects->antialias == FF_ANTIALIAS_HIGH ? FF_SAMPLE_RUN
                                                     : 1;
}

static bool set_up_color(ff_shot_setup *setup, ff_prepared *prepared, const ff_shot *shot,
                         const ff_frustum *whole, uint64_t sky_triangles) {
    if (depends_on_casters(shot->effects) && !ff_prepare(prepared, shot->stage)) {
        return false;
    }
    setup->samples = samples_of(shot->effects, &prepared->batches);
    setup->features |= color_features(shot, prepared, setup->samples);
    setup->receivers = shot->stage->bounds;
    ff_take_lobe_rays(&setup->view, 0, 1);
    ff_affine to_camera = ff_rigid_inverse(&shot->frustum.camera_to_world);
    if (!ff_lights_prepare(shot->stage, &to_camera, &setup->view, &setup->lamps,
                           &setup->features)) {
        return false;
    }
    if (shot->effects->trace.enabled) {
        setup->features &= ~(FF_SHADOWS | FF_OCCLUSION | FF_LOBE_RAYS);
    }
    if ((setup->features & (FF_SHADOWS | FF_SKY_OCCLUSION | FF_GROUND)) &&
        !ff_prepare_casters(prepared)) {
        return false;
    }
    if (setup->features & FF_GROUND) {
        set_up_ground(setup, prepared, shot);
    }
    ff_shadow_scene scene = {whole, sqrt(setup->samples), prepared->casters, setup->receivers};
    return (!(setup->features & FF_SHADOWS) ||
            ff_shadows_prepare(&setup->shadows, shot->stage, &scene)) &&
           (!(setup->features & FF_SKY_OCCLUSION) ||
            ff_sky_prepare(&setup->sky, prepared, &shot->frustum, sky_triangles, &setup->view));
}

bool ff_shot_set_up(ff_shot_setup *setup, ff_prepared *prepared, const ff_shot *shot,
                    uint64_t sky_triangles) {
    const ff_frustum *whole = shot->whole.width ? &shot->whole : &shot->frustum;
    setup->features = when(shot->frustum.orthographic, FF_ORTHOGRAPHIC);
    setup->samples = 0;
    setup->view = describe_view(shot, whole);
    setup->effects = describe_effects(shot, whole);
    if (!ff_find_splats(&setup->splats, &prepared->batches, shot, whole)) {
        return false;
    }
    return (!shot->layers[FF_LAYER_COLOR] && !shot->layers[FF_LAYER_HDR]) ||
           set_up_color(setup, prepared, shot, whole, sky_triangles);
}

bool ff_fail_shot(const ff_shot_setup *setup, ff_error *error) {
    return setup->splats.too_many
               ? ff_fail(error, FF_ERR_OVER_LIMIT, "the view holds more than %d Gaussian splats",
                         FF_MOST_SEEN_SPLATS)
               : ff_fail(error, FF_ERR_OUT_OF_MEMORY, "the renderer is out of memory");
}

void ff_shot_setup_free(ff_shot_setup *setup) {
    ff_seen_splats_free(&setup->splats);
    ff_lamps_free(&setup->lamps);
    ff_shadow_set_free(&setup->shadows);
}

// Every sample has a row and a column of its own, and their mean is the centre. Four make a rotated
// grid; sixteen make one in each quarter of the pixel, quarter by quarter.
ff_float2 ff_sample_offset(uint32_t sample, uint32_t samples) {
    static const uint32_t ROTATED_GRID[FF_SAMPLE_RUN] = {1, 3, 0, 2};
    uint32_t column = sample % FF_SAMPLE_RUN;
    uint32_t row = samples > 1 ? ROTATED_GRID[column] : 0;
    if (samples > FF_SAMPLE_RUN) {
        uint32_t right = sample / FF_SAMPLE_RUN % 2;
        uint32_t lower = sample / FF_SAMPLE_RUN / 2;
        column = 2 * (right * FF_SAMPLE_RUN + column) + lower;
        row = 2 * (lower * FF_SAMPLE_RUN + row) + 1 - right;
    }
    return (ff_float2){((float)column + 0.5F) / (float)samples - 0.5F,
                       ((float)row + 0.5F) / (float)samples - 0.5F};
}

void ff_take_lobe_rays(ff_view_record *view, uint32_t index, uint32_t count) {
    // A quarter of the pixel takes every fourth ray.
    uint32_t run = FF_MAX(count / FF_SAMPLE_RUN, 1);
    uint32_t first = index % run * FF_SAMPLE_RUN + index / run;
    view->lobe_rays = (int)(FF_PIXEL_LOBE_RAYS / count);
    view->first_ray = (float)first;
    view->ray_step = (float)count;
}
