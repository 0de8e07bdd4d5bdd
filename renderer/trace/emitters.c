#include "renderer/trace/emitters.h"

#include <stdlib.h>

#include "renderer/cpu/texture/sampler.h"

enum { MOST_EMITTERS = 1 << 18 };

static ff_vec3 corner_of(const ff_traced_item *item, uint32_t vertex) {
    const ff_vec3 position = ff_vec3_of(&item->mesh->positions[3 * (size_t)vertex]);
    ff_vec3 placed;
    for (int axis = 0; axis < 3; axis++) {
        placed.at[axis] =
            ff_dot(ff_vec3_of(item->to_rays[axis]), position) + item->to_rays[axis][3];
    }
    return placed;
}

// The middle of a triangle in a map, and the level at which a texel is about as large.
static void find_place(const ff_mesh *mesh, const ff_texture_use *use, size_t triangle,
                       float place[3]) {
    const float *uvs = mesh->uvs[use->sampling.uv_set];
    const float sides[2] = {(float)use->texture->width, (float)use->texture->height};
    float widest = 1;
    for (int axis = 0; axis < 2; axis++) {
        const float *row = use->sampling.matrix[axis];
        float low = INFINITY;
        float high = -INFINITY;
        for (size_t at = 0; at < 3; at++) {
            size_t first = 2 * (size_t)mesh->indices[3 * triangle + at];
            float own = row[2] + (uvs ? row[0] * uvs[first] + row[1] * uvs[first + 1] : 0);
            low = fminf(low, own);
            high = fmaxf(high, own);
        }
        place[axis] = (low + high) / 2;
        widest = fmaxf(widest, (high - low) * sides[axis]);
    }
    place[2] = log2f(widest);
}

static void weigh_by_map(const ff_mesh *mesh, const ff_texture_use *use, ff_emitter *triangles) {
    const size_t count = mesh->index_count / 3;
    ff_sampling smooth = use->sampling;
    smooth.minify = smooth.magnify = FF_FILTER_LINEAR;
    smooth.mips = FF_MIPS_LINEAR;
    ff_sampler sampler;
    ff_sampler_start(&sampler, use->texture, &smooth);
    for (size_t first = 0; first < count; first += FF_LANES) {
        floats places[3];
        for (size_t lane = 0; lane < FF_LANES; lane++) {
            float place[3];
            find_place(mesh, use, FF_MIN(first + lane, count - 1), place);
            for (int at = 0; at < 3; at++) {
                places[at][lane] = place[at];
            }
        }
        floats texel[4];
        ff_sample(&sampler, places, texel);
        const floats grey = (texel[0] + texel[1] + texel[2]) / 3;
        for (size_t lane = 0; lane < FF_LANES && first + lane < count; lane++) {
            triangles[first + lane].luminance *= grey[lane];
        }
    }
}

static void list_triangles(const ff_traced_item *item, const ff_look *look, ff_emitter *triangles) {
    const ff_mesh *mesh = item->mesh;
    const ff_float3 glow = look->material.record.emissive;
    const int second = item->mirror < 0 ? 1 : 2;
    for (size_t at = 0; at < mesh->index_count / 3; at++) {
        const uint32_t *vertices = &mesh->indices[3 * at];
        const ff_vec3 corner = corner_of(item, vertices[0]);
        ff_emitter *emitter = &triangles[at];
        *emitter = (ff_emitter){.two_sided = (look->features & FF_TWO_SIDED) != 0,
                                .luminance = glow.x / 3 + glow.y / 3 + glow.z / 3};
        ff_vec3_store(corner, emitter->corner);
        ff_vec3_store(ff_subtract(corner_of(item, vertices[3 - second]), corner), emitter->first);
        ff_vec3_store(ff_subtract(corner_of(item, vertices[second]), corner), emitter->second);
    }
    if (look->material.maps & FF_BIT(FF_MAP_EMISSIVE)) {
        weigh_by_map(mesh, &look->material.source.maps[FF_MAP_EMISSIVE], triangles);
    }
}

static double area_of(const ff_emitter *emitter) {
    return ff_length(ff_cross(ff_vec3_of(emitter->first), ff_vec3_of(emitter->second))) / 2;
}

static double power_of(const ff_emitter *emitter) {
    double power = area_of(emitter) * emitter->luminance;
    return isfinite(power) ? power : 0;
}

static void share_out(ff_emitters *emitters) {
    ff_emitter *triangles = emitters->triangles.items;
    float *shares = emitters->shares.items;
    double all_power = 0;
    for (size_t at = 0; at < emitters->triangles.count; at++) {
        all_power += power_of(&triangles[at]);
    }
    double power = 0;
    shares[0] = 0;
    for (size_t at = 0; all_power > 0 && at < emitters->triangles.count; at++) {
        power += power_of(&triangles[at]);
        shares[at + 1] = (float)(power / all_power);
        float share = shares[at + 1] - shares[at];
        triangles[at].density = share > 0 ? (float)(share / area_of(&triangles[at])) : 0;
    }
    emitters->shares.count = all_power > 0 ? emitters->triangles.count + 1 : 0;
}

bool ff_emitters_list(ff_emitters *emitters, ff_traced_items *items) {
    emitters->triangles.count = 0;
    for (size_t at = 0; at < items->items.count; at++) {
        ff_traced_item *item = &items->items.items[at];
        const ff_look *look = item->look == FF_NO_INDEX ? NULL : &items->looks.items[item->look];
        const size_t first = emitters->triangles.count;
        const size_t end = first + item->mesh->index_count / 3;
        if (!look || end > MOST_EMITTERS ||
            (look->features & (FF_EMISSION | FF_UNLIT | FF_POINTS_OR_LINES)) != FF_EMISSION) {
            continue;
        }
        if (!ff_array_reserve(&emitters->triangles, end)) {
            return false;
        }
        list_triangles(item, look, &emitters->triangles.items[first]);
        item->first_emitter = (int32_t)first;
        emitters->triangles.count = end;
    }
    if (!ff_array_reserve(&emitters->shares, emitters->triangles.count + 1)) {
        return false;
    }
    share_out(emitters);
    return true;
}

void ff_emitters_free(ff_emitters *emitters) {
    free(emitters->triangles.items);
    free(emitters->shares.items);
}
