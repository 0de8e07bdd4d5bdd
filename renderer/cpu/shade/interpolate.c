#include "renderer/cpu/shade/interpolate.h"

#include "renderer/cpu/raster/fragments.h"

static const ff_map_slot TANGENT_SLOTS[FF_TANGENTS] = {FF_MAP_NORMAL, FF_MAP_CLEARCOAT_NORMAL,
                                                       FF_MAP_ANISOTROPY};

// What is the same for all of an item's fragments.
typedef struct {
    const ff_mesh *mesh;
    float to_camera[3][4]; // in units of about the mesh's size, so that no product leaves the range
                           // of floats
    float to_units;
    float for_normals[3][4];
    float color[4];
    float mirror; // -1 if it is mirrored, else 1
    bool on_faces, two_sided, normals, shadows;
    uint32_t tangents; // a bit for each that is needed
} item_facts;

// Where each lane's fragment lies on its triangle, line or point.
typedef struct {
    lane_array corners[3];
    vectors edges[2];
    vectors plane;             // their cross product
    vectors ray;               // from the eye
    floats shares[2];          // of the second and the third corner
    floats across[2], down[2]; // their changes over a pixel
    floats winding;            // 1 if the corners run anticlockwise in the picture, else -1
} location;

static float power_of_two_below(float size) {
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits = FF_CLAMP(bits & 0x7F800000, 1U << 23, 253U << 23);
    memcpy(&size, &bits, sizeof size);
    return size;
}

static uint32_t tangents_for(const ff_pixel_group *group) {
    uint32_t tangents = 0;
    for (int at = 0; at < FF_TANGENTS; at++) {
        tangents |= (group->maps >> TANGENT_SLOTS[at] & 1) << at;
    }
    bool stretched = group->kind == FF_SHADE_COLOR && (group->features & FF_ANISOTROPY);
    return tangents | (uint32_t)stretched << FF_NORMAL_TANGENT;
}

static void find_facts(const ff_interpolation_source *source, const ff_seen *seen,
                       const ff_pixel_group *group, item_facts *facts) {
    const ff_mesh *mesh = facts->mesh = seen->batch->key.mesh;
    bool lit = group->kind == FF_SHADE_COLOR && !(group->features & FF_UNLIT);
    facts->mirror = seen->batch->key.mirrored ? -1 : 1;
    facts->on_faces = mesh->topology == FF_TRIANGLES && !source->wires;
    facts->two_sided = group->features & FF_TWO_SIDED;
    facts->normals = lit || group->kind == FF_SHADE_RELIEF || group->kind == FF_SHADE_NORMAL;
    facts->shadows = lit && (source->view_features & FF_SHADOWS);
    facts->tangents = facts->normals ? tangents_for(group) : 0;
    ff_item_color(&source->visible->prepared->stage->items.items[seen->item], facts->color);
    float size = 0;
    ff_vec3 normal_rows[3];
    double largest = DBL_MIN;
    for (int row = 0; row < 3; row++) {
        normal_rows[row] = ff_normal_row(seen, row);
        for (int axis = 0; axis < 3; axis++) {
            float side = (float)(mesh->bounds.max.at[axis] - mesh->bounds.min.at[axis]);
            size = FF_MAX(size, fabsf(seen->to_camera[row][axis]) * side);
            largest = FF_MAX(largest, fabs(normal_rows[row].at[axis]));
        }
    }
    facts->to_units = size > 0 ? 1 / power_of_two_below(size) : 1;
    for (int row = 0; row < 3; row++) {
        ff_vec3_store(ff_scale(normal_rows[row], 1 / largest), facts->for_normals[row]);
        for (int column = 0; column < 4; column++) {
            facts->to_camera[row][column] = seen->to_camera[row][column] * facts->to_units;
        }
    }
}

