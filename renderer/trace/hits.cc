#include "renderer/trace/hits.h"

namespace ff_shading {
namespace {

constexpr ff_map_slot TANGENT_SLOTS[FF_TANGENTS] = {FF_MAP_NORMAL, FF_MAP_CLEARCOAT_NORMAL,
                                                    FF_MAP_ANISOTROPY};

// Of a whole texture. Light that a matte surface has scattered reads no finer texels, which would
// only cost time and memory.
constexpr float BLURRED_TEXEL = 1.0F / 32;

// A value at the first corner, and how the second and the third differ from it.
template <typename Value> struct Corners {
    Value first, steps[2];

    Corners(const Value (&values)[3])
        : first(values[0]), steps{values[1] - values[0], values[2] - values[0]} {
    }

    Value at(const vec2 &shares) const {
        return first + steps[0] * shares.x + steps[1] * shares.y;
    }
};

struct HitReader : WaveShading {
    const ff_look &look;
    uint32_t tangents = 0; // a bit for each that is needed

    // Of the vector in hand.
    const ff_mesh *meshes[FF_LANES];
    size_t vertices[3][FF_LANES];
    addresses items;
    vec2 shares;
    vec4 rows[3];
    vec3 edges[2];
    real mirror, side;

    HitReader(const ff_local_lighting &given, ff_wave &own, const ff_look &shared)
        : WaveShading(given, own), look(shared) {
        for (int at = 0; at < FF_TANGENTS; at++) {
            bool stretched = at == FF_NORMAL_TANGENT && (look.features & FF_ANISOTROPY);
            tangents |= (uint32_t)((wave.group.maps >> TANGENT_SLOTS[at] & 1) || stretched) << at;
        }
    }

    // `values` gives a mesh's array, which may be absent, with `width` floats a vertex.
    template <typename Values> addresses corner(int at, size_t width, Values values) {
        static const float ZEROS[4] = {};
        addresses from;
        for (int lane = 0; lane < FF_LANES; lane++) {
            const float *array = values(*meshes[lane]);
            from.at[lane] = array ? array + width * vertices[at][lane] : ZEROS;
        }
        return from;
    }

    static vec2 pair_at(const addresses &from, int64_t offset) {
        floats values[2];
        gather_pairs(&from, offset, values);
        return vec2(real(values[0]), real(values[1]));
    }

    Corners<vec2> read_uvs(int set) {
        vec2 values[3];
        for (int at = 0; at < 3; at++) {
            values[at] =
                pair_at(corner(at, 2, [set](const ff_mesh &mesh) { return mesh.uvs[set]; }), 0);
        }
        return values;
    }

    Corners<vec3> read_triples(const float *ff_mesh::*member) {
        vec3 values[3];
        for (int at = 0; at < 3; at++) {
            addresses from = corner(at, 3, [member](const ff_mesh &mesh) { return mesh.*member; });
            values[at] = vec3(pair_at(from, 0), pair_at(from, sizeof(float)).y);
        }
        return values;
    }

    Corners<vec4> read_quads(const float *ff_mesh::*member) {
        vec4 values[3];
        for (int at = 0; at < 3; at++) {
            values[at] = gather_vec4(
                corner(at, 4, [member](const ff_mesh &mesh) { return mesh.*member; }), 0);
        }
        return values;
    }

