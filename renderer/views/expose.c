#include "renderer/views/expose.h"

#include "renderer/views/lidar.h"
#include "renderer/views/warp.h"

static ff_frustum frustum_of(const ff_sight *sight) {
    const ff_intrinsics *k = &sight->lens.intrinsics;
    ff_frustum target = {.orthographic = sight->lens.type == FF_LENS_ORTHOGRAPHIC,
                         .fx = k->fx,
                         .fy = k->fy,
                         .cx = k->cx,
                         .cy = k->cy,
                         .near = sight->near,
                         .far = sight->far,
                         .camera_to_world = sight->to_world};
    return ff_frustum_part(&target, sight->viewport);
}

// The uncropped picture, squeezed into as many pixels as the viewport has.
static ff_frustum uncropped(const ff_sight *sight) {
    const ff_intrinsics *k = &sight->lens.intrinsics;
    double across = sight->viewport.width / sight->picture.width;
    double down = sight->viewport.height / sight->picture.height;
    ff_frustum whole = frustum_of(sight);
    whole.fx *= across;
    whole.fy *= down;
    whole.cx = (k->cx + 0.5 - sight->picture.x) * across - 0.5;
    whole.cy = (k->cy + 0.5 - sight->picture.y) * down - 0.5;
    return whole;
}

bool ff_expose(ff_workspace *workspace, const ff_exposure *exposure, ff_error *error) {
    const ff_sight *sight = exposure->sight;
    if (sight->lens.type == FF_LENS_LIDAR) {
        return ff_scan(workspace, exposure, error);
    }
    if (ff_lens_is_curved(&sight->lens)) {
        return ff_warp(workspace, exposure, error);
    }
    ff_shot shot = {.stage = exposure->stage,
                    .effects = exposure->effects,
                    .frustum = frustum_of(sight),
                    .stats = exposure->stats,
                    .lens = {sight->aperture, sight->focus},
                    .to_frame = sight->fades_ground ? &sight->to_frame : NULL};
    if (sight->picture.width > sight->viewport.width ||
        sight->picture.height > sight->viewport.height) {
        shot.whole = uncropped(sight);
    }
    ff_framebuffer viewport =
        ff_framebuffer_from(&exposure->framebuffer, sight->viewport.x, sight->viewport.y);
    return ff_tiler_draw(&workspace->tiler, &shot, &viewport, error);
}
