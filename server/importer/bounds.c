#include "server/importer/bounds.h"

typedef struct {
    const ff_model_node *node;
    ff_affine to_model;
    const ff_affine *joints; // to the model from the bind pose; NULL without a skin
} placement;

static ff_vec3 place_vertex(const ff_mesh *mesh, size_t vertex, const placement *place) {
    ff_vec3 point = ff_add(ff_vec3_of(mesh->positions + 3 * vertex), mesh->origin);
    for (size_t at = 0; at < mesh->targets.count; at++) {
        const float *offsets = mesh->targets.items[at].positions;
        float weight = place->node->weights.items[at];
        if (offsets && weight != 0) {
            point = ff_add(point, ff_scale(ff_vec3_of(offsets + 3 * vertex), weight));
        }
    }
    if (!place->joints || !mesh->influences) {
        return ff_affine_point(&place->to_model, point);
    }
    ff_vec3 blend = {0};
    for (size_t at = vertex * mesh->influences; at < (vertex + 1) * mesh->influences; at++) {
        ff_vec3 moved = ff_affine_point(&place->joints[mesh->joints[at]], point);
        blend = ff_add(blend, ff_scale(moved, mesh->weights[at]));
    }
    return blend;
}

static bool keeps_boxes_tight(const ff_affine *m) {
    bool tight = true;
    for (int row = 0; row < 3; row++) {
        tight &= (m->rows[row][0] != 0) + (m->rows[row][1] != 0) + (m->rows[row][2] != 0) <= 1;
    }
    return tight;
}

static void add_mesh(ff_box *bounds, const ff_mesh *mesh, const placement *place) {
    if (mesh->splats || (mesh->index_count && !place->joints && !mesh->targets.count &&
                         keeps_boxes_tight(&place->to_model))) {
        for (int corner = 0; corner < 8; corner++) {
            ff_vec3 point = ff_add(ff_box_corner(&mesh->bounds, corner), mesh->origin);
            ff_box_add_point(bounds, ff_affine_point(&place->to_model, point));
        }
        return;
    }
    ff_uint32s used = mesh->clusters.count ? mesh->cluster_vertices
                                           : (ff_uint32s){mesh->indices, mesh->index_count};
    for (size_t at = 0; at < used.count; at++) {
        ff_box_add_point(bounds, place_vertex(mesh, used.items[at], place));
    }
}

static ff_affine *place_nodes(const ff_pack *pack, ff_arena *arena) {
    ff_affine *placed = FF_NEW(arena, ff_affine, pack->nodes.count);
    for (size_t at = 0; placed && at < pack->nodes.count; at++) {
        const ff_model_node *node = &pack->nodes.items[at];
        ff_affine own = node->has_matrix
                            ? node->matrix
                            : ff_affine_compose(node->position, node->rotation, node->scale);
        placed[at] =
            node->parent == FF_NO_INDEX ? own : ff_affine_multiply(&placed[node->parent], &own);
    }
    return placed;
}

static ff_affine **pose_skins(const ff_pack *pack, const ff_affine *placed, ff_arena *arena) {
    ff_affine **poses = FF_NEW(arena, ff_affine *, pack->skins.count);
    for (size_t at = 0; poses && at < pack->skins.count; at++) {
        const ff_skin *skin = &pack->skins.items[at];
        poses[at] = FF_NEW(arena, ff_affine, skin->joints.count);
        if (!poses[at]) {
            return NULL;
        }
        for (size_t joint = 0; joint < skin->joints.count; joint++) {
            poses[at][joint] = ff_affine_multiply(&placed[skin->joints.items[joint]],
                                                  &skin->inverse_bind.items[joint]);
        }
    }
    return poses;
}

bool ff_measure_bounds(const ff_pack *pack, ff_box *bounds, ff_error *error) {
    ff_arena arena = {0};
    const ff_affine *placed = place_nodes(pack, &arena);
    ff_affine **poses = placed ? pose_skins(pack, placed, &arena) : NULL;
    bool *invisible = poses ? FF_NEW(&arena, bool, pack->nodes.count) : NULL;
    *bounds = FF_EMPTY_BOX;
    for (size_t at = 0; invisible && at < pack->nodes.count; at++) {
        const ff_model_node *node = &pack->nodes.items[at];
        invisible[at] = node->invisible || (node->parent != FF_NO_INDEX && invisible[node->parent]);
        placement place = {node, placed[at], node->skin == FF_NO_INDEX ? NULL : poses[node->skin]};
        for (size_t copy = 0; !invisible[at] && copy < FF_MAX(1, node->instances.count); copy++) {
            if (node->instances.count) {
                place.to_model = ff_affine_multiply(&placed[at], &node->instances.items[copy]);
            }
            for (size_t mesh = 0; mesh < node->mesh_count; mesh++) {
                add_mesh(bounds, &pack->meshes.items[node->first_mesh + mesh], &place);
            }
        }
    }
    bool measured = invisible != NULL;
    ff_arena_free(&arena);
    return measured || ff_fail_memory(error);
}
