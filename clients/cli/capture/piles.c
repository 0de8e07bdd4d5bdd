#include "clients/cli/capture/piles.h"

#include <stdlib.h>

#include "clients/cli/capture/physics/drop.h"
#include "clients/cli/capture/script/labels.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/meshes.h"
#include "protocol/base/parallel.h"

// How far around the area the scene counts, in the largest model's diagonals.
static const double ground_reach = 4;
static const double farthest = 1e15;

// The first piles are kept, since the last steps of a capture draw some frames again.
enum { KEPT_PILES = 64 };

// The physics has its own origin and unit, so that it works alike at any place and size.
struct ff_piles {
    ff_remote *remote;
    const ff_plan *plan;
    ff_vec3 origin;
    double unit;    // metres
    double largest; // of the models' diagonals, in metres
    ff_fixed_shape *ground;
    ff_drop_site site;
    ff_trees kept_trees;
    ff_map kept;       // a pile's nodes, by its number
    ff_solid solids[]; // one a model, built when a pile first has it
};

static ff_vec3 to_physics(const ff_piles *piles, ff_vec3 point) {
    return ff_scale(ff_subtract(point, piles->origin), 1 / piles->unit);
}

static bool collect_corners(void *corners, const ff_received_frame *frame, ff_error *error) {
    bool ok = true;
    FF_JSON_EACH(object, ff_json_member(frame->header, "objects")) {
        ff_object_mesh mesh = {0};
        ok = ok && ff_read_object_mesh(object, &mesh, error);
        for (size_t at = 0; ok && at < 3 * mesh.triangle_count; at++) {
            ok = ff_points_add(corners, mesh.positions[mesh.indices[at]]) || ff_fail_memory(error);
        }
        ff_object_mesh_free(&mesh);
    }
    return ok;
}

// Three corners a triangle, in metres. `choice` is the annotations' `meshes`.
static bool fetch_corners(const ff_piles *piles, ff_trees *trees, const cJSON *scene,
                          const cJSON *choice, ff_points *corners, ff_error *error) {
    const cJSON *request =
        ff_tree_merge(trees, NULL, ff_mesh_request(trees, choice),
                      ff_tree_literal(trees, "{\"camera\":{\"width\":1,\"height\":1}}"));
    request = ff_tree_replace(trees, request, "scene", scene);
    return ff_trees_check(trees, error) &&
           ff_render_frames(piles->remote, request, collect_corners, corners, error);
}

static ff_box area_of(const ff_plan *plan, int up, double reach) {
    const double(*area)[2] = plan->script.clutter->area;
    ff_box box;
    for (int axis = 0, level = 0; axis < 3; level += axis++ != up) {
        box.min.at[axis] = axis == up ? -farthest : area[0][level] - reach;
        box.max.at[axis] = axis == up ? farthest : area[1][level] + reach;
    }
    return box;
}

static bool add_level_plane(ff_points *corners, ff_box around, int up) {
    static const int order[] = {0, 1, 7, 0, 7, 6};
    around.min.at[up] = around.max.at[up] = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < FF_COUNT(order); i++) {
        ok = ff_points_add(corners, ff_box_corner(&around, order[i]));
    }
    return ok;
}

static bool has_any_content(const cJSON *scene) {
    FF_JSON_EACH(node, ff_json_member(scene, "nodes")) {
        if (ff_has_content(node)) {
            return true;
        }
    }
    return false;
}

static bool find_ground(const ff_piles *piles, ff_points *corners, ff_error *error) {
    const ff_plan *plan = piles->plan;
    ff_box around = area_of(plan, piles->site.up, ground_reach * piles->largest);
    if (!has_any_content(plan->scene)) {
        return add_level_plane(corners, around, piles->site.up) || ff_fail_memory(error);
    }
    ff_trees trees = {0};
    cJSON *box = ff_tree_container(&trees, true);
    ff_tree_add(&trees, box, NULL, ff_tree_numbers(&trees, around.min.at, 3));
    ff_tree_add(&trees, box, NULL, ff_tree_numbers(&trees, around.max.at, 3));
    bool ok = fetch_corners(piles, &trees, plan->scene, ff_tree_wrap(&trees, "/box", box), corners,
                            error);
    ff_trees_free(&trees);
    return ok;
}

