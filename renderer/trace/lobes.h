// A surface as lobes that can be sampled. What it reflects is the shading source's reflect_light;
// this adds what it lets through, and the densities of directions.
#pragma once

#include "renderer/trace/hits.h"
#include "renderer/trace/lights.h"

namespace ff_shading {

struct Scatterer : Lights {
    // Past a rough bounce no reflection is smoother than this, or it would throw sparks.
    static constexpr float INDIRECT_ROUGHNESS = 0.3F;

    const ff_surface &source;

    Scatterer(const ff_local_lighting &given, ff_wave &own, const ff_look &look)
        : Lights(given, own, &look), source(look.material.source.surface) {
        group = &wave.group;
        maps = group->maps;
    }

    // Visible GGX facets.
    struct Facets {
        Frame frame;
        vec3 eye;     // in the frame
        vec3 stretch; // the alphas, and 1
        real masking; // twice the eye's cosine, over the share of the facets that it sees
        mask sharp;   // they all lie flat
    };

    enum Lobe { MATTE, GLOSS, COAT, GLASS, BEHIND, LOBES };

    struct Lobes {
        Surface surface;
        vec3 face;
        vec3 albedos[LOBES];
        real chances[LOBES];
        Facets facets[LOBES]; // of GLOSS, COAT and GLASS
        vec3 gains[LOBES];    // of GLOSS and COAT, sharp or not
        real ratio;           // of the eye's index of refraction to the other side's
        mask enters, leaves;  // a volume
        mask aims_through;    // the glass is lit from behind
    };

    bool has_lobe(int lobe) {
        return lobe == COAT     ? in_material(FF_CLEARCOAT)
               : lobe == GLASS  ? in_material(FF_TRANSMISSION)
               : lobe == BEHIND ? source.diffuse_transmission > 0
               : lobe == GLOSS
                   ? in_material(FF_BEYOND_CORE) || MATERIAL.metallic > 0 || MATERIAL.specular > 0
                   : true;
    }

    bool is_volume() {
        return in_material(FF_TRANSMISSION) && MATERIAL.thickness > 0;
    }

    // In glTF an index of 0 stands for one without limit.
    float index_of_refraction() {
        return MATERIAL.ior < 1 ? 1e3F : MATERIAL.ior;
    }

    Facets facets_of(const Frame &frame, const vec3 &to_eye, const vec2 &alphas, mask sharp) {
        Facets facets = {frame, into_frame(frame, to_eye), vec3(max(alphas, 1e-4F), 1), 0, sharp};
        facets.eye.z = max(facets.eye.z, 1e-4F);
        facets.masking = facets.eye.z + length(facets.eye * facets.stretch);
        return facets;
    }

    Facets round_facets(const Pbr &layer, real roughness, mask sharp) {
        return facets_of(any_frame(layer.normal), layer.to_eye, vec2(roughness * roughness), sharp);
    }

    // Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps".
    vec3 choose_facet(const Facets &facets, const vec2 &random) {
        vec3 lean = unit(facets.eye * facets.stretch);
        real z = 1 - random.x * (1 + lean.z);
        vec3 facet =
            (vec3(on_circle(random.y) * sqrt(max(1 - z * z, 0)), z) + lean) * facets.stretch;
        return select(facets.sharp, facets.frame.normal, unit(out_of_frame(facets.frame, facet)));
    }

    // The density of a facet, given in the frame, over four times its cosine to the eye.
    real facet_density(const Facets &facets, const vec3 &facet) {
        vec3 slope = facet / facets.stretch;
        real squared = dot(slope, slope);
        real inverse =
            2 * PI * facets.stretch.x * facets.stretch.y * squared * squared * facets.masking;
        return select(!facets.sharp && facet.z > 0, 1 / max(inverse, 1e-18F), 0);
    }

    real mirrored_density(const Facets &facets, const vec3 &light) {
        return facet_density(facets, halfway_between(light, facets.eye));
    }

