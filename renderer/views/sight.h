// A request's camera worked out against a scene: where it stands, and which pixel sees what.
#pragma once

#include "renderer/scene/scene.h"
#include "renderer/views/lens.h"

// In the target's pixels, counted from its top-left corner rather than from that pixel's centre.
typedef struct {
    double x, y, width, height;
} ff_region;

typedef struct {
    const ff_camera *camera;
    ff_lens lens; // onto the target's pixels: the crop and the viewport are in it
    ff_rect viewport;
    ff_region picture;              // the uncropped one
    double aspect;                  // of that picture
    ff_affine to_world, from_world; // rigid, with OpenCV's axes
    double near, far;               // far may be INFINITY
    double aperture, focus;         // a thin lens's diameter, or 0, and the depth that is sharp
    bool fades_ground;              // the ground shadow ends inside the frame
    // If so, from the world to (x, y, w). In the frame, x / w and y / w lie between -1 and 1.
    ff_affine to_frame;
} ff_sight;

static inline size_t ff_view_sight_count(const ff_view *view) {
    return 1 + view->insets.count;
}

static inline ff_viewer ff_sight_viewer(const ff_sight *sight) {
    return (ff_viewer){.to_world = sight->to_world,
                       .orthographic = sight->lens.type == FF_LENS_ORTHOGRAPHIC,
                       .wide = ff_lens_is_wide(&sight->lens),
                       .fx = sight->lens.intrinsics.fx,
                       .fy = sight->lens.intrinsics.fy};
}