FF_INLINE void find_corners(const ff_mesh *mesh, const int32_t *elements, lane_array corners[3]) {
    const size_t count = ff_topology_corners(mesh->topology);
    const size_t second = FF_MIN(count - 1, 1);
    FF_UNROLL for (int lane = 0; lane < FF_LANES; lane++) {
        const uint32_t *indices = mesh->indices + count * (size_t)elements[lane];
        corners[0].at[lane] = (int32_t)indices[0];
        corners[1].at[lane] = (int32_t)indices[second];
        corners[2].at[lane] = (int32_t)indices[count - 1];
    }
}

// An attribute at the first corner, and how the other two differ from that.
FF_INLINE void read_triples(const float *values, uint32_t count, const lane_array corners[3],
                            vectors out[3]) {
    FF_UNROLL for (int at = 0; at < 3; at++) {
        gather_triples(values, count, corners[at].at, out[at].at);
        out[at] = at ? difference(out[at], out[0]) : out[at];
    }
}

FF_INLINE void read_quads(const float *values, const location *where, floats blended[4],
                          floats *first_w) {
    FF_UNROLL for (int at = 0; at < 3; at++) {
        const addresses from = addresses_of(values, where->corners[at].at, 16);
        const floats share = at ? where->shares[at - 1] : 1 - where->shares[0] - where->shares[1];
        floats own[4];
        gather_quads(&from, 0, own);
        FF_UNROLL for (int part = 0; part < 4; part++) {
            blended[part] = at ? blended[part] + own[part] * share : own[part] * share;
        }
        *first_w = at ? *first_w : own[3];
    }
}

// Moller and Trumbore's ray test. Snapping can give a sliver a pixel outside it, which then takes a
// point of its edge.
FF_INLINE void meet_triangle(vectors first, const vectors edges[2], vectors ray,
                             const float step[2], location *where) {
    const vectors plane = cross(edges[0], edges[1]);
    const vectors shares[2] = {cross(edges[1], first), cross(first, edges[0])};
    const floats inverse = 1 / dot(plane, ray);
    where->winding = signed_by(all(-1), dot(plane, first));
    FF_UNROLL for (int at = 0; at < 2; at++) {
        const floats share = dot(shares[at], ray) * inverse;
        where->across[at] = (shares[at].at[0] - share * plane.at[0]) * (inverse * step[0]);
        where->down[at] = (shares[at].at[1] - share * plane.at[1]) * (inverse * step[1]);
        where->shares[at] = between(share, 0, 1);
    }
    const floats excess = 0.5F * most(where->shares[0] + where->shares[1] - 1, all(0));
    where->shares[0] -= excess;
    where->shares[1] -= excess;
}

// The point of a line that is nearest to the ray in the picture, as the share of its end. Returns
// the square of how far off it is.
FF_INLINE floats meet_line(vectors first, vectors edge, vectors ray, const float step[2],
                           location *where) {
    floats direction[2];
    floats gap = all(0);
    floats rate = all(0);
    FF_UNROLL for (int axis = 0; axis < 2; axis++) {
        direction[axis] = edge.at[axis] * first.at[2] - first.at[axis] * edge.at[2];
        gap += direction[axis] * (ray.at[axis] * first.at[2] - first.at[axis]);
        rate += direction[axis] * (edge.at[axis] - ray.at[axis] * edge.at[2]);
    }
    where->shares[0] = between(gap / rate, 0, 1);
    const vectors point = sum(first, scaled(edge, where->shares[0]));
    const floats scale = only(rate != 0, point.at[2] / rate);
    where->across[0] = direction[0] * scale * step[0];
    where->down[0] = direction[1] * scale * step[1];
    where->shares[1] = where->across[1] = where->down[1] = all(0);
    where->winding = all(1);
    const vectors off = difference(scaled(point, 1 / point.at[2]), ray);
    return dot(off, off);
}

