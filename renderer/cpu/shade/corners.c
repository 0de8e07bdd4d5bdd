#include "renderer/cpu/shade/corners.h"

static const ff_map_slot TANGENT_SLOTS[FF_TANGENTS] = {FF_MAP_NORMAL, FF_MAP_CLEARCOAT_NORMAL,
                                                       FF_MAP_ANISOTROPY};

// An element in each lane.
typedef struct {
    const lane_array *vertices; // of the three corners
    vectors edges[2];
    floats winding; // 1 if the corners run anticlockwise in the picture, else -1
    floats side;    // -1 if the back is seen and shaded as such, else 1
    uint32_t at;
} elements_in_lanes;

static float power_of_two_below(float size) {
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits = FF_CLAMP(bits & 0x7F800000, 1U << 23, 253U << 23);
    memcpy(&size, &bits, sizeof size);
    return size;
}

static void find_tangents(const ff_prepared_material *material, const ff_pixel_group *group,
                          ff_item_facts *facts) {
    static const ff_sampling unmoved = {.matrix = {{1, 0, 0}, {0, 1, 0}}};
    bool stretched = group->kind == FF_SHADE_COLOR && (group->features & FF_ANISOTROPY);
    for (int at = 0; at < FF_TANGENTS; at++) {
        if (!(group->maps >> TANGENT_SLOTS[at] & 1) && !(stretched && at == FF_NORMAL_TANGENT)) {
            continue;
        }
        facts->tangents |= 1U << at;
        if (!(group->features & FF_VERTEX_TANGENTS)) {
            const ff_texture_use *use = &material->source.maps[TANGENT_SLOTS[at]];
            facts->followed[at] = use->texture ? &use->sampling : &unmoved;
            facts->uv_sets |= 1U << facts->followed[at]->uv_set;
        }
    }
}

static void find_transforms(const ff_seen *seen, ff_item_facts *facts) {
    const ff_mesh *mesh = facts->mesh;
    float size = 0;
    float squares = 0;
    ff_vec3 normal_rows[3];
    double largest = DBL_MIN;
    for (int row = 0; row < 3; row++) {
        normal_rows[row] = ff_normal_row(seen, row);
        for (int axis = 0; axis < 3; axis++) {
            float side = (float)(mesh->bounds.max.at[axis] - mesh->bounds.min.at[axis]);
            size = FF_MAX(size, fabsf(seen->to_camera[row][axis]) * side);
            squares += seen->to_camera[row][axis] * seen->to_camera[row][axis];
            largest = FF_MAX(largest, fabs(normal_rows[row].at[axis]));
        }
    }
    facts->scale = sqrtf(squares / 3);
    facts->to_units = size > 0 ? 1 / power_of_two_below(size) : 1;
    for (int row = 0; row < 3; row++) {
        ff_vec3_store(ff_scale(normal_rows[row], 1 / largest), facts->for_normals[row]);
        for (int column = 0; column < 4; column++) {
            facts->to_camera[row][column] = seen->to_camera[row][column] * facts->to_units;
        }
    }
}

void ff_find_item_facts(const ff_item_setting *setting, const ff_seen *seen,
                        const ff_pixel_group *group, ff_item_facts *facts) {
    const ff_item *item = &setting->visible->prepared->stage->items.items[seen->item];
    const ff_mesh *mesh = seen->batch->key.mesh;
    bool lit = group->kind == FF_SHADE_COLOR && !(group->features & FF_UNLIT);
    *facts = (ff_item_facts){mesh,
                             .mirror = seen->batch->key.mirrored ? -1 : 1,
                             .setup = (float)item->object->light_setup,
                             .orthographic = setting->visible->frustum.orthographic,
                             .on_faces = mesh->topology == FF_TRIANGLES && !setting->wires,
                             .two_sided = group->features & FF_TWO_SIDED,
                             .normals = lit || group->kind == FF_SHADE_RELIEF ||
                                        group->kind == FF_SHADE_NORMAL,
                             .shadows = lit && (setting->view_features & FF_SHADOWS),
                             .uv_sets = setting->uv_sets};
    ff_item_color(item, facts->color);
    find_transforms(seen, facts);
    if (facts->normals) {
        find_tangents(setting->material, group, facts);
    }
}

