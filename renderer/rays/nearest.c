#include "renderer/rays/nearest.h"

#include <float.h>

typedef struct {
    const ff_ray_scene *scene;
    ff_vec3 place;
    double slack; // for Embree's floats
    ff_nearest_surface best;
    uint32_t first_instance; // of the cell that is being searched
} search;

// How far along a segment its point nearest to the origin lies.
static double nearest_share(ff_vec3 start, ff_vec3 step) {
    double length = ff_dot(step, step);
    return length > 0 ? FF_CLAMP(-ff_dot(start, step) / length, 0, 1) : 0;
}

// Of a triangle, to the origin. `weights` are those of its second and third corner.
static ff_vec3 nearest_point(const ff_vec3 corners[3], double weights[2]) {
    ff_vec3 first = ff_subtract(corners[1], corners[0]);
    ff_vec3 second = ff_subtract(corners[2], corners[0]);
    ff_vec3 normal = ff_cross(first, second);
    double area = ff_dot(normal, normal);
    weights[0] = ff_dot(ff_cross(second, corners[0]), normal) / area;
    weights[1] = ff_dot(ff_cross(corners[0], first), normal) / area;
    if (weights[0] >= 0 && weights[1] >= 0 && weights[0] + weights[1] <= 1) {
        return ff_scale(normal, ff_dot(corners[0], normal) / area);
    }
    ff_vec3 best = {{INFINITY, INFINITY, INFINITY}};
    for (int edge = 0; edge < 3; edge++) {
        ff_vec3 step = ff_subtract(corners[(edge + 1) % 3], corners[edge]);
        double share = nearest_share(corners[edge], step);
        ff_vec3 point = ff_add(corners[edge], ff_scale(step, share));
        if (ff_dot(point, point) < ff_dot(best, best)) {
            double all[3] = {0};
            all[edge] = 1 - share;
            all[(edge + 1) % 3] = share;
            weights[0] = all[1];
            weights[1] = all[2];
            best = point;
        }
    }
    return best;
}

static float radius_of(const search *self) {
    return (float)((self->best.distance * (1 + 64 * FLT_EPSILON) + self->slack) *
                   self->scene->stretch);
}

// Of equally near triangles the first in the stage wins.
static bool consider(struct RTCPointQueryFunctionArguments *offer) {
    search *self = offer->userPtr;
    ff_nearest_surface *best = &self->best;
    uint32_t item =
        self->scene->instances.first_items.items[self->first_instance + offer->context->instID[0]] +
        offer->geomID;
    ff_vec3 corners[3];
    ff_triangle_corners(&self->scene->items[item], offer->primID, corners);
    for (int at = 0; at < 3; at++) {
        corners[at] = ff_subtract(corners[at], self->place);
    }
    double weights[2];
    ff_vec3 offset = nearest_point(corners, weights);
    double distance = ff_length(offset);
    bool earlier = item < best->item || (item == best->item && offer->primID < best->point.element);
    if (!(distance < best->distance || (distance == best->distance && earlier))) {
        return false;
    }
    *best = (ff_nearest_surface){item,
                                 {offer->primID, (float)weights[0], (float)weights[1]},
                                 ff_add(self->place, offset),
                                 distance};
    offer->query->radius = radius_of(self);
    return true;
}

static bool search_cell(struct RTCPointQueryFunctionArguments *offer) {
    search *self = offer->userPtr;
    RTCScene cell =
        ff_ray_cell_scene(&self->scene->instances, offer->primID, &self->first_instance);
    return self->scene->embree.PointQuery(cell, offer->query, offer->context, consider, self);
}

ff_nearest_surface ff_find_nearest(const ff_ray_scene *scene, ff_vec3 place, double reach) {
    ff_vec3 relative = ff_subtract(place, scene->origin);
    search self = {scene, place, 8 * FLT_EPSILON * ff_length(relative),
                   .best = {FF_NO_INDEX, .distance = reach}};
    struct RTCPointQuery query = {(float)relative.x, (float)relative.y, (float)relative.z,
                                  .radius = radius_of(&self)};
    struct RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    scene->embree.PointQuery(scene->top, &query, &context,
                             scene->instances.is_divided ? search_cell : consider, &self);
    return self.best;
}