    // A thin wall passes what it would reflect, folded to the far side.
    real passed_density(const Lobes &lobes, const vec3 &to_light) {
        const Facets &facets = lobes.facets[GLASS];
        vec3 light = into_frame(facets.frame, to_light);
        if (!is_volume()) {
            return select(light.z < 0,
                          mirrored_density(facets, light) +
                              mirrored_density(facets, light * vec3(1, 1, -1)),
                          0);
        }
        vec3 facet = unit(facets.eye * lobes.ratio + light);
        facet *= select(facet.z < 0, -1, 1);
        real in = dot(facet, facets.eye);
        real out = -dot(facet, light);
        real gap = lobes.ratio * in - out;
        return select(in > 0 && out > 0,
                      facet_density(facets, facet) * 4 * in * out / max(gap * gap, 1e-8F), 0);
    }

    // Turns a normal just so far that a mirror's ray stays above the face.
    vec3 above_face(const vec3 &normal, const vec3 &face, const vec3 &to_eye) {
        vec3 mirrored = reflect(-to_eye, normal);
        real lack = min(0.5F * dot(face, to_eye), 0.02F) - dot(mirrored, face);
        mask turns = lack > 0 || dot(normal, to_eye) <= 0;
        if (!some(turns)) {
            return normal;
        }
        vec3 turned_normal = unit(to_eye + unit(mirrored + face * max(lack, 0)));
        return select(turns, select(dot(turned_normal, face) > 0, turned_normal, face), normal);
    }

    void read_surface(const Hit &hit, const vec3 &color, Surface &surface) {
        Fragment fragment;
        fragment.to_eye = -hit.path.ray.direction;
        fragment.normal = read3(group->normal);
        fragment.plain = read4(group->plain);
        fragment.bent = shading_normal(fragment.normal);
        fragment.bent = above_face(
            select(dot(fragment.bent, fragment.bent) > 0.5F, fragment.bent, fragment.normal),
            hit.face, fragment.to_eye);
        if (in_material(FF_CLEARCOAT)) {
            fragment.normal = above_face(fragment.normal, hit.face, fragment.to_eye);
        }
        if (!in_material(FF_PHONG)) {
            read_layers(surface, fragment, color);
            return;
        }
        // A GGX lobe of about the same width gives its highlight's directions.
        read_phong(surface.phong, fragment, color);
        const float power = (in_material(FF_BLINN) ? 1.0F : 4.0F) * MATERIAL.shininess;
        Pbr &like = surface.base;
        like.normal = fragment.bent;
        like.to_eye = fragment.to_eye;
        like.roughness = max(sqrt(sqrt(real(2 / (power + 2)))), 2 * LEAST_ROUGHNESS);
        like.diffuse = surface.phong.diffuse;
        like.reflectance = surface.phong.specular * min(8 / (power + 4), 1);
    }

    // Fresnel's equations for the light within a volume, on a typical facet.
    real inner_reflectance(const Pbr &base, real ratio) {
        real cosine = mix(base.n_dot_v, 0.9F, base.roughness);
        real beyond = sqrt(max(1 - ratio * ratio * (1 - cosine * cosine), 0));
        real across = (ratio * cosine - beyond) / (ratio * cosine + beyond);
        real along = (cosine - ratio * beyond) / (cosine + ratio * beyond);
        return 0.5F * (across * across + along * along);
    }

