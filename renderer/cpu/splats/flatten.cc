extern "C" {
#include "renderer/cpu/splats/flatten.h"
}

#include <stddef.h>

#include "renderer/cpu/shade/host.h"

namespace ff_shading {
namespace {

#define CLOUD cloud.record

struct Flattener : ViewHost<0> {
    const ff_seen_cloud &cloud;
    addresses colors = {}; // of the splats that it works on

#include "shaders/lib/view.glsl"

#include "shaders/lib/footprint.glsl"
#include "shaders/lib/splats.glsl"

    Flattener(const ff_lighting &given, const ff_seen_cloud &seen) : ViewHost(given), cloud(seen) {
    }

    vec4 harmonics(int group, int channel) {
        floats values[4];
        gather_halves(&colors, sizeof(uint16_t) * FF_HARMONICS_A_GROUP * (3 * group + channel),
                      values);
        return vec4(values);
    }

    Splat read(const lane_array &indices) {
        const addresses shapes = addresses_of(cloud.splats->shapes, indices.at, sizeof(ff_splat));
        floats centre[3];
        floats rotation[4];
        floats rest[4];
        gather_triples(cloud.positions, cloud.count, indices.at, centre);
        gather_quads(&shapes, offsetof(ff_splat, rotation), rotation);
        gather_quads(&shapes, offsetof(ff_splat, size), rest);
        return {vec3(real(centre[0]), real(centre[1]), real(centre[2])), vec4(rotation),
                vec3(vec4(rest)), real(rest[3])};
    }
};

FF_INLINE ints corner_of(real x, real y) {
    return shifted_right(truncated(x.lanes), FF_CELL_BITS) |
           shifted_left(shifted_right(truncated(y.lanes), FF_CELL_BITS), FF_CORNER_BITS);
}

// Four numbers of each lane's splat, from the byte `offset` on.
FF_INLINE void write_quads(ff_flat_splat *to, size_t offset, const vec4 &values) {
    floats rows[4] = {values.x.lanes, values.y.lanes, values.z.lanes, values.w.lanes};
    transpose_quads(rows);
    FF_UNROLL for (int lane = 0; lane < FF_LANES; lane++) {
        memcpy((char *)&to[lane] + offset, (const quad *)&rows[lane % 4] + lane / 4, sizeof(quad));
    }
}

FF_INLINE int32_t corner_around(const vec2 &corners, float sign) {
    return (int32_t)(sign * least_lane(corners.x.lanes * sign)) >> FF_CELL_BITS |
           ((int32_t)(sign * least_lane(corners.y.lanes * sign)) >> FF_CELL_BITS) << FF_CORNER_BITS;
}

} // namespace
} // namespace ff_shading

using namespace ff_shading;

FF_FLATTEN void ff_flatten_cluster(const ff_lighting *lighting, const ff_seen_cloud *seen,
                                   uint32_t start, size_t cluster, const ff_flat_splats *flat) {
    const float nowhere = 0x7FFF << FF_CELL_BITS;
    const ff_seen_cloud cloud = *seen;
    Flattener self(*lighting, cloud);
    vec2 firsts(nowhere);
    vec2 lasts(0);
    for (uint32_t step = 0; step < FF_CLUSTER_SPLATS; step += FF_LANES) {
        const size_t at = cluster * FF_CLUSTER_SPLATS + step;
        const ints wanted = lane_numbers() + (int32_t)(start + step);
        lane_array indices;
        spill(&indices, lowest(wanted, all_ints((int32_t)cloud.count - 1)));
        const Flattener::Splat splat = self.read(indices);
        const Flattener::FlatSplat result = self.flatten_splat(splat);
        const mask shows = {result.seen.lanes & (wanted < (int32_t)cloud.count)};
        const vec4 &box = result.box;
        const ints first =
            choose_ints(shows.lanes, corner_of(box.x, box.y), all_ints(FF_NO_CORNER));
        const ints last = shows.lanes & corner_of(box.z, box.w);
        store_ints(flat->firsts + at, first);
        store_ints(flat->lasts + at, last);
        if (!some(shows)) {
            continue;
        }
        firsts = select(shows, min(firsts, vec2(box)), firsts);
        lasts = select(shows, max(lasts, vec2(box.z, box.w)), lasts);
        store(flat->orders + at, result.order.lanes);
        self.colors = addresses_of(cloud.splats->harmonics, indices.at,
                                   sizeof(uint16_t) * FF_HALVES_A_GROUP * cloud.record.groups);
        const Flattener::Footprint &print = result.footprint;
        write_quads(flat->splats + at, offsetof(ff_flat_splat, x),
                    vec4(print.centre.x, print.centre.y, print.across, print.shear));
        write_quads(flat->splats + at, offsetof(ff_flat_splat, down),
                    vec4(print.down, print.strength, real((floats)first), real((floats)last)));
        write_quads(
            flat->splats + at, offsetof(ff_flat_splat, color),
            vec4(flat->colored ? self.splat_color(splat.centre) : vec3(0), result.centre.z));
        if (flat->normals[0]) {
            const vec3 normal = self.splat_normal(splat, result.centre);
            store(flat->normals[0] + at, normal.x.lanes);
            store(flat->normals[1] + at, normal.y.lanes);
            store(flat->normals[2] + at, normal.z.lanes);
        }
    }
    flat->cluster_firsts[cluster] = corner_around(firsts, 1);
    flat->cluster_lasts[cluster] = corner_around(lasts, -1);
}