FF_INLINE void find_vertices(const ff_mesh *mesh, const int32_t *elements, lane_array vertices[3]) {
    const size_t count = ff_topology_corners(mesh->topology);
    const size_t second = FF_MIN(count - 1, 1);
    FF_UNROLL for (int lane = 0; lane < FF_LANES; lane++) {
        const uint32_t *indices = mesh->indices + count * (size_t)elements[lane];
        vertices[0].at[lane] = (int32_t)indices[0];
        vertices[1].at[lane] = (int32_t)indices[second];
        vertices[2].at[lane] = (int32_t)indices[count - 1];
    }
}

FF_INLINE void read_triples(const float *values, uint32_t count, const lane_array vertices[3],
                            vectors out[3]) {
    FF_UNROLL for (int at = 0; at < 3; at++) {
        gather_triples(values, count, vertices[at].at, out[at].at);
        out[at] = at ? difference(out[at], out[0]) : out[at];
    }
}

FF_INLINE void read_quads(const float *values, const lane_array vertices[3], floats out[3][4]) {
    FF_UNROLL for (int at = 0; at < 3; at++) {
        const addresses from = addresses_of(values, vertices[at].at, 16);
        gather_quads(&from, 0, out[at]);
        FF_UNROLL for (int part = 0; at && part < 4; part++) {
            out[at][part] -= out[0][part];
        }
    }
}

// The first half of Moller and Trumbore's ray test.
FF_INLINE void read_shape(const ff_item_facts *facts, elements_in_lanes *own, ff_corners *to) {
    const ff_mesh *mesh = facts->mesh;
    vectors points[3];
    read_triples(mesh->positions, mesh->vertex_count, own->vertices, points);
    points[0] = moved(facts->to_camera, points[0]);
    own->edges[0] = points[1] = turned(facts->to_camera, points[1]);
    own->edges[1] = points[2] = turned(facts->to_camera, points[2]);
    if (facts->shadows || !facts->on_faces) {
        FF_UNROLL for (int at = 0; at < 3; at++) {
            store_vectors(to->points[at], own->at, points[at]);
        }
    }
    flatten_for_rays(facts, points);
    const vectors plane = cross(points[1], points[2]);
    store_vectors(to->plane, own->at, plane);
    store_vectors(to->shares[0], own->at, cross(points[2], points[0]));
    store_vectors(to->shares[1], own->at, cross(points[0], points[1]));
    own->winding =
        mesh->topology == FF_TRIANGLES ? signed_by(all(-1), dot(plane, points[0])) : all(1);
    own->side = facts->two_sided ? own->winding * facts->mirror : all(1);
}

FF_INLINE void read_normals(const ff_item_facts *facts, const elements_in_lanes *own,
                            ff_corners *to) {
    const ff_mesh *mesh = facts->mesh;
    if (facts->shadows || !mesh->normals) {
        store_vectors(to->face, own->at,
                      scaled(unit(cross(own->edges[0], own->edges[1])), own->winding));
    }
    if (mesh->normals) {
        vectors normals[3];
        read_triples(mesh->normals, mesh->vertex_count, own->vertices, normals);
        FF_UNROLL for (int at = 0; at < 3; at++) {
            store_vectors(to->normals[at], own->at,
                          scaled(turned(facts->for_normals, normals[at]), own->side));
        }
    }
}