    // The inside of a volume is bare glass: its colour and layers count once, on the way in.
    void turn_inside_out(Lobes &lobes) {
        Pbr &base = lobes.surface.base;
        const mask leaves = lobes.leaves;
        real reflected = inner_reflectance(base, lobes.ratio);
        base.diffuse = select(leaves, vec3(0), base.diffuse);
        base.f0 = select(leaves, vec3(reflected), base.f0);
        base.f90 = select(leaves, reflected, base.f90);
        base.gain = select(leaves, vec3(1 / ggx_albedo(base.roughness, base.n_dot_v).x), base.gain);
        base.reflectance = select(leaves, vec3(reflected), base.reflectance);
        lobes.albedos[GLASS] = select(leaves, vec3(1 - reflected), lobes.albedos[GLASS]);
        if (in_material(FF_CLEARCOAT)) {
            lobes.surface.clearcoat = select(leaves, 0, lobes.surface.clearcoat);
        }
        if (in_material(FF_SHEEN)) {
            lobes.surface.sheen = select(leaves, vec3(0), lobes.surface.sheen);
        }
    }

    // The lobe follows Schlick's formula, and is scaled to return all that the base does not get.
    void match_reflectance(Pbr &layer) {
        vec2 albedo = ggx_albedo(layer.roughness, layer.n_dot_v);
        vec3 returned = (layer.f0 * (albedo.x - albedo.y) + layer.f90 * albedo.y);
        layer.gain = layer.reflectance / max(returned, 1e-6F);
    }

    // `ior` is that for the path's wavelength.
    void read_glass(const Hit &hit, real ior, Lobes &lobes) {
        Pbr &base = lobes.surface.base;
        lobes.albedos[GLASS] = base.diffuse * transmission();
        base.diffuse *= 1 - transmission();
        lobes.leaves = hit.back && everywhere(is_volume());
        lobes.enters = !hit.back && everywhere(is_volume());
        lobes.ratio = select(lobes.leaves, ior, 1 / ior);
        if (some(lobes.leaves)) {
            turn_inside_out(lobes);
        }
        // Rays to lights go straight through any glass, so their scattered partners find it clear.
        real roughness =
            base.roughness * sqrt(clamp((ior - 1) * (is_volume() ? 50.0F : 2.0F), 0, 1));
        mask sharp = roughness <= LEAST_ROUGHNESS || hit.path.density < FF_SHARP;
        lobes.facets[GLASS] = round_facets(base, roughness, sharp);
        lobes.aims_through = !sharp && !lobes.enters;
    }

    void read_translucence(Lobes &lobes) {
        Pbr &base = lobes.surface.base;
        real share = source.diffuse_transmission * map_factor(FF_MAP_DIFFUSE_TRANSMISSION).w;
        const float *color = source.diffuse_transmission_color;
        real entering =
            (1 - metallic_roughness().x) * (1 - largest(base.reflectance)) * (1 - transmission());
        lobes.albedos[BEHIND] = min(vec3(color[0], color[1], color[2]), 1) *
                                vec3(map_factor(FF_MAP_DIFFUSE_TRANSMISSION_COLOR)) *
                                select(lobes.leaves, 0, share * entering);
        base.diffuse *= 1 - share;
    }

    void read_reflections(const Path &path, Lobes &lobes) {
        Surface &surface = lobes.surface;
        Pbr &base = surface.base;
        const real smoothest = min(sqrt(path.blur), 1) * INDIRECT_ROUGHNESS;
        base.roughness = max(base.roughness, smoothest);
        mask sharp = base.roughness <= LEAST_ROUGHNESS;
        if (in_material(FF_ANISOTROPY)) {
            lobes.facets[GLOSS] =
                facets_of(stretched_frame(surface), base.to_eye, stretched_alphas(surface),
                          sharp && surface.anisotropy <= LEAST_ROUGHNESS);
        } else {
            lobes.facets[GLOSS] = round_facets(base, base.roughness, sharp);
        }
        lobes.gains[GLOSS] = base.gain;
        lobes.albedos[MATTE] = base.diffuse;
        lobes.albedos[GLOSS] = base.reflectance;
        if (in_material(FF_SHEEN | FF_CLEARCOAT)) {
            real under = through_sheen(surface) * through_coat(surface);
            for (int lobe = 0; lobe < LOBES; lobe++) {
                lobes.albedos[lobe] *= under;
            }
        }
        if (in_material(FF_SHEEN)) {
            lobes.albedos[MATTE] +=
                surface.sheen * (sheen_albedo(surface) + 0.01F) * through_coat(surface);
        }
        if (in_material(FF_CLEARCOAT)) {
            Pbr &coat = surface.coat;
            match_reflectance(coat);
            coat.roughness = max(coat.roughness, smoothest);
            lobes.facets[COAT] =
                round_facets(coat, coat.roughness, coat.roughness <= LEAST_ROUGHNESS);
            lobes.gains[COAT] = coat.gain;
            lobes.albedos[COAT] = coat.reflectance * surface.clearcoat;
        }
    }