// The same for the nearest of a triangle's edges.
static void meet_wires(vectors first, const vectors edges[2], vectors ray, const float step[2],
                       location *where) {
    // Each runs from the shares [0] to those plus [1].
    static const float WIRES[3][2][2] = {{{0, 0}, {1, 0}}, {{0, 0}, {0, 1}}, {{1, 0}, {-1, 1}}};
    floats nearest = all(INFINITY);
    for (int wire = 0; wire < 3; wire++) {
        const float *start = WIRES[wire][0];
        const float *way = WIRES[wire][1];
        location own;
        const floats off =
            meet_line(sum(first, scaled(edges[0], all(start[0]))),
                      combined(edges[0], all(way[0]), edges[1], all(way[1])), ray, step, &own);
        const ints nearer = wire ? off < nearest : all_ints(-1);
        nearest = least(off, nearest);
        for (int at = 0; at < 2; at++) {
            where->shares[at] =
                choose(nearer, start[at] + way[at] * own.shares[0], where->shares[at]);
            where->across[at] = choose(nearer, way[at] * own.across[0], where->across[at]);
            where->down[at] = choose(nearer, way[at] * own.down[0], where->down[at]);
        }
    }
}

FF_INLINE void locate(const ff_raster_camera *camera, const item_facts *facts,
                      const floats pixel[2], location *where) {
    const ff_mesh *mesh = facts->mesh;
    vectors points[3];
    read_triples(mesh->positions, mesh->vertex_count, where->corners, points);
    vectors first = moved(facts->to_camera, points[0]);
    vectors edges[2] = {turned(facts->to_camera, points[1]), turned(facts->to_camera, points[2])};
    where->edges[0] = edges[0];
    where->edges[1] = edges[1];
    where->plane = cross(edges[0], edges[1]);
    const float scale = camera->orthographic ? facts->to_units : 1;
    const float step[2] = {scale / camera->fx, scale / camera->fy};
    const vectors ray = {
        {(pixel[0] - camera->cx) * step[0], (pixel[1] - camera->cy) * step[1], all(1)}};
    where->ray = ray;
    // Parallel rays meet a shape where rays from the eye meet its shadow on the plane z = 1.
    if (camera->orthographic) {
        first.at[2] = all(1);
        where->ray.at[0] = where->ray.at[1] = edges[0].at[2] = edges[1].at[2] = all(0);
    }
    if (mesh->topology == FF_TRIANGLES) {
        meet_triangle(first, edges, ray, step, where);
    } else {
        meet_line(first, edges[0], ray, step, where);
    }
    if (mesh->topology == FF_TRIANGLES && !facts->on_faces) {
        location on_wires = *where;
        meet_wires(first, (vectors[2]){edges[0], edges[1]}, ray, step, &on_wires);
        *where = on_wires;
    }
}

FF_INLINE void store_vectors(ff_group_values *to, uint32_t at, vectors v) {
    FF_UNROLL for (int axis = 0; axis < 3; axis++) {
        store(to[axis] + at, v.at[axis]);
    }
}

// The lengths of a vector's changes over a pixel's width and height, added.
FF_INLINE floats change_of(const vectors edges[2], const location *where) {
    return length(combined(edges[0], where->across[0], edges[1], where->across[1])) +
           length(combined(edges[0], where->down[0], edges[1], where->down[1]));
}

FF_INLINE void write_normals(const item_facts *facts, const location *where, floats side,
                             ff_pixel_group *group, uint32_t at) {
    const ff_mesh *mesh = facts->mesh;
    vectors face = where->plane;
    if (facts->shadows || !mesh->normals) {
        face = facts->on_faces ? scaled(unit(face), where->winding)
                               : scaled(unit(where->ray), all(-1));
        store_vectors(facts->shadows ? group->face : group->normal, at, face);
    }
    if (!mesh->normals) {
        store_vectors(group->normal, at, face);
        store(group->turn + at, all(0));
        store(group->size + at, all(0));
        return;
    }
    vectors normals[3];
    read_triples(mesh->normals, mesh->vertex_count, where->corners, normals);
    const vectors normal = turned(
        facts->for_normals,
        sum(normals[0], combined(normals[1], where->shares[0], normals[2], where->shares[1])));
    const floats inverse = 1 / square_root(most(dot(normal, normal), all(1e-37F)));
    store_vectors(group->normal, at, scaled(normal, inverse * side));
    if (facts->shadows) {
        const vectors turns[2] = {turned(facts->for_normals, normals[1]),
                                  turned(facts->for_normals, normals[2])};
        store(group->turn + at, change_of(turns, where) * inverse);
        store(group->size + at, change_of(where->edges, where) * (1 / facts->to_units));
    }
}

