#include "renderer/cpu/raster/cull.h"

#include <stdlib.h>

#include "renderer/prepare/projection.h"

enum { MOST_PIECES = 1 << (31 - FF_NUMBER_BITS) };
static const float CONE_SLACK = 1e-3F;
static const float SNAP_PIXELS = 0.01F; // more than snapping and projecting move a corner
static const float DEPTH_SLACK = 2e-6F; // as a share of the depth

// One item on its way through its mesh's tree.
typedef struct {
    ff_visible *visible;
    const ff_raster_camera *camera;
    ff_area area;
    const ff_seen *seen;
    const ff_cluster_tree *tree;
    float margin; // pixels
    float slack;  // metres
    bool cones;
    float eye[3]; // in the mesh; the direction of sight if the camera is orthographic
} search;

typedef struct {
    floats low[2], high[2]; // x and y in the picture
    floats nearest;
    ints shown;
} projected_boxes;

// Narrows the bounds of x / z and y / z to those of the corners, where a box is past the near
// plane.
FF_INLINE void fit_corners(const search *self, const ff_boxes *boxes, vectors centre, ints past,
                           projected_boxes *out) {
    vectors axes[3];
    FF_UNROLL for (int axis = 0; axis < 3; axis++) {
        FF_UNROLL for (int row = 0; row < 3; row++) {
            axes[axis].at[row] = boxes->half.at[axis] * self->seen->to_camera[row][axis];
        }
    }
    floats low[2] = {all(FLT_MAX), all(FLT_MAX)};
    floats high[2] = {all(-FLT_MAX), all(-FLT_MAX)};
    FF_UNROLL for (int corner = 0; corner < 8; corner++) {
        vectors point = centre;
        FF_UNROLL for (int axis = 0; axis < 3; axis++) {
            point = corner >> axis & 1 ? sum(point, axes[axis]) : difference(point, axes[axis]);
        }
        floats inverse = 1 / point.at[2];
        FF_UNROLL for (int axis = 0; axis < 2; axis++) {
            low[axis] = least(point.at[axis] * inverse, low[axis]);
            high[axis] = most(point.at[axis] * inverse, high[axis]);
        }
    }
    floats slack = self->slack * out->nearest / self->camera->near;
    FF_UNROLL for (int axis = 0; axis < 2; axis++) {
        out->low[axis] =
            choose(past, low[axis] - slack * (1 + magnitude(low[axis])), out->low[axis]);
        out->high[axis] =
            choose(past, high[axis] + slack * (1 + magnitude(high[axis])), out->high[axis]);
    }
}

FF_INLINE projected_boxes project_boxes(const search *self, const ff_boxes *boxes) {
    const ff_raster_camera *camera = self->camera;
    vectors centre = moved(self->seen->to_camera, boxes->centre);
    vectors half;
    FF_UNROLL for (int row = 0; row < 3; row++) {
        const float *m = self->seen->to_camera[row];
        half.at[row] = apply_row((float[4]){fabsf(m[0]), fabsf(m[1]), fabsf(m[2])}, boxes->half,
                                 all(self->slack));
    }
    vectors low = difference(centre, half);
    vectors high = sum(centre, half);
    projected_boxes out = {{low.at[0], low.at[1]},
                           {high.at[0], high.at[1]},
                           -low.at[2],
                           (high.at[2] >= camera->near) & (low.at[2] <= camera->far)};
    if (!camera->orthographic) {
        floats nearest = 1 / most(low.at[2], all(camera->near));
        floats farthest = 1 / high.at[2];
        FF_UNROLL for (int axis = 0; axis < 2; axis++) {
            out.low[axis] *= choose(low.at[axis] < 0, nearest, farthest);
            out.high[axis] *= choose(high.at[axis] > 0, nearest, farthest);
        }
        out.nearest = nearest * camera->near;
        fit_corners(self, boxes, centre, low.at[2] > most(all(camera->near), all(8 * self->slack)),
                    &out);
    }
    out.nearest += magnitude(out.nearest) * DEPTH_SLACK;
    const float focal[2] = {camera->fx, camera->fy};
    const float middle[2] = {camera->cx, camera->cy};
    const float starts[2] = {(float)self->area.left, (float)self->area.top};
    const float ends[2] = {(float)self->area.right, (float)self->area.bottom};
    FF_UNROLL for (int axis = 0; axis < 2; axis++) {
        float margin = self->margin + fabsf(middle[axis]) * 1e-6F;
        out.low[axis] =
            most(-floored(margin - middle[axis] - out.low[axis] * focal[axis]), all(starts[axis]));
        out.high[axis] = least(floored(out.high[axis] * focal[axis] + (middle[axis] + margin)) + 1,
                               all(ends[axis]));
        out.shown &= out.low[axis] < out.high[axis];
    }
    return out;
}