    // A narrow lobe gets more than its share, as it shows lights at their full brightness.
    void weigh_lobes(Lobes &lobes) {
        real sum = 1e-20F;
        for (int lobe = 0; lobe < LOBES; lobe++) {
            real chance = has_lobe(lobe) ? max(total(lobes.albedos[lobe]), 0) : 0;
            if (has_lobe(lobe) && (lobe == GLOSS || lobe == COAT)) {
                chance *= 3 - 2 * sqrt(lobes.facets[lobe].stretch.y);
            }
            lobes.chances[lobe] = chance;
            sum += chance;
        }
        for (real &chance : lobes.chances) {
            chance *= 1 / sum;
        }
    }

    void read_lobes(const Hit &hit, const vec3 &color, real ior, Lobes &lobes) {
        read_surface(hit, color, lobes.surface);
        lobes.face = hit.face;
        lobes.enters = lobes.leaves = lobes.aims_through = everywhere(false);
        lobes.albedos[COAT] = lobes.albedos[GLASS] = lobes.albedos[BEHIND] = vec3(0);
        if (!in_material(FF_PHONG) && has_lobe(GLOSS)) {
            match_reflectance(lobes.surface.base);
        }
        if (has_lobe(GLASS)) {
            read_glass(hit, ior, lobes);
        }
        if (has_lobe(BEHIND)) {
            read_translucence(lobes);
        }
        read_reflections(hit.path, lobes);
        weigh_lobes(lobes);
    }

    struct Response {
        vec3 radiance; // under a white light of intensity pi
        real density;  // of choosing that direction
    };

    // Sharp reflections count only for a light that is a `point`, and the glass only where it is
    // `lit_through`.
    Response respond(Lobes &lobes, const vec3 &to_light, mask point, mask lit_through) {
        Surface &surface = lobes.surface;
        const real cosine = dot(surface.base.normal, to_light);
        Response response = {vec3(0), lobes.chances[MATTE] * max(cosine, 0) / PI};
        for (int lobe = GLOSS; lobe <= COAT; lobe++) {
            if (has_lobe(lobe)) {
                const Facets &facets = lobes.facets[lobe];
                (lobe == COAT ? surface.coat : surface.base).gain =
                    select(facets.sharp && !point, vec3(0), lobes.gains[lobe]);
                response.density += lobes.chances[lobe] *
                                    mirrored_density(facets, into_frame(facets.frame, to_light));
            }
        }
        response.radiance = has_lobe(GLOSS) ? reflect_light(surface, to_light)
                                            : surface.base.diffuse * max(cosine, 0);
        if (has_lobe(BEHIND)) {
            response.radiance += lobes.albedos[BEHIND] * max(-cosine, 0);
            response.density += lobes.chances[BEHIND] * max(-cosine, 0) / PI;
        }
        if (has_lobe(GLASS) && some(lobes.aims_through)) {
            real density = select(lobes.aims_through, passed_density(lobes, to_light), 0);
            response.radiance += lobes.albedos[GLASS] * select(lit_through, PI * density, 0);
            response.density += lobes.chances[GLASS] * density;
        }
        return response;
    }

