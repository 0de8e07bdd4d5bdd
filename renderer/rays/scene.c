#include "renderer/rays/scene.h"

#include <stdlib.h>

#include "renderer/prepare/materials.h"
#include "renderer/rays/merged.h"

static const double WIDEST_GRID = 64; // metres; floats resolve 2 µm within half of it
static const double FLAT = 1e-7;      // the thickness of a flattened item, as a share of its size
// Embree inverts transforms in floats, and may assert that a ray is within 1.8e18 in any space.
static const double LEAST_SCALE = 1e-10, MOST_SCALE = 1e12, FARTHEST = 1e17;

// On a grid, so that it stays while a camera moves about.
static ff_vec3 choose_origin(const ff_box *bounds, ff_vec3 focus) {
    if (ff_box_is_empty(bounds)) {
        return focus;
    }
    int exponent;
    frexp(ff_length(ff_subtract(bounds->max, bounds->min)), &exponent);
    double grid = fmin(ldexp(2, exponent), WIDEST_GRID);
    ff_vec3 origin;
    for (int axis = 0; axis < 3; axis++) {
        double within = FF_CLAMP(focus.at[axis], bounds->min.at[axis], bounds->max.at[axis]);
        origin.at[axis] = grid * round(within / grid);
    }
    return origin;
}

static uint8_t traits_of(const ff_item *item) {
    const ff_surface *surface = &item->material->surface;
    ff_alpha_mode mode = ff_item_alpha_mode(item);
    return (ff_surface_is_two_sided(surface) ? FF_RAY_ITEM_TWO_SIDED : 0) |
           (mode == FF_ALPHA_MASK ? FF_RAY_ITEM_CUT : 0) |
           (mode == FF_ALPHA_BLEND ? FF_RAY_ITEM_BLENDED : 0) |
           (surface->model == FF_MODEL_PBR && surface->transmission > 0 ? FF_RAY_ITEM_GLASS : 0) |
           (item->object->cast_shadows ? 0 : FF_RAY_ITEM_CASTS_NO_SHADOW);
}

static bool has_triangles(const ff_item *item) {
    return item->mesh->topology == FF_TRIANGLES && item->mesh->index_count > 0;
}

// A mesh that may be deformed anew for each view stays alone.
static bool is_rigid(const ff_mesh *mesh) {
    return mesh->influences == 0 && mesh->targets.count == 0;
}

static bool shares_hierarchy(const ff_item *first, const ff_item *item) {
    return item->object == first->object && has_triangles(item) && is_rigid(first->mesh) &&
           is_rigid(item->mesh) && ff_affine_equals(&item->to_world, &first->to_world);
}