FF_INLINE ints face_away(const search *self, const ff_cones *cones) {
    vectors ray = {{all(self->eye[0]), all(self->eye[1]), all(self->eye[2])}};
    if (!self->camera->orthographic) {
        ray = difference(cones->apex, ray);
    }
    // Rounding must not decide it where the eye is close to the apex.
    floats rounding = 4 * FLT_EPSILON * length(cones->apex) * (float)!self->camera->orthographic;
    floats distance = length(ray);
    return (dot(ray, cones->axis) > (cones->cutoff + CONE_SLACK) * distance + rounding) &
           (distance > 1e-15F);
}

static bool add_pieces(const search *self, uint32_t first, unsigned shown,
                       const projected_boxes *boxes) {
    ff_visible *visible = self->visible;
    const ff_mesh *mesh = self->seen->batch->key.mesh;
    if (visible->pieces.count > MOST_PIECES - FF_LANES ||
        !ff_array_reserve(&visible->pieces, visible->pieces.count + FF_LANES)) {
        return false;
    }
    for (; shown; shown &= shown - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(shown);
        visible->pieces.items[visible->pieces.count++] =
            (ff_piece_of_item){(uint32_t)visible->seen.count,
                               ff_cluster_start(mesh, first + lane),
                               first + lane,
                               boxes->nearest[lane],
                               (int16_t)boxes->low[0][lane],
                               (int16_t)boxes->low[1][lane],
                               (int16_t)boxes->high[0][lane],
                               (int16_t)boxes->high[1][lane]};
        visible->triangles +=
            mesh->topology == FF_TRIANGLES ? ff_cluster_size(mesh, first + lane) : 0;
    }
    return true;
}

// Goes through one vector of a level.
static bool descend(const search *self, uint32_t level, uint32_t vector) {
    uint32_t first = vector * FF_LANES;
    projected_boxes boxes = project_boxes(self, &self->tree->levels[level][vector]);
    boxes.shown &= lane_numbers() < (int32_t)(self->tree->counts[level] - first);
    if (level == 0) {
        if (self->cones && bits_of(boxes.shown)) {
            boxes.shown &= ~face_away(self, &self->tree->cones[vector]);
        }
        return add_pieces(self, first, bits_of(boxes.shown), &boxes);
    }
    for (unsigned shown = bits_of(boxes.shown); shown; shown &= shown - 1) {
        if (!descend(self, level - 1, first + (uint32_t)__builtin_ctz(shown))) {
            return false;
        }
    }
    return true;
}

static ff_area area_of(const ff_cull_query *query) {
    return query->area.right
               ? query->area
               : (ff_area){0, 0, (int32_t)query->frustum->width, (int32_t)query->frustum->height};
}