static bool lay_ground(ff_piles *piles, ff_points *corners) {
    ff_drop_site *site = &piles->site;
    ff_maybe_double height = piles->plan->script.clutter->height;
    ff_box area = area_of(piles->plan, site->up, 0);
    piles->origin = ff_box_centre(&area);
    ff_box bounds = FF_EMPTY_BOX;
    for (size_t at = 0; at < corners->count; at++) {
        ff_box_add_point(&bounds, corners->items[at]);
        corners->items[at] = to_physics(piles, corners->items[at]);
    }
    area.min.at[site->up] = bounds.min.at[site->up] - piles->largest;
    area.max.at[site->up] = height.given ? height.value : bounds.max.at[site->up] + piles->unit;
    site->area = (ff_box){to_physics(piles, area.min), to_physics(piles, area.max)};
    site->is_open = !height.given;
    site->ground = piles->ground = ff_fixed_shape_create(ff_points_list(corners));
    return area.min.at[site->up] < area.max.at[site->up] && ff_survey_site(site);
}

ff_piles *ff_piles_create(ff_remote *remote, const ff_plan *plan, ff_error *error) {
    ff_piles *piles = calloc(1, sizeof *piles + plan->clutter.count * sizeof(ff_solid));
    if (!piles) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    *piles = (ff_piles){remote, plan, .unit = 1, .site.up = ff_is_z_up(plan->scene) ? 2 : 1};
    for (size_t i = 0; i < plan->clutter.count; i++) {
        double diagonal = ff_length(plan->clutter.items[i].size);
        piles->largest = fmax(piles->largest, diagonal);
        piles->unit *= pow(diagonal / sqrt(3), 1 / (double)plan->clutter.count);
    }
    ff_points corners = {0};
    bool ok = find_ground(piles, &corners, error) &&
              ((corners.count && piles->unit > 0 && lay_ground(piles, &corners)) ||
               ff_fail(error, FF_ERR_INVALID_VALUE,
                       "nothing in the scene lies under the area for objects to land on") ||
               ff_fail_within(error, "area") || ff_fail_within(error, "clutter"));
    free(corners.items);
    if (!ok) {
        ff_piles_destroy(&piles);
    }
    return piles;
}

void ff_piles_destroy(ff_piles **piles) {
    if (!*piles) {
        return;
    }
    for (size_t i = 0; i < (*piles)->plan->clutter.count; i++) {
        ff_solid_free(&(*piles)->solids[i]);
    }
    ff_fixed_shape_destroy(&(*piles)->ground);
    ff_map_free(&(*piles)->kept);
    ff_trees_free(&(*piles)->kept_trees);
    free(*piles);
    *piles = NULL;
}

const cJSON *ff_piles_subject(const ff_piles *piles, ff_trees *trees) {
    int up = piles->site.up;
    ff_box box = area_of(piles->plan, up, 0);
    box.min.at[up] = piles->site.floor * piles->unit;
    box.max.at[up] = box.min.at[up] + piles->largest;
    cJSON *subject = ff_tree_container(trees, false);
    ff_tree_add(trees, subject, "center", ff_tree_numbers(trees, ff_box_centre(&box).at, 3));
    ff_tree_add_number(trees, subject, "radius", ff_length(ff_subtract(box.max, box.min)) / 2);
    return subject;
}

static bool build_solid(ff_piles *piles, size_t index, ff_error *error) {
    const ff_clutter_model *model = &piles->plan->clutter.items[index];
    ff_trees trees = {0};
    ff_points corners = {0};
    bool ok = fetch_corners(piles, &trees, ff_scene_of_one(&trees, piles->plan, model),
                            ff_tree_bool(&trees, true), &corners, error);
    for (size_t at = 0; at < corners.count; at++) {
        corners.items[at] = ff_scale(corners.items[at], 1 / piles->unit);
    }
    ok = (ok && ff_solid_build(&piles->solids[index], ff_points_list(&corners), error)) ||
         ff_fail_about(error, model->model.path);
    free(corners.items);
    ff_trees_free(&trees);
    return ok;
}

typedef struct {
    const ff_drop_site *site;
    size_t number;
    ff_chance chance;
    ff_dropped *objects;
    size_t count;
} pile;