// Sets `steps` to how u and v differ at the second and the third corner.
FF_INLINE void write_coordinates(const float *uvs, const location *where, floats width,
                                 ff_coordinates *to, uint32_t at, floats steps[2][2]) {
    floats corners[3][2] = {{all(0)}};
    if (uvs) {
        FF_UNROLL for (int corner = 0; corner < 3; corner++) {
            const addresses from = addresses_of(uvs, where->corners[corner].at, 8);
            gather_pairs(&from, 0, corners[corner]);
        }
    }
    FF_UNROLL for (int axis = 0; axis < 2; axis++) {
        const floats second = steps[0][axis] = corners[1][axis] - corners[0][axis];
        const floats third = steps[1][axis] = corners[2][axis] - corners[0][axis];
        store(to->at[axis] + at,
              corners[0][axis] + (second * where->shares[0] + third * where->shares[1]));
        store(to->across[axis] + at,
              (second * where->across[0] + third * where->across[1]) * width);
        store(to->down[axis] + at, (second * where->down[0] + third * where->down[1]) * width);
    }
}

// Without vertex tangents, a slot's follows from its texture coordinates.
FF_INLINE void derive_tangent(const ff_sampling *sampling, const location *where,
                              floats steps[2][2], floats side, ff_group_values *to, uint32_t at) {
    floats moves[2][2];
    FF_UNROLL for (int corner = 0; corner < 2; corner++) {
        FF_UNROLL for (int axis = 0; axis < 2; axis++) {
            moves[corner][axis] = steps[corner][0] * sampling->matrix[axis][0] +
                                  steps[corner][1] * sampling->matrix[axis][1];
        }
    }
    const floats turning = moves[0][0] * moves[1][1] - moves[0][1] * moves[1][0];
    const vectors along = combined(where->edges[0], moves[1][1], where->edges[1], -moves[0][1]);
    store_vectors(to, at, scaled(along, signed_by(side, turning)));
    store(to[3] + at, signed_by(-where->winding, turning));
}

static const ff_sampling *tangent_sampling(const ff_prepared_material *material, int tangent) {
    static const ff_sampling unmoved = {.matrix = {{1, 0, 0}, {0, 1, 0}}};
    const ff_texture_use *use = &material->source.maps[TANGENT_SLOTS[tangent]];
    return use->texture ? &use->sampling : &unmoved;
}

FF_INLINE void write_tangents(const ff_prepared_material *material, const item_facts *facts,
                              const location *where, floats steps[FF_UV_SETS][2][2], floats side,
                              ff_pixel_group *group, uint32_t at) {
    for (uint32_t left = facts->tangents; left; left &= left - 1) {
        int tangent = __builtin_ctz(left);
        ff_group_values *to = group->tangents[tangent];
        if (group->features & FF_VERTEX_TANGENTS) {
            floats own[4];
            floats handedness;
            read_quads(facts->mesh->tangents, where, own, &handedness);
            store_vectors(
                to, at,
                scaled(turned(facts->to_camera, (vectors){{own[0], own[1], own[2]}}), side));
            store(to[3] + at, signed_by(side * facts->mirror, handedness));
        } else {
            const ff_sampling *sampling = tangent_sampling(material, tangent);
            // A line has no second direction to derive one from.
            derive_tangent(sampling, where, steps[sampling->uv_set],
                           facts->on_faces ? side : all(0), to, at);
        }
    }
}