    void find_triangles(const lane_array &places, Hit &hit) {
        const float inside = 1e-6F; // of a triangle's edges, so that no ray starts beyond a wall
        for (int lane = 0; lane < FF_LANES; lane++) {
            const ff_ray_hit &own = wave.hits.items[places.at[lane]];
            const ff_traced_item &item = tracing.items->items.items[own.item];
            const uint32_t *indices = item.mesh->indices + 3 * (size_t)own.point.element;
            hit.items.at[lane] = (int32_t)own.item;
            items.at[lane] = &item;
            meshes[lane] = item.mesh;
            for (int at = 0; at < 3; at++) {
                vertices[at][lane] = indices[at];
            }
        }
        const vec4 point = gather_vec4(addresses_of(wave.hits.items, places.at, sizeof(ff_ray_hit)),
                                       offsetof(ff_ray_hit, point));
        static_assert(offsetof(ff_ray_hit, t) == offsetof(ff_ray_hit, point) + 3 * sizeof(float));
        shares = vec2(point.y, point.z) * (1 - 3 * inside) + inside;
        hit.distance = point.w;

        for (int row = 0; row < 3; row++) {
            rows[row] = gather_vec4(items, offsetof(ff_traced_item, to_rays) + row * sizeof(quad));
        }
        const vec4 facts = gather_vec4(items, offsetof(ff_traced_item, setup));
        hit.setup = facts.x;
        mirror = facts.y;
        hit.casts = {(ints)facts.z.lanes};
        hit.density = 0;
        const ints first_emitter = (ints)facts.w.lanes;
        FOR_EACH_LANE(lane, mask{first_emitter >= 0}) {
            hit.density.lanes[lane] =
                tracing.emitters->triangles.items[first_emitter[lane] + ((ints)point.x.lanes)[lane]]
                    .density;
        }
    }

    // Returns twice the triangle's area.
    real read_shape(Hit &hit) {
        const float rounding = 1e-6F;
        const Corners<vec3> points = read_triples(&ff_mesh::positions);
        hit.position = moved(ROWS(rows), points.at(shares));
        edges[0] = turned(ROWS(rows), points.steps[0]);
        edges[1] = turned(ROWS(rows), points.steps[1]);
        real size = max(largest(abs(edges[0])), 1e-18F);
        vec3 across = cross(edges[0] / size, edges[1] / size) * mirror;
        real area = length(across);
        hit.face = select(area > 1e-15F, across / area, -hit.path.ray.direction);
        hit.back = dot(hit.face, hit.path.ray.direction) > 0;
        side = select(hit.back, -1, 1);
        hit.face *= side;
        // The largest numbers that went into each coordinate.
        const vec3 reach = abs(points.first) + max(abs(points.steps[0]), abs(points.steps[1]));
        const vec4 sizes[3] = {abs(rows[0]), abs(rows[1]), abs(rows[2])};
        hit.lift = rounding * (dot(abs(hit.face), moved(ROWS(sizes), reach)) + 0.1F * size);
        return area * size * size;
    }

    void read_normal(const Hit &hit) {
        vec3 normal = hit.face;
        if (look.features & FF_VERTEX_NORMALS) {
            real size =
                1 /
                max(largest(abs(vec3(rows[0])) + abs(vec3(rows[1])) + abs(vec3(rows[2]))), 1e-18F);
            const vec3 own[3] = {vec3(rows[0]) * size, vec3(rows[1]) * size, vec3(rows[2]) * size};
            const vec3 given = read_triples(&ff_mesh::normals).at(shares);
            normal = unit(vec3(dot(cross(own[1], own[2]), given), dot(cross(own[2], own[0]), given),
                               dot(cross(own[0], own[1]), given)));
            normal = select(dot(normal, normal) > 0.5F,
                            normal * select(dot(normal, hit.face) < 0, -1, 1), hit.face);
        }
        write3(wave.group.normal, normal);
    }

    void write4(ff_group_values *values, const vec4 &value) {
        write3(values, vec3(value));
        store(values[3] + cursor, value.w.lanes);
    }