static bool choose_objects(ff_piles *piles, ff_arena *arena, size_t number, pile *chosen,
                           ff_error *error) {
    const ff_plan *plan = piles->plan;
    ff_chance chance =
        ff_chance_numbered(ff_chance_named((ff_chance){plan->script.seed}, "clutter"), number);
    size_t count = (size_t)ff_draw_whole(&chance, plan->script.clutter->count);
    *chosen = (pile){&piles->site, number, ff_chance_named(chance, "drop"),
                     FF_NEW(arena, ff_dropped, count), count};
    bool ok = chosen->objects || ff_fail_memory(error);
    for (size_t at = 0; ok && at < count; at++) {
        size_t model =
            (size_t)ff_draw_whole(&chance, (ff_span){0, (double)plan->clutter.count - 1});
        chosen->objects[at].solid = &piles->solids[model];
        ok = piles->solids[model].shape || build_solid(piles, model, error);
    }
    return ok;
}

static void drop_pile(void *context, size_t index) {
    const pile *chosen = (const pile *)context + index;
    if (!ff_interrupt()) {
        ff_drop(chosen->site, chosen->chance, chosen->objects, chosen->count);
    }
}

static const cJSON *make_nodes(const ff_piles *piles, ff_trees *trees, const pile *dropped,
                               ff_error *error) {
    cJSON *nodes = ff_tree_container(trees, false);
    size_t resting = 0;
    for (const ff_dropped *at = dropped->objects; at < dropped->objects + dropped->count; at++) {
        if (!at->rests) {
            continue;
        }
        ff_vec3 position = ff_add(piles->origin, ff_scale(at->pose.position, piles->unit));
        const cJSON *node = piles->plan->clutter.items[at->solid - piles->solids].node;
        node = ff_tree_replace(trees, node, "position", ff_tree_numbers(trees, position.at, 3));
        node =
            ff_tree_replace(trees, node, "rotation", ff_tree_numbers(trees, at->pose.rotation, 4));
        ff_tree_add(trees, nodes, ff_clutter_node_name(trees, resting++), node);
    }
    bool ok = ((double)resting >= piles->plan->script.clutter->count.low ||
               ff_fail(error, FF_ERR_INVALID_VALUE,
                       "only %zu of pile %zu's %zu objects come to rest on the scene; give them "
                       "more room, or lower \"count\"",
                       resting, dropped->number, dropped->count) ||
               ff_fail_within(error, "area") || ff_fail_within(error, "clutter")) &&
              ff_trees_check(trees, error);
    return ok ? nodes : NULL;
}

bool ff_piles_arrange(ff_piles *piles, ff_trees *trees, ff_frame_setup *setups, size_t count,
                      ff_error *error) {
    const ff_script *script = &piles->plan->script;
    pile *chosen = FF_NEW(&trees->arena, pile, count);
    size_t pile_count = 0;
    bool ok = chosen || ff_fail_memory(error);
    for (size_t at = 0; ok && at < count; at++) {
        size_t number = ff_arrangement_of(script, setups[at].frame);
        setups[at].pile = ff_map_get(&piles->kept, &number, sizeof number);
        if (!setups[at].pile && (!pile_count || chosen[pile_count - 1].number != number)) {
            ok = choose_objects(piles, &trees->arena, number, &chosen[pile_count++], error);
        }
    }
    if (ok) {
        ff_parallel_for(pile_count, drop_pile, chosen);
    }
    ok = ok && ff_check_interrupt(error);
    for (size_t index = 0, at = 0; ok && index < pile_count; index++) {
        size_t number = chosen[index].number;
        bool keeps = piles->kept.count < KEPT_PILES;
        const cJSON *nodes =
            make_nodes(piles, keeps ? &piles->kept_trees : trees, &chosen[index], error);
        ok = nodes && (!keeps || ff_map_put(&piles->kept, &number, sizeof number, (void *)nodes) ||
                       ff_fail_memory(error));
        for (; at < count && ff_arrangement_of(script, setups[at].frame) <= number; at++) {
            setups[at].pile = setups[at].pile ? setups[at].pile : nodes;
        }
    }
    return ok;
}