FF_INLINE void write_color(const item_facts *facts, const location *where, ff_pixel_group *group,
                           uint32_t at) {
    floats colors[4] = {all(1), all(1), all(1), all(1)};
    if (facts->mesh->colors) {
        floats unused;
        read_quads(facts->mesh->colors, where, colors, &unused);
    }
    FF_UNROLL for (int channel = 0; channel < 4; channel++) {
        store(group->plain[channel] + at, colors[channel] * facts->color[channel]);
    }
}

// Returns the width of what each fragment stands for.
FF_INLINE floats find_pixels(const ff_sample_pattern *pattern, ints places, floats pixel[2]) {
    pixel[0] = to_floats(places & (int32_t)FF_PLACE_MASK);
    pixel[1] = to_floats(places >> FF_PLACE_BITS & (int32_t)FF_PLACE_MASK);
    const ints samples = shifted_right(places, FF_SAMPLES_SHIFT);
    FF_UNROLL for (int axis = 0; axis < 2; axis++) {
        pixel[axis] += pattern->several ? (floats)look_up(pattern->offsets[axis], samples)
                                        : all(pattern->offsets[axis][0]);
    }
    return pattern->several ? (floats)look_up(pattern->widths, samples) : all(pattern->widths[0]);
}

static float scale_of(const ff_seen *seen) {
    float sum = 0;
    for (int at = 0; at < 9; at++) {
        sum += seen->to_camera[at / 3][at % 3] * seen->to_camera[at / 3][at % 3];
    }
    return sqrtf(sum / 3);
}

void ff_interpolate(const ff_interpolation_source *source, const ff_seen *seen,
                    ff_group_fragments *fragments, uint32_t first, ff_pixel_group *group,
                    ff_coordinates coordinates[FF_UV_SETS]) {
    item_facts facts;
    find_facts(source, seen, group, &facts);
    const ff_mesh *mesh = facts.mesh;
    const uint32_t end = group->count;
    uint32_t uv_sets = source->uv_sets;
    if ((facts.tangents & 1 << FF_NORMAL_TANGENT) && !(group->features & FF_VERTEX_TANGENTS)) {
        uv_sets |= 1U << tangent_sampling(source->material, FF_NORMAL_TANGENT)->uv_set;
    }
    const floats setup =
        all((float)source->visible->prepared->stage->items.items[seen->item].object->light_setup);
    const floats scale = all(group->features & FF_TRANSMISSION ? scale_of(seen) : 0);
    // The last vector is filled up with copies of the last fragment.
    store_ints(fragments->elements + end, all_ints(fragments->elements[end - 1]));
    store_ints(fragments->places + end, all_ints(fragments->places[end - 1]));
    store(fragments->depths + end, all(fragments->depths[end - 1]));
    for (uint32_t at = first; at < end; at += FF_LANES) {
        floats pixel[2];
        const floats width = find_pixels(source->pattern, load_ints(fragments->places + at), pixel);
        store(group->pixel[0] + at, pixel[0] + 0.5F);
        store(group->pixel[1] + at, pixel[1] + 0.5F);
        store(group->z + at, ff_z_of_depth(&source->camera, load(fragments->depths + at)));
        store(group->setup + at, setup);
        store(group->scale + at, scale);
        location where;
        find_corners(mesh, fragments->elements + at, where.corners);
        locate(&source->camera, &facts, pixel, &where);
        const floats side = facts.two_sided ? where.winding * facts.mirror : all(1);
        if (facts.normals) {
            write_normals(&facts, &where, side, group, at);
        }
        floats steps[FF_UV_SETS][2][2];
        for (uint32_t left = uv_sets; left; left &= left - 1) {
            int set = __builtin_ctz(left);
            write_coordinates(mesh->uvs[set], &where, width, &coordinates[set], at, steps[set]);
        }
        write_tangents(source->material, &facts, &where, steps, side, group, at);
        write_color(&facts, &where, group, at);
    }
}
