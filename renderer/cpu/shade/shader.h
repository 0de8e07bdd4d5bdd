// The part of shaders/lib that shades a material, as a class over a group of pixels. C++ only.
#pragma once

extern "C" {
#include "renderer/cpu/shade/group.h"
}

#include "renderer/cpu/shade/host.h"

namespace ff_shading {

#define MATERIAL (*material)
#define LAMP(index) lighting.lamps[local.lamps[index]]
#define SHADOW(index) lighting.shadows[index]

// Features beyond IN_VIEW and IN_MATERIAL are known to be off.
template <uint32_t IN_VIEW, uint32_t IN_MATERIAL> struct Shader : ViewHost<IN_VIEW> {
    USING_VIEW_HOST(ViewHost<IN_VIEW>);
    const ff_local_lighting &local;
    const ff_material_record *material;
    const uint32_t features;
    const ff_pixel_group *group = nullptr;
    uint32_t maps = 0;
    uint32_t cursor = 0; // of the group's pixels that are being shaded

#include "shaders/lib/view.glsl"

#include "shaders/lib/display.glsl"
#include "shaders/lib/environment.glsl"
#include "shaders/lib/ggx.glsl"
#include "shaders/lib/openness.glsl"
#include "shaders/lib/shadow_filter.glsl"

#include "shaders/lib/lobe_rays.glsl"
#include "shaders/lib/material.glsl"
#include "shaders/lib/pbr.glsl"
#include "shaders/lib/phong.glsl"
#include "shaders/lib/shadows.glsl"
#include "shaders/lib/surface.glsl"
#include "shaders/lib/thin_film.glsl"

#include "shaders/lib/area_light.glsl"
#include "shaders/lib/ground_alpha.glsl"
#include "shaders/lib/soft_shadows.glsl"

#include "shaders/lib/ground.glsl"
#include "shaders/lib/lights.glsl"
#include "shaders/lib/shade.glsl"

    Shader(const ff_local_lighting &given, const ff_material_record *record, uint32_t of_material)
        : ViewHost<IN_VIEW>{*given.lighting}, local(given), material(record),
          features(of_material) {
    }

    bool in_material(uint32_t feature) {
        return (features & feature & IN_MATERIAL) != 0;
    }

    real read(const ff_group_values &values) {
        return real(load(values + cursor));
    }

    vec3 read3(const ff_group_values *values) {
        return vec3(read(values[0]), read(values[1]), read(values[2]));
    }

    vec4 read4(const ff_group_values *values) {
        return vec4(read3(values), read(values[3]));
    }

    bool has_map(int slot) {
        return (maps >> slot & 1) != 0;
    }

    vec4 map_texel(int slot) {
        return read4(group->texels[group->texels_of[slot]]);
    }

    real finest_alpha() {
        return read(group->finest_alpha);
    }

    vec4 map_tangent(int slot) {
        return read4(group->tangents[slot == FF_MAP_NORMAL             ? FF_NORMAL_TANGENT
                                     : slot == FF_MAP_CLEARCOAT_NORMAL ? FF_COAT_TANGENT
                                                                       : FF_STRETCH_TANGENT]);
    }

    vec4 object_row(int row) {
        return group ? vec4(group->object[row]) : vec4(0);
    }

    int lamp_count() {
        return (int)local.lamp_count;
    }

    // The overview's share does not depend on where the tile ends, so tiles join.
    vec4 backdrop_texel(const vec2 &uv, real level) {
        const vec4 own = sampled(lighting.backdrop, uv, level);
        const ff_far_backdrop &far = lighting.far_backdrop;
        if (far.reach == 0) {
            return own;
        }
        const real away = length(uv * VIEW.size - pixel_here()) + exp2(level + 1);
        const real share = clamp(max(away * (2 / far.reach) - 1, level - far.first_level), 0, 1);
        const vec4 coarse =
            sampled(far.sampler, uv * far.scale + far.offset, max(level - far.first_level, 0));
        return own * (1 - share) + coarse * share;
    }

    vec4 relief_at(const vec2 &pixel) {
        return read_at(lighting.openness.relief, pixel);
    }

    vec4 occlusion_at(const vec2 &pixel) {
        const ff_planes &planes = lighting.openness.occlusion;
        return in_view(FF_SKY_OCCLUSION) ? read_at(planes, pixel)
                                         : vec4(read_at(planes, 0, index_in(planes, pixel)));
    }

    vec4 hidden_at(const vec2 &pixel) {
        return read_at(lighting.openness.hidden, pixel);
    }

    real contact_texel(const vec2 &uv) {
        const ff_planes &map = lighting.contact;
        vec2 place = clamp(uv * (float)map.width - 0.5F, 0, (float)map.width - 1.001F);
        lane_array corner;
        spill(&corner, index_in(map, place));
        const addresses from = addresses_of(map.channels[0], corner.at, sizeof(float));
        floats top[2];
        floats bottom[2];
        gather_pairs(&from, 0, top);
        gather_pairs(&from, (int64_t)sizeof(float) * map.stride, bottom);
        return mix(mix(real(top[0]), real(top[1]), fract(place.x)),
                   mix(real(bottom[0]), real(bottom[1]), fract(place.x)), fract(place.y));
    }

    Texels shadow_texels(int shadow, real map, const vec2 &corner, mask wanted) {
        const ff_page_table &table = lighting.page_tables[shadow];
        const ints which = truncated(map.lanes) & wanted.lanes;
        const floats firsts[2] = {corner.x.lanes, corner.y.lanes};
        ints pages[2];
        ints texels[2];
        FF_UNROLL for (int axis = 0; axis < 2; axis++) {
            const ints texel =
                (truncated(firsts[axis]) + look_up(table.starts[axis], which)) & wanted.lanes;
            pages[axis] = truncated((to_floats(texel) + 0.5F) * (1.0F / FF_PAGE_STEP));
            texels[axis] = texel - pages[axis] * (int32_t)FF_PAGE_STEP;
        }
        lane_array page;
        lane_array texel;
        spill(&page,
              choose_ints(wanted.lanes, (which * table.across + pages[1]) * table.across + pages[0],
                          all_ints(table.blank)));
        spill(&texel, texels[1] * (int32_t)FF_PAGE_SIDE + texels[0]);
        addresses from;
        FF_UNROLL for (int lane = 0; lane < FF_LANES; lane++) {
            const float *found = __atomic_load_n(&table.pages[page.at[lane]], __ATOMIC_ACQUIRE);
            if (__builtin_expect(found == nullptr, 0)) {
                found = lighting.find_page(lighting.pages, local.tools, shadow, page.at[lane]);
            }
            from.at[lane] = found + texel.at[lane];
        }
        Texels result;
        FF_UNROLL for (int row = 0; row < 4; row++) {
            floats values[4];
            gather_quads(&from, (int64_t)sizeof(float) * FF_PAGE_SIDE * row, values);
            result.rows[row] = vec4(values);
        }
        return result;
    }

    void write3(ff_group_values *values, const vec3 &value) {
        store(values[0] + cursor, value.x.lanes);
        store(values[1] + cursor, value.y.lanes);
        store(values[2] + cursor, value.z.lanes);
    }

    vec2 pixel_here() {
        return vec2(read(group->pixel[0]), read(group->pixel[1]));
    }

    vec4 color_here() {
        Fragment fragment;
        fragment.pixel = pixel_here();
        fragment.normal = read3(group->normal);
        fragment.bent = read3(group->bent);
        fragment.to_eye = read3(group->to_eye);
        fragment.plain = read4(group->plain);
        fragment.scale = read(group->scale);
        fragment.site.position = position_at(fragment.pixel, read(group->z));
        fragment.site.setup = read(group->setup);
        if (in_view(FF_SHADOWS)) {
            fragment.site.face = read3(group->face);
            fragment.site.bulge =
                smooth_bulge(fragment.normal, read(group->size), read(group->turn));
        }
        vec4 color = shade(fragment);
        real alpha = clamp(color.w, 0, 1);
        if (in_material(FF_TRANSMISSION) && !in_material(FF_BLENDED | FF_UNLIT)) {
            return vec4(vec3(color) * alpha, -alpha); // the sign makes it replace what is behind it
        }
        return in_material(FF_BLENDED) ? vec4(vec3(color) * alpha, alpha) : color;
    }

    vec4 data_here() {
        switch (group->kind) {
        case FF_SHADE_NORMAL:
            return vec4(normal_in_world(pixel_here(), read3(group->normal)), 0);
        case FF_SHADE_ALBEDO:
            return vec4(albedo_of(read4(group->plain)), 0);
        case FF_SHADE_PRESENCE:
            return vec4(select(is_present(read4(group->plain), group->least_alpha), 1, 0));
        case FF_SHADE_CASTING:
            return vec4(select(stops_light(read4(group->plain), group->least_alpha), 1, 0));
        default:
            return vec4(read3(group->normal), read(group->z));
        }
    }
};

} // namespace ff_shading