    // Where a path goes next.
    struct Turn {
        vec3 direction;
        vec3 weight;
        real density; // FF_SHARP if no light was aimed at that way
        real alpha;   // how wide the lobe is
        mask matte, passes, glass;
        mask clear; // it goes through glass that does not scatter
    };

    void pass_glass(const Lobes &lobes, const vec2 &random, mask taken, Turn &turn, mask &unaimed) {
        const Facets &facets = lobes.facets[GLASS];
        const vec3 &normal = facets.frame.normal;
        const vec3 way = -lobes.surface.base.to_eye;
        const vec3 facet = choose_facet(facets, random);
        const vec3 mirrored = reflect(way, facet);
        vec3 direction =
            select(facets.sharp, way, mirrored - normal * (2 * max(dot(mirrored, normal), 0)));
        mask passes = everywhere(true);
        if (is_volume()) {
            direction = refract(way, facet, lobes.ratio);
            passes = dot(direction, direction) > 0.5F;
            direction = select(passes, direction, mirrored);
        }
        turn.direction = select(taken, direction, turn.direction);
        turn.alpha = select(taken, select(facets.sharp, 0, facets.stretch.y), turn.alpha);
        turn.weight = select(taken, lobes.albedos[GLASS] / lobes.chances[GLASS], turn.weight);
        turn.glass = taken && passes;
        turn.clear = turn.glass && facets.sharp;
        unaimed = unaimed || (taken && !(passes && lobes.aims_through));
    }

    Turn choose_turn(Lobes &lobes, vec2 random) {
        mask taken[LOBES];
        mask open = everywhere(true);
        real rest = random.x;
        for (int lobe = LOBES - 1; lobe >= 0; lobe--) {
            taken[lobe] = everywhere(false);
            if (has_lobe(lobe)) {
                const real chance = lobes.chances[lobe];
                taken[lobe] = lobe == MATTE ? open : open && rest < chance;
                random.x = select(taken[lobe], clamp(rest / chance, 0, 0.99999F), random.x);
                open = open && !taken[lobe];
                rest -= chance;
            }
        }
        Turn turn = {vec3(0), vec3(0), 0, 1, taken[MATTE] || taken[BEHIND]};
        vec3 matte = cosine_direction(random);
        matte.z *= select(taken[BEHIND], -1, 1);
        turn.direction = out_of_frame(lobes.facets[GLOSS].frame, matte);
        mask unaimed = everywhere(false);
        for (int lobe = GLOSS; lobe <= COAT; lobe++) {
            if (some(taken[lobe])) {
                const Facets &facets = lobes.facets[lobe];
                vec3 mirrored = reflect(-lobes.surface.base.to_eye, choose_facet(facets, random));
                turn.direction = select(taken[lobe], mirrored, turn.direction);
                turn.alpha =
                    select(taken[lobe], select(facets.sharp, 0, facets.stretch.y), turn.alpha);
                turn.weight =
                    select(taken[lobe], lobes.albedos[lobe] / lobes.chances[lobe], turn.weight);
                unaimed = unaimed || (taken[lobe] && facets.sharp);
            }
        }
        if (some(taken[GLASS])) {
            pass_glass(lobes, random, taken[GLASS], turn, unaimed);
        }
        turn.passes = turn.glass || taken[BEHIND];
        turn.direction = unit(turn.direction);
        const Response response =
            respond(lobes, turn.direction, everywhere(false), everywhere(true));
        turn.density = select(unaimed, FF_SHARP, response.density);
        turn.weight =
            select(unaimed, turn.weight, response.radiance / (PI * max(response.density, 1e-12F)));
        // A smooth normal can send a ray to the wrong side of the face. It is folded back.
        real rise = dot(turn.direction, lobes.face);
        turn.direction -= lobes.face * (2 * select(turn.passes, max(rise, 0), min(rise, 0)));
        return turn;
    }
};

} // namespace ff_shading
