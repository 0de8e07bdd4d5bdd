// Sums the lights on a surface: the view's suns, then the lamps.
// After: area_light, soft_shadows. Host: `int lamp_count()` and LAMP(index), the ff_lamp_record of each lamp
// that may reach the site; `vec4 object_row(int)`, the node's transform to the camera.

// `light` is what would arrive if nothing were in the way.
vec3 reflect_if_reached(IN(Surface) surface, IN(Site) site, vec3 to_light, vec3 light, float setup, int shadow) {
    mask reached = faces_light(surface, to_light) && total(light) > 0.0;
    if (in_view(FF_LIGHT_SETUPS)) {
        reached = reached && site.setup == setup;
    }
    if (in_view(FF_SHADOWS) && shadow >= 0 && some(reached)) {
        real lit = shadow_at(shadow, site, reached);
        light *= lit;
        reached = reached && lit > 0.0;
    }
    if (!some(reached)) {
        return vec3(0.0);
    }
    return select(reached, light * reflect_light(surface, to_light), vec3(0.0));
}

vec3 turned_with_lamp(IN(ff_lamp_record) lamp, vec3 direction) {
    return lamp.on_object != 0 ? turned(object_row(0), object_row(1), object_row(2), direction) : direction;
}

// `offset` leads to the lamp's centre, and `fade` is what its range leaves.
vec3 reflect_wide_lamp(IN(Surface) surface, IN(Site) site, IN(ff_lamp_record) lamp, vec3 offset, real fade, int shadow) {
    const float DISC_OF_SAME_AREA = 1.128;
    Rectangle shape;
    shape.centre = offset;
    shape.half_width = turned_with_lamp(lamp, lamp.half_width);
    shape.half_height = turned_with_lamp(lamp, lamp.half_height);
    mask reached = fade > 0.0 && (in_view(FF_LIGHT_SETUPS) ? site.setup : real(lamp.setup)) == lamp.setup;
    vec3 radiance = vec3(0.0);
    if (lamp.shape == FF_LAMP_DISC) {
        reached = reached && faces_light(surface, offset);
        radiance = reflect_disc(surface, offset, lamp.radius);
    } else {
        real matte = matte_share(shape, in_material(FF_PHONG) ? surface.phong.normal : surface.base.normal);
        reached = reached && matte > 0.0 && dot(offset, turned_with_lamp(lamp, lamp.to_light)) > 0.0;
        if (some(reached)) {
            radiance = reflect_area(surface, shape, matte) * fade;
        }
    }
    if (in_view(FF_SHADOWS) && shadow >= 0 && some(reached)) {
        float scale = lamp.shape == FF_LAMP_DISC ? 1.0 : DISC_OF_SAME_AREA;
        radiance *= soft_shadow_at(shadow, site, shape.half_width * scale, shape.half_height * scale, reached);
    }
    return select(reached, radiance * lamp.color, vec3(0.0));
}

// What a lamp's range leaves of its light, at a distance whose square this is.
real lamp_fade(IN(ff_lamp_record) lamp, real squared) {
    real fade = squared * lamp.inverse_range_squared;
    return max(1.0 - fade * fade, 0.0);
}

// What its cone and its attenuation leave. `cosine` is of the angle from its axis.
real lamp_falloff(IN(ff_lamp_record) lamp, real cosine, real far) {
    real inside = clamp(cosine * lamp.cone_scale + lamp.cone_offset, 0.0, 1.0);
    return (lamp.cone_squared != 0 ? inside * inside : inside) / max(dot(lamp.falloff, vec3(1.0, far, far * far)), 1e-12);
}

vec3 reflect_lamp(IN(Surface) surface, IN(Site) site, IN(ff_lamp_record) lamp, bool shadowed) {
    bool shaped = in_view(FF_LAMP_SHAPES);
    vec3 place = lamp.position;
    vec3 axis = lamp.to_light;
    if (in_view(FF_OBJECT_LIGHTS) && lamp.on_object != 0) {
        place = moved(object_row(0), object_row(1), object_row(2), place);
        axis = unit(turned(object_row(0), object_row(1), object_row(2), axis));
    }
    vec3 offset = shaped && lamp.directional != 0 ? axis : place - site.position;
    real squared = max(dot(offset, offset), 1e-12);
    real strength = lamp_fade(lamp, squared);
    if (!some(strength > 0.0)) {
        return vec3(0.0);
    }
    real inverse = inversesqrt(squared);
    vec3 to_light = offset * inverse;
    if (in_view(FF_WIDE_LIGHTS) && lamp.shape != FF_LAMP_POINT) {
        return reflect_wide_lamp(surface, site, lamp, offset, strength, shadowed ? lamp.shadow : -1);
    }
    strength *= shaped ? lamp_falloff(lamp, dot(to_light, axis), squared * inverse) : inverse * inverse;
    return reflect_if_reached(surface, site, to_light, lamp.color * strength, lamp.setup, shadowed ? lamp.shadow : -1);
}

vec3 reflect_lights(IN(Surface) surface, IN(Site) site, bool shadowed) {
    vec3 radiance = vec3(0.0);
    for (int sun = 0; sun < VIEW.sun_count; sun++) {
        radiance += reflect_if_reached(surface, site, vec3(VIEW.sun_direction[sun]), vec3(VIEW.sun_color[sun]),
                                       VIEW.sun_direction[sun].w, shadowed ? int(VIEW.sun_color[sun].w) : -1);
    }
    for (int index = 0; in_view(FF_LAMPS) && index < lamp_count(); index++) {
        radiance += reflect_lamp(surface, site, LAMP(index), shadowed);
    }
    return radiance;
}

// All light that a surface reflects. `normal` is the smooth one. A model's own `occlusion` stands in
// for shadows that the sky maps really find.
vec3 reflect_all(IN(Surface) surface, IN(Site) site, vec2 pixel, vec3 normal, real occlusion) {
    vec3 far = reflect_far_light(surface, openness_at(pixel, site.position, normal));
    return (in_view(FF_SKY_OCCLUSION) ? far : far * occlusion) + reflect_lights(surface, site, true);
}
