#include "renderer/rays/instances.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { PACKET = 8 };

typedef struct {
    RTCGeometry geometry;
    RTCScene hierarchy;
    float transform[3][4];
} held_instance;

typedef struct ff_ray_cell {
    RTCScene scene; // NULL if it is empty, unless it is the only one
    FF_ARRAY(held_instance) held;
    uint32_t first, count; // of its instances, among those of all cells
    bool has_changed;
} cell;

static void empty_cell(const ff_embree *embree, cell *each) {
    if (each->scene) {
        embree->ReleaseScene(each->scene);
    }
    free(each->held.items);
    *each = (cell){0};
}

static void release_top(ff_ray_instances *all) {
    if (all->over_cells) {
        all->embree->ReleaseScene(all->over_cells);
    }
    all->over_cells = NULL;
}

void ff_ray_instances_free(ff_ray_instances *all) {
    release_top(all);
    for (size_t at = 0; at < all->cell_count; at++) {
        empty_cell(all->embree, &all->cells[at]);
    }
    free(all->cells);
    free((void *)all->occupied.items);
    free(all->first_items.items);
    *all = (ff_ray_instances){0};
}

// Gives each cell its run of instances and room for them, and leaves its count at 0.
static bool share_out(ff_ray_instances *all, const ff_instance_grid *grid,
                      ff_ray_instance_list wanted) {
    for (size_t at = 0; at < all->cell_count; at++) {
        all->cells[at].count = 0;
    }
    for (size_t at = 0; at < wanted.count; at++) {
        all->cells[ff_grid_cell_of(grid, &wanted.items[at])].count++;
    }
    all->occupied.count = 0;
    uint32_t first = 0;
    for (cell *each = all->cells; each < all->cells + all->cell_count; each++) {
        if (!each->count && all->is_divided) {
            empty_cell(all->embree, each);
            continue;
        }
        each->has_changed = !each->scene || each->count != each->held.count;
        each->scene =
            each->scene ? each->scene : ff_embree_new_scene(all->embree, RTC_SCENE_FLAG_NONE);
        const cell **listed = ff_array_push(&all->occupied);
        if (!each->scene || !listed || !ff_array_reserve(&each->held, each->count)) {
            return false;
        }
        while (each->held.count > each->count) {
            all->embree->DetachGeometry(each->scene, (unsigned)--each->held.count);
        }
        *listed = each;
        each->first = first;
        first += each->count;
        each->count = 0;
    }
    return true;
}

// Embree is told only of what differs.
static void add_to_cell(const ff_embree *embree, cell *each, const ff_ray_instance *wanted) {
    if (each->count == each->held.count) {
        RTCGeometry added = embree->NewGeometry(embree->device, RTC_GEOMETRY_TYPE_INSTANCE);
        embree->AttachGeometryByID(each->scene, added, each->count);
        embree->ReleaseGeometry(added);
        each->held.items[each->held.count++] = (held_instance){added};
    }
    held_instance *held = &each->held.items[each->count++];
    if (held->hierarchy != wanted->hierarchy ||
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is asked
        memcmp(held->transform, wanted->transform, sizeof held->transform) != 0) {
        held->hierarchy = wanted->hierarchy;
        memcpy(held->transform, wanted->transform, sizeof held->transform);
        embree->SetGeometryInstancedScene(held->geometry, held->hierarchy);
        embree->SetGeometryTransform(held->geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR,
                                     held->transform);
        embree->CommitGeometry(held->geometry);
        each->has_changed = true;
    }
}

RTCScene ff_ray_cell_scene(const ff_ray_instances *all, unsigned primitive,
                           uint32_t *first_instance) {
    *first_instance = all->occupied.items[primitive]->first;
    return all->occupied.items[primitive]->scene;
}

// A little larger, since Embree's test of these boxes is not watertight.
static void bound_cell(const struct RTCBoundsFunctionArguments *offer) {
    const ff_ray_instances *all = offer->geometryUserPtr;
    struct RTCBounds *box = offer->bounds_o;
    all->embree->GetSceneBounds(all->occupied.items[offer->primID]->scene, box);
    const ff_vec3 low = FF_VEC3(box->lower_x, box->lower_y, box->lower_z);
    const ff_vec3 high = FF_VEC3(box->upper_x, box->upper_y, box->upper_z);
    const float slack = (float)(64 * FLT_EPSILON * (ff_length(low) + ff_length(high)));
    *box = (struct RTCBounds){box->lower_x - slack, box->lower_y - slack, box->lower_z - slack, 0,
                              box->upper_x + slack, box->upper_y + slack, box->upper_z + slack, 0};
}

