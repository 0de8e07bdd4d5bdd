#include "renderer/cpu/shade/shader.h"

extern "C" {
#include "renderer/cpu/shade/shaders.h"
}

namespace ff_shading {
namespace {

template <uint32_t IN_VIEW, uint32_t IN_MATERIAL, bool COLOR>
FF_FLATTEN __attribute__((noinline)) void shade_each(const ff_local_lighting &local,
                                                     ff_pixel_group &group) {
    Shader<IN_VIEW, IN_MATERIAL> shader(local, group.material, group.features);
    shader.group = &group;
    shader.maps = group.maps;
    // Each of these waits for roots and divisions, which overlap only in a short loop.
    for (; COLOR && !shader.in_material(FF_UNLIT) && shader.cursor < group.count;
         shader.cursor += FF_LANES) {
        shader.write3(group.bent, shader.shading_normal(shader.read3(group.normal)));
        shader.write3(group.to_eye, shader.direction_to_eye(shader.position_at(
                                        shader.pixel_here(), shader.read(group.z))));
    }
    for (shader.cursor = 0; shader.cursor < group.count; shader.cursor += FF_LANES) {
        vec4 value;
        if constexpr (COLOR) {
            value = shader.color_here();
        } else {
            value = shader.data_here();
        }
        shader.write3(group.result, vec3(value));
        store(group.result[3] + shader.cursor, value.w.lanes);
    }
}

constexpr uint32_t ANY = UINT32_MAX;
constexpr uint32_t CORE = ~(FF_BEYOND_CORE & ~FF_BLENDED);
constexpr uint32_t RARE_IN_VIEW =
    FF_RGBP_ATLAS | FF_LOBE_RAYS | FF_OBJECT_LIGHTS | FF_SKY_OCCLUSION | FF_WIDE_LIGHTS;

using GroundShader = Shader<ANY, FF_PHONG>;
constexpr ff_material_record MATTE = {};

// Lists the lamps that reach the ground in an area.
void find_ground_lamps(GroundShader &shader, ff_area area, const vec2 &offset,
                       ff_local_lighting &local, uint32_t *lamps) {
    vec3 low(3e38F);
    vec3 high(-3e38F);
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x += FF_LANES) {
            vec2 pixel = centres_from(x, y) + offset;
            real z = shader.ground_relief(pixel).w;
            low = select(z > 0, min(shader.position_at(pixel, z), low), low);
            high = select(z > 0, max(shader.position_at(pixel, z), high), high);
        }
    }
    const floats corners[2][3] = {{low.x.lanes, low.y.lanes, low.z.lanes},
                                  {high.x.lanes, high.y.lanes, high.z.lanes}};
    local.lamps = lamps;
    local.lamp_count = ff_lamps_reaching(local.lighting, corners[0], corners[1], lamps);
}

} // namespace
} // namespace ff_shading

using namespace ff_shading;

// The usual views and materials get code that is compiled without the rest, which keeps more of it
// in registers.
void ff_shade_group(const ff_local_lighting *local, ff_pixel_group *group) {
    uint32_t in_view = local->lighting->features;
    if (group->kind != FF_SHADE_COLOR) {
        shade_each<FF_ORTHOGRAPHIC, ANY, false>(*local, *group);
    } else if (in_view & FF_WIDE_LIGHTS) {
        shade_each<ANY, ANY, true>(*local, *group);
    } else if ((group->features & ~CORE) || (in_view & RARE_IN_VIEW)) {
        shade_each<~FF_WIDE_LIGHTS, ANY, true>(*local, *group);
    } else if (in_view & (FF_LAMPS | FF_SHADOWS | FF_CREASES)) {
        shade_each<~RARE_IN_VIEW, CORE, true>(*local, *group);
    } else {
        shade_each<~(RARE_IN_VIEW | FF_LAMPS | FF_SHADOWS | FF_CREASES), CORE, true>(*local,
                                                                                     *group);
    }
}

FF_FLATTEN void ff_add_ground_relief(const ff_lighting *lighting, ff_area area,
                                     const ff_planes *relief) {
    const ff_local_lighting local = {lighting};
    GroundShader shader(local, &MATTE, FF_PHONG);
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x += FF_LANES) {
            vec4 solid = read_row(*relief, x, y);
            write_row(*relief, x, y,
                      select(solid.w == 0, shader.ground_relief(centres_from(x, y)), solid));
        }
    }
}

FF_FLATTEN void ff_shade_behind(ff_local_lighting *local, uint32_t *lamps, ff_area area,
                                ff_float2 offset, bool sky, const ff_planes *wanted,
                                const ff_planes *light) {
    GroundShader shader(*local, &MATTE, FF_PHONG);
    if (shader.in_view(FF_GROUND) && shader.in_view(FF_LAMPS)) {
        find_ground_lamps(shader, area, offset, *local, lamps);
    }
    for (int32_t y = 0; y < area.bottom - area.top; y++) {
        for (int32_t x = 0; x < area.right - area.left; x += FF_LANES) {
            if (!bits_of(load_ints(ff_plane_at(wanted, 0, x, y)))) {
                continue;
            }
            vec2 pixel = centres_from(area.left + x, area.top + y) + offset;
            vec4 color =
                sky ? vec4(clamp(shader.sky_at(pixel), 0, GroundShader::BRIGHTEST), 1) : vec4(0);
            real z = shader.in_view(FF_GROUND) ? shader.ground_relief(pixel).w : real(0);
            if (some(z > 0)) {
                real lost = select(z > 0, shader.ground_shadow(pixel, z), 0);
                color = color * (1 - lost) + vec4(vec3(0), lost);
            }
            write_row(*light, x, y, color);
        }
    }
}
