// Reads a material into a Surface, and lights it.
// After: lights, thin_film, material. Host: `vec4 backdrop_texel(vec2 uv, real level)`, trilinear, of
// what has been drawn so far as radiance_of gives it.

// A surface at one sample.
struct Fragment {
    vec2 pixel;
    Site site;
    vec3 normal; // smooth, of the side that is seen
    vec4 plain;  // as base_color takes it
    real scale;  // of the mesh into metres
    vec3 bent;   // shading_normal(normal)
    vec3 to_eye; // direction_to_eye(site.position)
};

vec4 read_dielectric(INOUT(vec2) finish) {
    if (!in_material(FF_SPECULAR_GLOSSINESS | FF_SPECULAR_TINT)) {
        return core_dielectric(MATERIAL.specular);
    }
    vec4 specular = vec4(MATERIAL.specular_color, 1.0) * map_factor(FF_MAP_SPECULAR_COLOR);
    float head_on = (MATERIAL.ior - 1.0) / (MATERIAL.ior + 1.0);
    vec4 dielectric = vec4(min(vec3(specular) * (head_on * head_on), 1.0), 1.0) * MATERIAL.specular;
    if (in_material(FF_SPECULAR_GLOSSINESS)) {
        finish = vec2(0.0, 1.0 - (1.0 - MATERIAL.roughness) * specular.w);
        dielectric = vec4(min(vec3(specular), 1.0), min(50.0 * largest(vec3(specular)), 1.0));
    }
    return dielectric * map_factor(FF_MAP_SPECULAR).w;
}

void read_base(INOUT(Pbr) base, vec3 to_eye, vec3 normal, vec3 color) {
    color = clamp(color, 0.0, 1.0);
    vec2 finish = metallic_roughness();
    vec4 dielectric = read_dielectric(finish);
    vec3 metal = color;
    if (in_material(FF_IRIDESCENCE)) {
        real share = MATERIAL.iridescence * map_factor(FF_MAP_IRIDESCENCE).x;
        real thickness = mix(MATERIAL.iridescence_thickness.x, MATERIAL.iridescence_thickness.y,
                             map_factor(FF_MAP_IRIDESCENCE_THICKNESS).y);
        real cosine = clamp(dot(normal, to_eye), 0.0, 1.0);
        vec3 bare = vec3(dielectric);
        dielectric = vec4(mix(bare, under_film(bare, cosine, MATERIAL.iridescence_ior, thickness), share), dielectric.w);
        metal = mix(metal, under_film(metal, cosine, MATERIAL.iridescence_ior, thickness), share);
    }
    make_pbr(base, to_eye, normal, color, finish, dielectric, metal);
}

// Without a map of its own, it follows the normal map's coordinates.
void read_anisotropy(INOUT(Surface) surface, vec3 normal) {
    vec3 stretch = vec3(MATERIAL.anisotropy_direction, MATERIAL.anisotropy);
    if (has_map(FF_MAP_ANISOTROPY)) {
        vec4 texel = map_texel(FF_MAP_ANISOTROPY);
        vec2 way = 2.0 * vec2(texel) - 1.0;
        stretch = vec3(stretch.x * way.x - stretch.y * way.y, stretch.y * way.x + stretch.x * way.y, stretch.z * texel.z);
    }
    Frame frame = tangent_frame(normal, has_map(FF_MAP_ANISOTROPY) ? FF_MAP_ANISOTROPY : FF_MAP_NORMAL);
    vec3 tangent = out_of_frame(frame, vec3(stretch.x, stretch.y, 0.0));
    tangent = unit(tangent - surface.base.normal * dot(surface.base.normal, tangent));
    mask found = dot(tangent, tangent) > 0.5; // not without texture coordinates
    surface.tangent = select(found, tangent, unit(cross(surface.base.normal, vec3(0.36, 0.48, 0.8))));
    surface.anisotropy = select(found, min(abs(stretch.z), 1.0), real(0.0));
}

void read_layers(INOUT(Surface) surface, IN(Fragment) fragment, vec3 color) {
    read_base(surface.base, fragment.to_eye, fragment.bent, color);
    if (in_material(FF_ANISOTROPY)) {
        read_anisotropy(surface, fragment.normal);
    }
    if (in_material(FF_SHEEN)) {
        surface.sheen = MATERIAL.sheen_color * vec3(map_factor(FF_MAP_SHEEN_COLOR));
        surface.sheen_roughness = clamp(MATERIAL.sheen_roughness * map_factor(FF_MAP_SHEEN_ROUGHNESS).w, 0.1, 1.0);
    }
    if (in_material(FF_CLEARCOAT)) {
        real roughness = MATERIAL.clearcoat_roughness * map_factor(FF_MAP_CLEARCOAT_ROUGHNESS).y;
        surface.clearcoat = min(MATERIAL.clearcoat * map_factor(FF_MAP_CLEARCOAT).x, 1.0);
        make_pbr(surface.coat, fragment.to_eye, bent_normal(fragment.normal, FF_MAP_CLEARCOAT_NORMAL, MATERIAL.clearcoat_normal_scale),
                 vec3(0.0), vec2(0.0, roughness), core_dielectric(1.0), vec3(0.0));
    }
}