static bool add_item(ff_visible *visible, const ff_cull_query *query,
                     const ff_raster_camera *camera, uint32_t index) {
    const ff_prepared *prepared = visible->prepared;
    uint32_t batch_index = prepared->batches.places.items[index].batch;
    const ff_batch *batch = &prepared->batches.batches.items[batch_index];
    const ff_visualize *visualize = query->casters ? NULL : batch->key.visualize;
    ff_affine to_camera =
        ff_affine_multiply(&visible->to_camera, &prepared->stage->items.items[index].to_world);
    ff_seen *seen = &visible->seen.items[visible->seen.count];
    *seen = (ff_seen){.batch = batch,
                      .item = index,
                      .two_sided = query->casters || (batch->features & FF_TWO_SIDED)};
    ff_affine_store(&to_camera, seen->to_camera);
    search self = {visible,
                   camera,
                   area_of(query),
                   seen,
                   query->geometry->trees.items[batch_index],
                   .margin = query->margin + SNAP_PIXELS,
                   .slack = 2 * ff_position_slack(&batch->key.mesh->bounds, &to_camera)};
    if (visualize || (batch->features & FF_POINTS_OR_LINES)) {
        self.margin += 1 + FF_MAX(batch->key.size, visualize ? visualize->width : 0) / 2;
        self.slack += visualize ? visualize->normals : 0;
    }
    ff_affine to_mesh;
    if (self.tree->cones && self.tree->counts[0] > 1 && !seen->two_sided && !visualize &&
        ff_affine_invert(&to_camera, &to_mesh)) {
        self.cones = true;
        ff_vec3_store(ff_affine_column(&to_mesh, camera->orthographic ? 2 : 3), self.eye);
    }
    size_t before = visible->pieces.count;
    bool fine = descend(&self, self.tree->level_count - 1, 0);
    if (visible->pieces.count > before) {
        visible->seen.count++;
        visible->buckets |= 1U << batch->key.bucket;
        visible->features |= batch->features;
        visible->visualized |= visualize != NULL;
    }
    return fine;
}

static bool order_pieces(ff_visible *visible) {
    enum { DEPTH_BITS = 15 };
    if (!ff_array_reserve(&visible->order, visible->pieces.count)) {
        return false;
    }
    visible->order.count = visible->pieces.count - 1;
    for (uint32_t at = 1; at < visible->pieces.count; at++) {
        uint32_t bits;
        memcpy(&bits, &visible->pieces.items[at].nearest, sizeof bits);
        bits = bits >> 31 ? bits : ~bits & INT32_MAX; // grows as the depth falls
        uint32_t later = ff_seen_of(visible, at)->batch->key.bucket != FF_BUCKET_SOLID;
        visible->order.items[at - 1] =
            (ff_keyed){later << DEPTH_BITS | bits >> (32 - DEPTH_BITS), at};
    }
    return ff_sort_keyed(&visible->order);
}

bool ff_find_visible(ff_visible *visible, const ff_cull_query *query) {
    *visible = (ff_visible){&query->geometry->prepared,
                            *query->frustum,
                            ff_rigid_inverse(&query->frustum->camera_to_world),
                            visible->seen,
                            visible->pieces,
                            visible->order,
                            .items = visible->items};
    const ff_area area = area_of(query);
    const ff_frustum part =
        ff_frustum_part(query->frustum, (ff_rect){area.left, area.top, area.right - area.left,
                                                  area.bottom - area.top});
    if (!ff_prepared_find(visible->prepared, &part, 1 + query->margin, query->casters,
                          &visible->items) ||
        !ff_array_reserve(&visible->seen, visible->items.count + 1) ||
        !ff_array_reserve(&visible->pieces, 1)) {
        return false;
    }
    visible->seen.items[0] = (ff_seen){.item = UINT32_MAX};
    visible->pieces.items[0] = (ff_piece_of_item){0};
    visible->seen.count = visible->pieces.count = 1;
    ff_raster_camera camera = ff_raster_camera_of(query->frustum, 0, 0);
    for (size_t at = 0; at < visible->items.count; at++) {
        if (!add_item(visible, query, &camera, visible->items.items[at].index)) {
            return false;
        }
    }
    return order_pieces(visible);
}

void ff_visible_free(ff_visible *visible) {
    free(visible->seen.items);
    free(visible->pieces.items);
    free(visible->order.items);
    free(visible->items.items);
}
