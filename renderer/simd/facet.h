// A drawn triangle's attributes as functions of the pixel.
#pragma once

#include "renderer/cull/draw_list.h"
#include "renderer/cull/lanes.h"
#include "renderer/scene/stage.h"

#ifdef FF_LANES

// The lanes of a facet's three vectors. The attributes are multiplied by `weight`, which is
// proportional to 1 / depth and positive, so that they are linear in the picture.
enum { FF_U, FF_V, FF_NORMAL, FF_TANGENT = FF_NORMAL + 3 };
enum { FF_WEIGHT, FF_WEIGHT_DX, FF_WEIGHT_DY, FF_U_DX, FF_U_DY, FF_V_DX, FF_V_DY, FF_HANDEDNESS };
// The tint and its alpha are weighted only if the mesh has colours. The setup is constant. The ray,
// at a z of 1, is not weighted, and FF_DISTANCE is constant: z = it / weight. Those two are for a
// perspective camera.
enum { FF_TINT, FF_ALPHA = 3, FF_SETUP, FF_RAY_X, FF_RAY_Y, FF_DISTANCE };
enum { FF_SHAPE_LANES, FF_SLOPE_LANES, FF_TINT_LANES, FF_FACET_VECTORS };

// At (x, y) from its origin, vector n is base[n] + x across[n] + y down[n].
typedef struct {
    floats base[FF_FACET_VECTORS], across[FF_FACET_VECTORS], down[FF_FACET_VECTORS];
} ff_facet;

// One instance of a mesh.
typedef struct {
    const ff_mesh *mesh;
    const ff_instance_record *instance;
    const ff_sampling *sampling; // of all the material's maps, as far as coordinates go; or NULL
    bool mirrored, two_sided, normal_mapped;
} ff_facet_source;

// The ray through a pixel of the origin, and how it changes a pixel; see View.from_pixel.
typedef struct {
    float x, y, across, down;
    bool orthographic;
} ff_facet_origin;

static inline ff_facet_origin ff_facet_origin_at(const ff_frustum *frustum, uint32_t x,
                                                 uint32_t y) {
    return (ff_facet_origin){(float)((x - frustum->cx) / frustum->fx),
                             (float)((y - frustum->cy) / frustum->fy), (float)(1 / frustum->fx),
                             (float)(1 / frustum->fy), frustum->orthographic};
}

// Asks for the vertices that ff_facet_set_up will read.
void ff_facet_prefetch(const ff_facet_source *source, const uint32_t corners[3]);
void ff_facet_set_up(const ff_facet_source *source, const uint32_t corners[3],
                     const ff_facet_origin *origin, ff_facet *facet);

#endif