// Rays come alone or in eights, as they were cast.
static void cast_in_cell(const struct RTCIntersectFunctionNArguments *offer) {
    const ff_ray_instances *all = offer->geometryUserPtr;
    ff_instance_query *query = (ff_instance_query *)offer->context;
    RTCScene scene = ff_ray_cell_scene(all, offer->primID, &query->first_instance);
    struct RTCRayHit *one = (struct RTCRayHit *)offer->rayhit;
    struct RTCRayHit8 *eight = (struct RTCRayHit8 *)offer->rayhit;
    unsigned *geometries = offer->N == 1 ? &one->hit.geomID : eight->hit.geomID;
    unsigned *instances = offer->N == 1 ? one->hit.instID : eight->hit.instID[0];
    unsigned earlier[PACKET];
    for (unsigned lane = 0; lane < offer->N; lane++) {
        earlier[lane] = geometries[lane];
        geometries[lane] = RTC_INVALID_GEOMETRY_ID;
    }
    if (offer->N == 1) {
        all->embree->Intersect1(scene, FF_EMBREE_INTERSECT(&query->embree, one));
    } else {
        all->embree->Intersect8(offer->valid, scene, FF_EMBREE_INTERSECT(&query->embree, eight));
    }
    for (unsigned lane = 0; lane < offer->N; lane++) {
        if (geometries[lane] == RTC_INVALID_GEOMETRY_ID) {
            geometries[lane] = earlier[lane];
        } else {
            instances[lane] += query->first_instance;
        }
    }
}

static void test_in_cell(const struct RTCOccludedFunctionNArguments *offer) {
    const ff_ray_instances *all = offer->geometryUserPtr;
    ff_instance_query *query = (ff_instance_query *)offer->context;
    RTCScene scene = ff_ray_cell_scene(all, offer->primID, &query->first_instance);
    if (offer->N == 1) {
        all->embree->Occluded1(scene,
                               FF_EMBREE_OCCLUDED(&query->embree, (struct RTCRay *)offer->ray));
    } else {
        all->embree->Occluded8(offer->valid, scene,
                               FF_EMBREE_OCCLUDED(&query->embree, (struct RTCRay8 *)offer->ray));
    }
}

static RTCScene join_cells(ff_ray_instances *all) {
    const ff_embree *embree = all->embree;
    all->over_cells = ff_embree_new_scene(embree, RTC_SCENE_FLAG_NONE);
    RTCGeometry geometry = embree->NewGeometry(embree->device, RTC_GEOMETRY_TYPE_USER);
    embree->SetGeometryUserData(geometry, all);
    embree->SetGeometryUserPrimitiveCount(geometry, (unsigned)all->occupied.count);
    embree->SetGeometryBoundsFunction(geometry, bound_cell, NULL);
    embree->SetGeometryIntersectFunction(geometry, cast_in_cell);
    embree->SetGeometryOccludedFunction(geometry, test_in_cell);
    embree->CommitGeometry(geometry);
    embree->AttachGeometryByID(all->over_cells, geometry, 0);
    embree->ReleaseGeometry(geometry);
    embree->CommitScene(all->over_cells);
    return all->over_cells;
}

RTCScene ff_ray_instances_set(ff_ray_instances *all, const ff_embree *embree,
                              ff_ray_instance_list wanted) {
    const ff_instance_grid grid = ff_choose_instance_grid(wanted);
    if (grid.cell_count != all->cell_count) {
        ff_ray_instances_free(all);
        all->cells = calloc(grid.cell_count, sizeof(cell));
        all->cell_count = all->cells ? grid.cell_count : 0;
    }
    all->embree = embree;
    all->is_divided = grid.cell_count > 1;
    release_top(all);
    if (!all->cells || !ff_array_reserve(&all->first_items, wanted.count) ||
        !share_out(all, &grid, wanted)) {
        return NULL;
    }
    for (size_t at = 0; at < wanted.count; at++) {
        cell *each = &all->cells[ff_grid_cell_of(&grid, &wanted.items[at])];
        all->first_items.items[each->first + each->count] = wanted.items[at].first_item;
        add_to_cell(embree, each, &wanted.items[at]);
    }
    for (size_t at = 0; at < all->occupied.count; at++) {
        if (all->occupied.items[at]->has_changed) {
            embree->CommitScene(all->occupied.items[at]->scene);
        }
    }
    return all->is_divided ? join_cells(all) : all->cells->scene;
}