FF_INLINE void read_coordinates(const float *uvs, const elements_in_lanes *own,
                                ff_group_values to[3][2]) {
    floats corners[3][2] = {{all(0)}};
    FF_UNROLL for (int at = 0; at < 3; at++) {
        if (uvs) {
            const addresses from = addresses_of(uvs, own->vertices[at].at, 8);
            gather_pairs(&from, 0, corners[at]);
        }
        FF_UNROLL for (int axis = 0; axis < 2; axis++) {
            store(to[at][axis] + own->at,
                  at ? corners[at][axis] - corners[0][axis] : corners[0][axis]);
        }
    }
}

FF_INLINE void derive_tangent(const ff_item_facts *facts, int tangent, const elements_in_lanes *own,
                              ff_corners *to) {
    const ff_sampling *sampling = facts->followed[tangent];
    floats moves[2][2];
    FF_UNROLL for (int edge = 0; edge < 2; edge++) {
        ff_group_values *steps = to->uvs[sampling->uv_set][edge + 1];
        FF_UNROLL for (int axis = 0; axis < 2; axis++) {
            moves[edge][axis] = load(steps[0] + own->at) * sampling->matrix[axis][0] +
                                load(steps[1] + own->at) * sampling->matrix[axis][1];
        }
    }
    const floats turning = moves[0][0] * moves[1][1] - moves[0][1] * moves[1][0];
    const vectors along = combined(own->edges[0], moves[1][1], own->edges[1], -moves[0][1]);
    // A line has no second direction to derive one from.
    store_vectors(to->tangents[tangent][0], own->at,
                  scaled(along, signed_by(facts->on_faces ? own->side : all(0), turning)));
    store(to->handedness[tangent] + own->at, signed_by(-own->winding, turning));
}

FF_INLINE void read_tangent(const ff_item_facts *facts, int tangent, const elements_in_lanes *own,
                            ff_corners *to) {
    floats corners[3][4];
    read_quads(facts->mesh->tangents, own->vertices, corners);
    FF_UNROLL for (int at = 0; at < 3; at++) {
        const vectors along = {{corners[at][0], corners[at][1], corners[at][2]}};
        store_vectors(to->tangents[tangent][at], own->at,
                      scaled(turned(facts->to_camera, along), own->side));
    }
    store(to->handedness[tangent] + own->at, signed_by(own->side * facts->mirror, corners[0][3]));
}

FF_INLINE void read_colors(const ff_mesh *mesh, const elements_in_lanes *own, ff_corners *to) {
    floats corners[3][4];
    read_quads(mesh->colors, own->vertices, corners);
    FF_UNROLL for (int at = 0; at < 12; at++) {
        store(to->colors[at / 4][at % 4] + own->at, corners[at / 4][at % 4]);
    }
}

void ff_read_corners(const ff_item_facts *restrict facts, const int32_t *elements, uint32_t count,
                     ff_corners *restrict to) {
    const ff_mesh *mesh = facts->mesh;
    // Indices come from main memory, and so all are asked for before any vertex.
    lane_array vertices[FF_GROUP_ROOM / FF_LANES][3];
    for (uint32_t at = 0; at < count; at += FF_LANES) {
        find_vertices(mesh, elements + at, vertices[at / FF_LANES]);
    }
    for (uint32_t at = 0; at < count; at += FF_LANES) {
        elements_in_lanes own = {vertices[at / FF_LANES], .at = at};
        read_shape(facts, &own, to);
        if (facts->normals) {
            read_normals(facts, &own, to);
        }
        for (uint32_t left = facts->uv_sets; left; left &= left - 1) {
            int set = __builtin_ctz(left);
            read_coordinates(mesh->uvs[set], &own, to->uvs[set]);
        }
        for (uint32_t left = facts->tangents; left; left &= left - 1) {
            int tangent = __builtin_ctz(left);
            if (facts->followed[tangent]) {
                derive_tangent(facts, tangent, &own, to);
            } else {
                read_tangent(facts, tangent, &own, to);
            }
        }
        if (mesh->colors) {
            read_colors(mesh, &own, to);
        }
    }
}
