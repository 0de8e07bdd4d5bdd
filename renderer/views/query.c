#include "renderer/views/query.h"

#include <stdlib.h>

#include "renderer/rays/nearest.h"
#include "renderer/rays/splats.h"
#include "renderer/views/ray_layers.h"

enum { RUN = 256 }; // rays or points in one task

typedef struct {
    const ff_take *take;
    const ff_ray_scene *scene;
    ff_box bounds; // of the stage, and a little more
} answerer;

static ff_vec3 vector_at(ff_doubles list, size_t index) {
    const double *numbers = &list.items[list.count > 3 ? 3 * index : 0];
    return FF_VEC3(numbers[0], numbers[1], numbers[2]);
}

// A splat has no front, so it faces the one who asks.
static ff_vec3 normal_of(const answerer *self, size_t index, const ff_nearest_surface *found) {
    const ff_item *item = &self->scene->items[found->item];
    const ff_vec3 origin = vector_at(self->take->view->query.origins, index);
    return item->mesh->splats
               ? ff_splat_normal(item, found->point.element, ff_subtract(found->position, origin))
               : ff_face_normal(item, found->point.element);
}

static void write_answer(const answerer *self, size_t index, const ff_nearest_surface *found) {
    const ff_take *take = self->take;
    void *const *planes = take->frame->planes;
    bool hit = found->item != FF_NO_INDEX;
    ff_write_surface(&take->framebuffer, index, self->scene, found->item, found->point);
    if (planes[FF_OUTPUT_DISTANCE]) {
        ((float *)planes[FF_OUTPUT_DISTANCE])[index] = hit ? (float)found->distance : INFINITY;
    }
    if (planes[FF_OUTPUT_NORMAL]) {
        ff_vec3_store(hit ? normal_of(self, index, found) : FF_VEC3(0, 0, 0),
                      (float *)planes[FF_OUTPUT_NORMAL] + 3 * index);
    }
    if (planes[FF_OUTPUT_POSITION]) {
        ff_vec3 point = found->position;
        if (take->view->camera_frame & FF_BIT(FF_OUTPUT_POSITION)) {
            point = ff_subtract(point, vector_at(take->view->query.origins, index));
        }
        float *position = (float *)planes[FF_OUTPUT_POSITION] + 3 * index;
        ff_vec3_store(hit ? point : FF_VEC3(0, 0, 0), position);
        position[0] = hit && !ff_position_is_hit(position) ? -0.0F : position[0];
    }
}

// How far a ray goes before it can be within the box.
static double distance_to_enter(const ff_box *box, ff_vec3 origin, ff_vec3 direction) {
    double enters = 0;
    for (int axis = 0; axis < 3; axis++) {
        double gap =
            FF_CLAMP(origin.at[axis], box->min.at[axis], box->max.at[axis]) - origin.at[axis];
        if (gap != 0) {
            enters =
                gap * direction.at[axis] > 0 ? fmax(enters, gap / direction.at[axis]) : INFINITY;
        }
    }
    return enters;
}

// A ray starts where it reaches the stage, so that one from afar is as precise as any.
static void cast_run(const answerer *self, size_t first, size_t count) {
    const ff_view *view = self->take->view;
    const ff_query *query = &view->query;
    ff_ray_span rays[RUN] = {0};
    ff_ray_hit hits[RUN];
    ff_vec3 directions[RUN];
    double starts[RUN];
    for (size_t at = 0; at < count; at++) {
        ff_vec3 origin = vector_at(query->origins, first + at);
        directions[at] = ff_normalize(vector_at(query->directions, first + at));
        starts[at] = fmax(query->near, distance_to_enter(&self->bounds, origin, directions[at]));
        rays[at] = (ff_ray_span){.far = -1};
        if (isfinite(starts[at])) {
            origin = ff_subtract(origin, self->scene->origin);
            ff_vec3_store(ff_add(origin, ff_scale(directions[at], starts[at])), rays[at].origin);
            ff_vec3_store(directions[at], rays[at].direction);
            rays[at].far = (float)(query->far - starts[at]);
        }
    }
    ff_ray_rule rule = {.least_alpha = view->effects.solid_alpha, .back_faces = true};
    ff_rays_cast(self->scene, &rule, rays, count, hits);
    ff_cast_at_splats(self->scene, rule.least_alpha, rays, count, hits);
    for (size_t at = 0; at < count; at++) {
        ff_nearest_surface found = {hits[at].item, hits[at].point};
        if (found.item != FF_NO_INDEX) {
            ff_vec3 origin = vector_at(query->origins, first + at);
            double exact = ff_refine_hit(&self->scene->items[found.item], found.point.element,
                                         origin, directions[at], starts[at] + hits[at].t);
            found.distance = FF_CLAMP(exact, query->near, query->far);
            found.position = ff_add(origin, ff_scale(directions[at], found.distance));
        }
        write_answer(self, first + at, &found);
    }
}