// A transform that flattens its mesh is given a little thickness, so that it has an inverse.
static void thicken(ff_affine *transform) {
    ff_vec3 axes[3];
    double volume = 1; // that the axes would span at right angles
    for (int axis = 0; axis < 3; axis++) {
        axes[axis] = ff_affine_column(transform, axis);
        volume *= ff_length(axes[axis]);
    }
    ff_vec3 widest = {{0, 0, 0}};
    int thin = 0;
    for (int axis = 0; axis < 3; axis++) {
        ff_vec3 across = ff_cross(axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
        if (ff_dot(across, across) > ff_dot(widest, widest)) {
            widest = across;
            thin = axis;
        }
    }
    double area = ff_length(widest);
    double determinant = ff_affine_determinant(transform);
    bool is_flat = fabs(determinant) <= FF_MAX(FLAT * volume, 2 * LEAST_SCALE * area);
    for (int row = 0; is_flat && area > 0 && row < 3; row++) {
        double thickness = 4 * FF_MAX(FLAT * sqrt(area), LEAST_SCALE);
        transform->rows[row][thin] +=
            (determinant < 0 ? -thickness : thickness) * widest.at[row] / area;
    }
}

// In a search for the nearest point, Embree takes an instance to be scaled evenly if its inverse
// is within 1e-5 of that, however small. Returns how much too short the radius then may be.
static double hidden_stretch(const ff_affine *inverse) {
    const double tolerance = 2e-5;
    ff_vec3 first = ff_affine_column(inverse, 0);
    double unevenness = 0;
    for (int axis = 0; axis < 3; axis++) {
        ff_vec3 column = ff_affine_column(inverse, axis);
        double skew = ff_dot(column, ff_affine_column(inverse, (axis + 1) % 3));
        unevenness = FF_MAX(unevenness, fabs(skew));
        unevenness = FF_MAX(unevenness, fabs(ff_dot(column, column) - ff_dot(first, first)));
    }
    return unevenness < tolerance ? sqrt(1 + 3 * unevenness / ff_dot(first, first)) : 1;
}

static double largest_entry(const ff_affine *transform) {
    double largest = 0;
    for (int row = 0; row < 3; row++) {
        const double *entries = transform->rows[row];
        double in_row = FF_MAX(fabs(entries[0]), FF_MAX(fabs(entries[1]), fabs(entries[2])));
        largest = FF_MAX(largest, in_row);
    }
    return largest;
}

// False if the item has no area, or is too small, large or far for Embree.
static bool place(ff_ray_scene *scene, const ff_item *item, float rows[3][4]) {
    ff_affine transform = item->to_world;
    double farthest = 0;
    for (int axis = 0; axis < 3; axis++) {
        transform.rows[axis][3] -= scene->origin.at[axis];
        farthest = FF_MAX(farthest, fabs(transform.rows[axis][3]));
        farthest = FF_MAX(farthest, item->bounds.max.at[axis] - scene->origin.at[axis]);
        farthest = FF_MAX(farthest, scene->origin.at[axis] - item->bounds.min.at[axis]);
    }
    thicken(&transform);
    ff_affine inverse;
    if (!(largest_entry(&transform) < MOST_SCALE) || !ff_affine_invert(&transform, &inverse)) {
        return false;
    }
    double shrinks = largest_entry(&inverse);
    double reach = FARTHEST / FF_MAX(shrinks, 1);
    if (!(shrinks < 1 / LEAST_SCALE && farthest < reach)) {
        return false;
    }
    scene->reach = FF_MIN(scene->reach, (float)reach);
    scene->stretch = fmax(scene->stretch, hidden_stretch(&inverse));
    ff_affine_store(&transform, rows);
    return true;
}

static void release_top(ff_ray_scene *scene) {
    if (scene->merged && scene->top) {
        scene->embree.ReleaseScene(scene->top);
    }
    ff_ray_instances_free(&scene->instances);
    scene->top = NULL;
    scene->merged = false;
}

// Of the items from `first` on, those that share its hierarchy.
static bool list_meshes(ff_ray_scene *scene, const ff_stage *stage, size_t first) {
    const ff_item *items = stage->items.items;
    size_t end = first + 1;
    while (end < stage->items.count && shares_hierarchy(&items[first], &items[end])) {
        end++;
    }
    if (!ff_array_reserve(&scene->meshes, end - first)) {
        return false;
    }
    for (scene->meshes.count = 0; first < end; first++) {
        scene->meshes.items[scene->meshes.count++] = items[first].mesh;
        scene->traits.items[first] = traits_of(&items[first]);
        scene->all_traits |= scene->traits.items[first];
    }
    return true;
}

static bool set_instances(ff_ray_scene *scene, const ff_stage *stage, ff_error *error) {
    scene->wanted.count = 0;
    scene->all_traits = 0;
    for (size_t at = 0; at < stage->items.count;) {
        const ff_item *item = &stage->items.items[at];
        ff_ray_instance instance = {.first_item = (uint32_t)at};
        if (!has_triangles(item) || !place(scene, item, instance.transform)) {
            at++;
            continue;
        }
        if (!list_meshes(scene, stage, at) ||
            !ff_array_reserve(&scene->wanted, scene->wanted.count + 1)) {
            return ff_fail_memory(error);
        }
        instance.hierarchy = ff_hierarchies_obtain(&scene->hierarchies, &scene->embree,
                                                   scene->meshes.items, scene->meshes.count, error);
        if (!instance.hierarchy) {
            return false;
        }
        ff_vec3_store(ff_subtract(ff_box_centre(&item->bounds), scene->origin), instance.centre);
        scene->wanted.items[scene->wanted.count++] = instance;
        at += scene->meshes.count;
    }
    scene->top =
        ff_ray_instances_set(&scene->instances, &scene->embree,
                             (ff_ray_instance_list){scene->wanted.items, scene->wanted.count});
    return ff_embree_check(&scene->embree, error) && (scene->top || ff_fail_memory(error));
}

static bool merge_items(ff_ray_scene *scene, const ff_stage *stage, ff_error *error) {
    scene->merged = true;
    scene->top = ff_embree_new_scene(&scene->embree, RTC_SCENE_FLAG_NONE);
    scene->all_traits = 0;
    for (size_t at = 0; at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        float transform[3][4];
        if (has_triangles(item) && place(scene, item, transform)) {
            scene->traits.items[at] =
                traits_of(item) |
                (ff_affine_determinant(&item->to_world) < 0 ? FF_RAY_ITEM_TURNED : 0);
            scene->all_traits |= scene->traits.items[at];
            ff_merge_mesh(&scene->embree, scene->top, (unsigned)at, item->mesh, transform);
        }
    }
    scene->embree.CommitScene(scene->top);
    return ff_embree_check(&scene->embree, error);
}

bool ff_ray_scene_update(ff_ray_scene *scene, const ff_stage *stage, ff_vec3 focus,
                         ff_error *error) {
    ff_vec3 origin = choose_origin(&stage->bounds, focus);
    scene->items = stage->items.items;
    if (scene->top && scene->revision == stage->revision &&
        ff_length(ff_subtract(origin, scene->origin)) == 0) {
        return true;
    }
    if (!ff_embree_open(&scene->embree, error)) {
        return false;
    }
    scene->origin = origin;
    scene->reach = (float)FARTHEST;
    scene->stretch = 1;
    scene->revision = stage->revision;
    const bool merges = scene->for_many_rays && ff_stage_can_be_merged(stage);
    if (merges || scene->merged) {
        release_top(scene);
    }
    bool has_room = ff_ray_clouds_gather(&scene->clouds, stage) &&
                    ff_array_reserve(&scene->traits, stage->items.count);
    bool updated = has_room ? (merges ? merge_items : set_instances)(scene, stage, error)
                            : ff_fail_memory(error);
    if (!updated) {
        release_top(scene);
    }
    ff_hierarchies_trim(&scene->hierarchies, &scene->embree);
    return updated;
}

void ff_ray_scene_forget(ff_ray_scene *scene, const void *mesh_or_texture) {
    if (ff_hierarchies_forget(&scene->hierarchies, &scene->embree, mesh_or_texture) ||
        scene->merged) {
        release_top(scene);
    }
}

void ff_ray_scene_free(ff_ray_scene *scene) {
    release_top(scene);
    ff_hierarchies_free(&scene->hierarchies, &scene->embree);
    ff_embree_close(&scene->embree);
    free(scene->clouds.list.items);
    free(scene->wanted.items);
    free(scene->traits.items);
    free((void *)scene->meshes.items);
    *scene = (ff_ray_scene){0};
}