    // A path's cone covers a square of the same area on the surface.
    void read_coordinates(int set, const Hit &hit, real area) {
        const Corners<vec2> uvs = read_uvs(set);
        real uv_area = abs(uvs.steps[0].x * uvs.steps[1].y - uvs.steps[0].y * uvs.steps[1].x);
        real slant = max(-dot(hit.face, hit.path.ray.direction), 0.02F);
        real width =
            (hit.path.width + hit.path.spread * hit.distance) * sqrt(uv_area / (area * slant));
        width = max(width, hit.path.blur * BLURRED_TEXEL);
        const vec2 uv = uvs.at(shares);
        ff_coordinates &to = wave.coordinates[set];
        store(to.at[0] + cursor, uv.x.lanes);
        store(to.at[1] + cursor, uv.y.lanes);
        store(to.across[0] + cursor, width.lanes);
        store(to.across[1] + cursor, all(0));
        store(to.down[0] + cursor, all(0));
        store(to.down[1] + cursor, width.lanes);
    }

    vec4 derive_tangent(const ff_texture_use &use) {
        static const ff_sampling UNMOVED = {{}, 0, 0, 0, 0, 0, 0, {{1, 0, 0}, {0, 1, 0}}};
        const ff_sampling &sampling = use.texture ? use.sampling : UNMOVED;
        const Corners<vec2> uvs = read_uvs(sampling.uv_set);
        const vec2 to_u(sampling.matrix[0][0], sampling.matrix[0][1]);
        const vec2 to_v(sampling.matrix[1][0], sampling.matrix[1][1]);
        const vec2 down(dot(uvs.steps[0], to_v), dot(uvs.steps[1], to_v));
        real turning =
            select(dot(uvs.steps[0], to_u) * down.y < dot(uvs.steps[1], to_u) * down.x, -1, 1);
        return vec4((edges[0] * down.y - edges[1] * down.x) * turning, -turning);
    }

    void read_tangent(int tangent) {
        vec4 along;
        if (look.features & FF_VERTEX_TANGENTS) {
            const Corners<vec4> given = read_quads(&ff_mesh::tangents);
            along =
                vec4(turned(ROWS(rows), vec3(given.at(shares))), select(given.first.w < 0, -1, 1));
        } else {
            along = derive_tangent(look.material.source.maps[TANGENT_SLOTS[tangent]]);
        }
        write4(wave.group.tangents[tangent], vec4(vec3(along), along.w * mirror) * side);
    }

    FF_FLATTEN void read(const ff_keyed *chosen, uint32_t count, Hit &hit) {
        const lane_array places = places_of(chosen, count);
        Path &path = hit.path = read_paths(wave.paths, places, count);
        find_triangles(places, hit);
        if (some(total(path.absorption) > 0)) {
            path.weight *= exp(-path.absorption * (hit.distance - path.ray.near));
        }
        real area = read_shape(hit);
        read_normal(hit);
        for (uint32_t left = wave.reader.uv_sets; left; left &= left - 1) {
            read_coordinates(__builtin_ctz(left), hit, area);
        }
        for (uint32_t left = tangents; left; left &= left - 1) {
            read_tangent(__builtin_ctz(left));
        }
        vec4 color = gather_vec4(items, offsetof(ff_traced_item, color));
        write4(wave.group.plain, look.features & FF_VERTEX_COLORS
                                     ? color * read_quads(&ff_mesh::colors).at(shares)
                                     : color);
    }
};

} // namespace

void read_hits(ff_wave &wave, const ff_look &look, const ff_keyed *chosen, uint32_t count,
               Hits &hits) {
    ff_pixel_group &group = wave.group;
    if (group.material != &look.material.record) {
        group.kind = FF_SHADE_COLOR;
        group.material = &look.material.record;
        group.features = look.features;
        ff_map_reader_start(&wave.reader, &look.material, &group);
    }
    group.count = count;
    const ff_local_lighting local = {&wave.tracing->lighting};
    HitReader reader(local, wave, look);
    for (; reader.cursor < count; reader.cursor += FF_LANES) {
        reader.read(chosen + reader.cursor, count - reader.cursor,
                    hits.vectors[reader.cursor / FF_LANES]);
    }
    ff_read_maps(&wave.reader, wave.coordinates, &group);
}

} // namespace ff_shading
