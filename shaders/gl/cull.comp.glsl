// One work group for each run. It tests each of the run's items for each camera, writes those that
// may be seen as instances, in that order, and then the command that draws them.
#include "gl/host/tally.glsl"

const uint THREADS = 64u;
const uint MOST_SHOTS = 64u; // FF_MAX_BATCHED_SHOTS
layout(local_size_x = 64) in;

// These three mirror ff_gl_run, item_record and ff_gl_camera. Transforms are rows.
struct Run {
    vec3 centre;
    uint first_rank;
    vec3 half_size;
    uint item_count;
    uint index_count, first_index, first_vertex, first_slot;
    uint first_element, material, triangles, vertex_words;
};

struct Item {
    dvec4 to_world[3];
    vec4 color;
    uint number, light_setup, casts, unused;
#ifdef OBJECTS
    dvec4 object_to_world[3];
#endif
};

struct Camera {
    dvec4 to_camera[3];
    vec4 planes[6]; // in its own space; each normal's parts add up to 1
    uint shot, casters;
    uint unused[6];
};

// See varyings.glsl.
struct Instance {
    vec4 to_camera[3];
    vec4 color;
    uvec4 numbers;
    uvec4 places;
#ifdef OBJECTS
    vec4 object[3];
#endif
};

struct Command {
    uint index_count, instance_count, first_index, first_vertex, first_instance;
};

layout(std430, binding = 0) readonly buffer Runs { Run u_runs[]; };
layout(std430, binding = 1) readonly buffer Items { Item u_items[]; };
layout(std430, binding = 2) readonly buffer Moved { Item u_moved[]; };
layout(std430, binding = 3) readonly buffer Order { uvec2 u_order[]; }; // as in ff_gl_items
layout(std430, binding = 4) readonly buffer Cameras { Camera u_cameras[]; };
layout(std430, binding = 5) writeonly buffer Instances { Instance u_instances[]; };
layout(std430, binding = 6) writeonly buffer Commands { Command u_commands[]; };

layout(location = 0) uniform uvec2 u_counts; // of cameras, and of moves
layout(location = 1) uniform uvec3 u_firsts; // the run of group 0; the rank and the slot that are bound first

shared uint s_kept[THREADS / 32u]; // a bit for each thread

// As its last move up to this shot left it.
Item item_in_shot(uint rank, uint shot) {
    uint low = 0u;
    uint high = u_counts.y;
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (u_order[middle].x <= rank * MOST_SHOTS + shot) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    if (low > 0u && u_order[low - 1u].x / MOST_SHOTS == rank) {
        return u_moved[u_order[low - 1u].y];
    }
    return u_items[rank - u_firsts.y];
}

// Positions are doubles until they are relative to the camera.
vec4 row_after(dvec4 row, dvec4 first[3]) {
    return vec4(row.x * first[0] + row.y * first[1] + row.z * first[2] + dvec4(0.0, 0.0, 0.0, row.w));
}

bool may_be_seen(Run run, vec4 to_camera[3], uint camera) {
    // Far more than rounding can move a corner by, here or where it is drawn.
    vec4 farthest = vec4(abs(run.centre) + run.half_size, 1.0);
    float slack = 4e-6 * (dot(abs(to_camera[0]), farthest) + dot(abs(to_camera[1]), farthest) + dot(abs(to_camera[2]), farthest));
    bool outside = false;
    for (int at = 0; at < 6; at++) {
        vec4 plane = u_cameras[camera].planes[at];
        vec4 local = plane.x * to_camera[0] + plane.y * to_camera[1] + plane.z * to_camera[2];
        outside = outside || dot(local, vec4(run.centre, 1.0)) + dot(abs(local.xyz), run.half_size) + plane.w + slack < 0.0;
    }
    return !outside;
}

bool find_instance(Run run, uint rank, uint camera, out Instance instance) {
    Item item = item_in_shot(rank, u_cameras[camera].shot);
    for (int row = 0; row < 3; row++) {
        instance.to_camera[row] = row_after(u_cameras[camera].to_camera[row], item.to_world);
#ifdef OBJECTS
        instance.object[row] = row_after(u_cameras[camera].to_camera[row], item.object_to_world);
#endif
    }
    instance.color = item.color;
    instance.numbers = uvec4(item.number, run.first_element, item.light_setup, camera);
    instance.places = uvec4(run.material, run.first_index, (run.first_vertex + 1u) * run.vertex_words - 4u, run.vertex_words);
    return (item.casts != 0u || u_cameras[camera].casters == 0u) && may_be_seen(run, instance.to_camera, camera);
}

void add_to_tally(uint camera, uint triangles) {
    uint shot = u_cameras[camera].shot;
    if (atomicAdd(u_tallies[shot].triangles, triangles) > ~triangles) {
        atomicAdd(u_tallies[shot].triangles_high, 1u);
    }
    if (u_cameras[camera].casters == 0u) {
        u_tallies[shot].passed = 1u;
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    uint bit = 1u << thread % 32u;
    Run run = u_runs[u_firsts.x + gl_WorkGroupID.x];
    uint pairs = run.item_count * u_counts.x;
    uint first_instance = run.first_slot * u_counts.x;
    uint written = 0u;
    for (uint first = 0u; first < pairs; first += THREADS) {
        if (bit == 1u) {
            s_kept[thread / 32u] = 0u;
        }
        memoryBarrierShared();
        barrier();
        uint pair = min(first + thread, pairs - 1u);
        uint camera = pair / run.item_count;
        Instance instance;
        bool kept = first + thread < pairs && find_instance(run, run.first_rank + pair % run.item_count, camera, instance);
        if (kept) {
            atomicOr(s_kept[thread / 32u], bit);
        }
        memoryBarrierShared();
        barrier();
        uvec2 bits = uvec2(s_kept[0], s_kept[1]);
        if (kept) {
            ivec2 before = bitCount(bits & (thread < 32u ? uvec2(bit - 1u, 0u) : uvec2(~0u, bit - 1u)));
            u_instances[first_instance - u_firsts.z + written + uint(before.x + before.y)] = instance;
            add_to_tally(camera, run.triangles);
        }
        written += uint(bitCount(bits.x) + bitCount(bits.y));
        barrier();
    }
    if (thread == 0u) {
        u_commands[u_firsts.x + gl_WorkGroupID.x] = Command(run.index_count, written, run.first_index, run.first_vertex, first_instance);
    }
}