void read_phong(INOUT(Phong) phong, IN(Fragment) fragment, vec3 color) {
    phong.normal = fragment.bent;
    phong.to_eye = fragment.to_eye;
    phong.ambient = MATERIAL.phong_ambient *
                    (has_map(FF_MAP_AMBIENT) ? vec3(fragment.plain) * vec3(map_texel(FF_MAP_AMBIENT)) : color);
    phong.diffuse = MATERIAL.phong_diffuse * color;
    phong.specular = MATERIAL.phong_specular * vec3(map_factor(FF_MAP_SPECULAR_COLOR));
}

// `blur` is a radius in pixels. Taps on a spiral hide the blocks of the coarse levels.
vec4 backdrop_at(vec2 pixel, real blur) {
    const int TAPS = 8;
    real level = log2(max(blur, 1.0));
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < TAPS; tap++) {
        real turn = 2.4 * float(tap);
        vec2 offset = vec2(cos(turn), sin(turn)) * sqrt(real((float(tap) + 0.5) / float(TAPS))) * blur;
        sum += backdrop_texel((pixel + offset) / VIEW.size, level);
    }
    return sum / float(TAPS);
}

// One alpha cannot filter colours. This is the premultiplied colour that looks like a filter which
// passes these shares, once its sRGB values are laid over white.
vec4 as_tinted_pane(vec3 passed) {
    vec3 stopped = max(1.0 - to_srgb(passed), 0.0);
    real alpha = largest(stopped);
    vec3 color = (alpha - stopped) / max(alpha, 1e-6);
    return vec4(from_srgb(color.x), from_srgb(color.y), from_srgb(color.z), 1.0) * alpha;
}

// KHR_materials_transmission and _volume: the light that comes through a surface from what was
// drawn behind it, or from the environment where nothing was. `passed` is the share that gets in.
// If the background shows instead, `open` is set to the share of that which does.
vec3 light_through(IN(Pbr) surface, IN(Fragment) fragment, vec3 passed, INOUT(real) open) {
    real thickness = MATERIAL.thickness * fragment.scale * map_factor(FF_MAP_THICKNESS).y;
    // In glTF an index of 0 stands for one without limit.
    real ior = MATERIAL.ior < 1.0 ? 1e3 : MATERIAL.ior;
    vec3 bent = refract(-surface.to_eye, surface.normal, 1.0 / ior);
    vec3 exit = fragment.site.position + bent * thickness;
    real roughness = surface.roughness * sqrt(clamp(2.0 * ior - 2.0, 0.0, 1.0));
    // Nothing tells how far behind the backdrop is, so the blur is a share of the picture.
    real blur = roughness * roughness * 0.25 / max(VIEW.window.x, VIEW.window.y);
    vec4 behind = backdrop_at(select(thickness > 0.0 && exit.z > 0.0, pixel_of(exit), floor(fragment.pixel) + 0.5), blur);
    real bare = max(1.0 - behind.w, 0.0);
    passed *= exp(-thickness * MATERIAL.absorption);
    if (in_view(FF_SEE_THROUGH)) {
        vec4 tint = as_tinted_pane(passed * from_srgb(bare));
        open = 1.0 - tint.w;
        return vec3(behind) * passed + vec3(tint) / max(VIEW.exposure, 1e-20);
    }
    return (vec3(behind) + far_radiance(select(thickness > 0.0, bent, -surface.to_eye), roughness) * bare) * passed;
}

vec3 lit_radiance(IN(Fragment) fragment, vec3 color, INOUT(real) open) {
    vec3 own = emission();
    Surface surface;
    if (in_material(FF_PHONG)) {
        read_phong(surface.phong, fragment, color);
    } else {
        read_layers(surface, fragment, color);
        own *= through_coat(surface);
        if (in_material(FF_TRANSMISSION)) {
            vec3 passed = surface.base.diffuse * (transmission() * through_sheen(surface) * through_coat(surface));
            own += light_through(surface.base, fragment, passed, open);
            surface.base.diffuse *= 1.0 - transmission();
        }
    }
    return own + reflect_all(surface, fragment.site, fragment.pixel, fragment.normal, baked_occlusion());
}

// Radiance, or the colour itself if the material is unlit, with straight alpha. Glass that is not
// blended holds what lies behind it, and replaces that whatever its alpha.
vec4 shade(IN(Fragment) fragment) {
    const float LEAST_GLASS_ALPHA = 1e-3;
    vec4 color = base_color(fragment.plain);
    real open = 0.0;
    vec3 radiance = in_material(FF_UNLIT) ? vec3(color) : lit_radiance(fragment, vec3(color), open);
    if (in_material(FF_TRANSMISSION) && in_view(FF_SEE_THROUGH)) {
        // A reflection takes the place of as much of the page, and covers enough to be seen.
        vec3 shown = radiance * VIEW.exposure;
        real alpha = clamp(max(1.0 - open - largest(-shown), largest(shown)), LEAST_GLASS_ALPHA, 1.0);
        radiance = radiance / alpha;
        color.w *= alpha;
    }
    return vec4(clamp(radiance, 0.0, BRIGHTEST), color.w);
}