static void answer_run(void *context, size_t run, uint32_t thread) {
    (void)thread;
    const answerer *self = context;
    const ff_view *view = self->take->view;
    size_t first = run * RUN;
    size_t count = FF_MIN(view->camera.width - first, RUN);
    if (view->query.directions.items) {
        cast_run(self, first, count);
        return;
    }
    for (size_t at = first; at < first + count; at++) {
        const ff_vec3 place = vector_at(view->query.origins, at);
        ff_nearest_surface found = ff_find_nearest(self->scene, place, view->query.far);
        const ff_nearest_splat splat =
            ff_find_nearest_splat(self->scene, place, found.distance, view->effects.solid_alpha);
        if (splat.item != FF_NO_INDEX) {
            found =
                (ff_nearest_surface){splat.item, {splat.element}, splat.position, splat.distance};
        }
        write_answer(self, at, &found);
    }
}

// A query has no camera for nodes to follow, so their items lose their meshes. All keep their
// index.
static bool leave_followers_out(const ff_take *take, ff_stage *stage) {
    static const ff_mesh nothing = {FF_POINTS};
    const ff_graph_nodes *following = &ff_live_scene_layout(take->scene)->following;
    if (following->count == 0) {
        return true;
    }
    ff_item *items =
        ff_arena_copy(&take->frame->arena, stage->items.items, stage->items.count * sizeof *items);
    for (size_t index = 0; items && index < following->count; index++) {
        const ff_graph_node *node = following->items[index];
        for (size_t at = 0; at < ff_node_copies(node) * node->figure->pieces.count; at++) {
            items[node->slot.first_item + at].mesh = &nothing;
        }
    }
    *stage = ff_stage_with(stage, items, stage->items.count);
    return items != NULL;
}

static int compare_numbers(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

// The median of some of them, which a few that lie far off do not move.
static ff_vec3 centre_of(ff_doubles points) {
    enum { SAMPLES = 31 };
    ff_vec3 centre;
    for (int axis = 0; axis < 3; axis++) {
        double values[SAMPLES];
        for (size_t at = 0; at < SAMPLES; at++) {
            values[at] = vector_at(points, points.count / 3 * at / SAMPLES).at[axis];
        }
        qsort(values, SAMPLES, sizeof *values, compare_numbers);
        centre.at[axis] = values[SAMPLES / 2];
    }
    return centre;
}

bool ff_answer_query(ff_take *take, ff_error *error) {
    const double margin = 1e-3; // of the stage's size
    ff_viewer viewer = ff_sight_viewer(take->sights);
    const ff_stage *whole = ff_live_scene_stage(take->scene, &viewer, error);
    if (!whole) {
        return false;
    }
    ff_stage stage = *whole;
    if (!(leave_followers_out(take, &stage) || ff_fail_memory(error)) ||
        !ff_ray_scene_update(&take->workspace->rays, &stage, centre_of(take->view->query.origins),
                             error)) {
        return false;
    }
    answerer self = {take, &take->workspace->rays};
    if (!ff_box_is_empty(&stage.bounds)) {
        double slack = margin * ff_length(ff_subtract(stage.bounds.max, stage.bounds.min));
        self.bounds = (ff_box){ff_subtract(stage.bounds.min, FF_VEC3(slack, slack, slack)),
                               ff_add(stage.bounds.max, FF_VEC3(slack, slack, slack))};
        ff_box_add_box(&self.bounds, &self.scene->clouds.bounds);
    }
    ff_workspace_run(take->workspace, (take->view->camera.width + RUN - 1) / RUN, answer_run,
                     &self);
    take->seen = true; // finding nothing is an answer like any other
    return true;
}
