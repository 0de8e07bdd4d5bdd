// What happens at a hit: the surface's own light counts, lights are aimed at, and the path turns.
#include "renderer/trace/lobes.h"

namespace ff_shading {
namespace {

constexpr int32_t MOST_HITS = 256;    // of a path, with those that it passes
constexpr float PROBE_MARGIN = 1e-3F; // of the distance to an emitter
constexpr float SURE_WEIGHT = 0.4F;   // of its worth; a path with less goes on only by chance
// Of a sharp turn after a matte one. The sparks of small lights that it finds are thereby left out.
constexpr float BLURRED_DENSITY = 40;
constexpr float LEAST_WORTH = 0.02F;
constexpr float MATTE_SPREAD = 0.125F; // radians; of the cone that picks textures' levels

struct Bouncer : Scatterer {
    using Scatterer::Scatterer;

    // The ray is the same, so that its distances still hold.
    static Ray past(const Hit &hit) {
        Ray ray = hit.path.ray;
        ray.near = hit.distance * (1 - FF_SHEER_MARGIN / 2);
        return ray;
    }

    void add_next(Path &path, mask chosen) {
        path.counts += 1;
        add_paths(wave.next, path,
                  chosen && total(path.weight) > 0 && is_sound(path.ray) &&
                      mask{path.hits() < MOST_HITS});
    }

    vec3 glow(const Hit &hit, const Surface &surface) {
        return select(hit.back && everywhere(!in_material(FF_TWO_SIDED)), vec3(0),
                      emission() * through_coat(surface));
    }

    void end_at_unlit(Hit &hit, const vec3 &color) {
        Path &path = hit.path;
        mask direct = path.is(FF_PATH_DIRECT);
        add_to_sums(wave, slots_of(path, FF_SUM_UNLIT), vec4(color, 1), path.present && direct);
        add_light(wave, path, color, path.present && !direct);
        add_guides(wave, path, min(color, 1), hit.face, path.present && !direct);
    }

    // Hides the step in the light where a smooth mesh's faces turn from a small source (Chiang and
    // others, "Taming the Shadow Terminator").
    real terminator(const Hit &hit, const vec3 &to_light) {
        const vec3 normal = read3(group->normal);
        real lit = min(abs(dot(hit.face, to_light)) /
                           max(abs(dot(normal, to_light) * dot(normal, hit.face)), 1e-6F),
                       1);
        return lit * (1 + lit - lit * lit);
    }

    // The ray to a light, and what it would add.
    vec3 aim(const Hit &hit, Lobes &lobes, const Arrival &arrival, mask lit_through, Ray &ray) {
        const Response response = respond(lobes, arrival.direction, arrival.point, lit_through);
        real rise = dot(arrival.direction, hit.face);
        mask right_side = rise * dot(arrival.direction, lobes.surface.base.normal) > 0;
        ray = {hit.position + hit.face * select(rise < 0, -hit.lift, hit.lift), 0,
               arrival.direction, select(arrival.casts, arrival.distance * (1 - 1e-5F), 0)};
        return hit.path.weight * response.radiance * arrival.light *
               select(right_side, share_of(arrival.density, response.density), 0);
    }

    void aim_at_emitter(const Hit &hit, Lobes &lobes, mask lit) {
        Path probe = hit.path;
        const Arrival arrival = choose_emitter(hit.position, draw(probe, DRAW_EMITTER));
        probe.weight = aim(hit, lobes, arrival, everywhere(true), probe.ray);
        probe.ray.far = arrival.distance * (1 + PROBE_MARGIN);
        probe.absorption = vec3(0);
        probe.width = probe.spread = 0;
        probe.flags = all_ints(FF_PATH_SHADOW | FF_PATH_PROBE);
        probe.slot = slots_of(probe, FF_SUM_LIGHT);
        add_next(probe, lit && arrival.distance > 16 * hit.lift);
    }

    void aim_at_lights(const Hit &hit, Lobes &lobes, real choice, mask lit) {
        const Path &path = hit.path;
        const Receiver receiver = {hit.position, hit.face, lobes.surface.base.normal,
                                   lobes.aims_through || everywhere(has_lobe(BEHIND)), hit.setup};
        const ff_lamp_set sets[] = {{}, tracing.suns, tracing.lamps};
        const vec2 random = in_view(FF_WIDE_LIGHTS) ? draw(path, DRAW_LAMP) : vec2(0);
        for (int kind = 0; kind < 3; kind++) {
            if (kind == 0 ? !aims_at_sky() : sets[kind].count == 0) {
                continue;
            }
            Arrival arrival;
            mask lit_through = everywhere(true);
            if (kind == 0) {
                arrival = choose_sky(draw(path, DRAW_SKY));
                lit_through = !path.is(FF_PATH_THROUGH) || everywhere(tracing.shows_sky);
            } else {
                arrival = choose_lamp(sets[kind], receiver, random, choice);
                arrival.light *= in_material(FF_VERTEX_NORMALS)
                                     ? select(arrival.point, terminator(hit, arrival.direction), 1)
                                     : 1;
            }
            Ray ray;
            const vec3 light = aim(hit, lobes, arrival, lit_through, ray);
            add_shadow_rays(wave, ray, light, slots_of(path, FF_SUM_LIGHT), lit);
        }
        if (aims_at_emitters()) {
            aim_at_emitter(hit, lobes, lit);
        }
    }

    bool disperses() {
        return is_volume() && source.dispersion > 0;
    }

    // KHR_materials_dispersion, for the path's own wavelength.
    real index_for(const Path &path) {
        const float ior = index_of_refraction();
        if (!disperses()) {
            return ior;
        }
        real nanometres = mix(430, 670, draw(path, DRAW_WAVELENGTH).x);
        return max(ior + (ior - 1) * (source.dispersion / 20) *
                             (523655 / (nanometres * nanometres) - 1.5168F),
                   1);
    }

    // Once its wavelength has made a difference, a path is weighed by that one's colour.
    void disperse(Path &path, mask refracted) {
        real place = draw(path, DRAW_WAVELENGTH).x;
        vec3 color(clamp(3 * place - 1.5F, 0, 1), 0, clamp(1.5F - 3 * place, 0, 1));
        color.y = 1 - color.x - color.z;
        path.weight *= select(refracted && !path.is(FF_PATH_DISPERSED), color * 3, vec3(1));
        path.set(FF_PATH_DISPERSED, refracted);
    }

    void take_turn(Hit &hit, const Lobes &lobes, const Turn &turn, real chance, mask lit) {
        Path &path = hit.path;
        // Clear glass leaves a path as it found it, since rays to lights go through it too.
        const mask straight = turn.clear && everywhere(!is_volume());
        const mask bounces = !(straight || (turn.clear && path.density < FF_SHARP));
        const mask turns = !turn.clear;
        const mask was_smooth = path.blur == 0;
        const Ray ray = past(hit);
        path.ray = {select(straight, ray.origin,
                           hit.position + hit.face * select(turn.passes, -hit.lift, hit.lift)),
                    select(straight, ray.near, 0), turn.direction,
                    select(straight, ray.far, ENDLESS)};
        path.ray.direction = select(straight, ray.direction, turn.direction);
        real densest = select(was_smooth, FF_SHARP, BLURRED_DENSITY / (path.blur * path.blur));
        path.density =
            select(turns, select(turn.density < FF_SHARP, turn.density, min(densest, FF_SHARP)),
                   path.density);
        path.travelled = select(turns, 0, path.travelled + select(straight, 0, hit.distance));
        path.setup = select(turns, hit.setup, path.setup);
        path.width += select(straight, 0, path.spread * hit.distance);
        path.spread = max(path.spread, turn.alpha * MATTE_SPREAD);
        path.blur = max(path.blur, turn.alpha);
        if (is_volume()) {
            path.absorption =
                select(turn.glass, select(lobes.enters, vec3(MATERIAL.absorption), vec3(0)),
                       path.absorption);
        }
        path.clear(FF_PATH_DIRECT, everywhere(true));
        path.clear(FF_PATH_CULLS, !turn.glass || everywhere(is_volume()));
        path.clear(FF_PATH_THROUGH, !turn.glass);
        path.clear(FF_PATH_MATTE, turns);
        path.set(FF_PATH_MATTE, turn.matte);
        path.counts += bounces.lanes & ONE_BOUNCE;

        path.weight *= turn.weight;
        if (disperses()) {
            disperse(path, turn.glass);
        }
        path.worth = select(was_smooth, max(largest(path.weight), LEAST_WORTH), path.worth);
        real survival = min(largest(path.weight) / (path.worth * SURE_WEIGHT), 1);
        path.weight *= 1 / survival;
        add_next(path, (lit || (path.present && !bounces)) && chance < survival);
    }

    void add_glow(const Hit &hit, const vec3 &light, mask chosen) {
        const Path &path = hit.path;
        real distance = path.travelled + hit.distance;
        real density =
            hit.density * distance * distance / max(-dot(hit.face, path.ray.direction), 1e-9F);
        add_light(wave, path, light * share_of(path.density, density), chosen);
    }

    // Sends on the paths for which the surface is not there, and takes them out.
    void pass_by(Hit &hit, const vec4 &color) {
        Path &path = hit.path;
        mask absent = everywhere(false);
        if (in_material(FF_BLENDED)) {
            absent = draw(path, DRAW_COVERAGE).x >= color.w;
        }
        const mask ignored = !absent && !hit.casts && path.is(FF_PATH_MATTE);
        if (!some(path.present && (absent || ignored))) {
            return;
        }
        if (in_material(FF_EMISSION) && !in_material(FF_UNLIT)) {
            Surface surface;
            read_surface(hit, vec3(color), surface);
            add_glow(hit, glow(hit, surface), path.present && ignored);
        }
        Path passing = path;
        passing.ray = past(hit);
        add_next(passing, path.present && (absent || ignored));
        path.present = path.present && !absent && !ignored;
    }

    void note_objects(const Hit &hit, ff_float4 rows[FF_LANES][3]) {
        for (int lane = 0; lane < FF_LANES; lane++) {
            ff_affine to_rays = tracing.stage->items.items[hit.items.at[lane]].object->to_world;
            for (int axis = 0; axis < 3; axis++) {
                to_rays.rows[axis][3] -= tracing.origin.at[axis];
                const double *row = to_rays.rows[axis];
                rows[lane][axis] = {(float)row[0], (float)row[1], (float)row[2], (float)row[3]};
            }
            objects[lane] = rows[lane];
        }
    }

    void add_surface_guides(Hit &hit, const Lobes &lobes, const vec3 &own) {
        const float mostly = 0.75F;
        vec3 albedo = min(own, 1);
        real mirrored = 0;
        for (int lobe = 0; lobe < LOBES; lobe++) {
            if (has_lobe(lobe)) {
                albedo += lobes.albedos[lobe];
                mirrored += lobe == MATTE || lobe == BEHIND
                                ? 0
                                : select(lobes.facets[lobe].sharp, total(lobes.albedos[lobe]), 0);
            }
        }
        add_guides(wave, hit.path, albedo, lobes.surface.base.normal,
                   hit.path.present && mirrored <= mostly * total(albedo));
    }

    FF_FLATTEN void scatter(Hit &hit) {
        Path &path = hit.path;
        const vec4 color = base_color(read4(group->plain));
        pass_by(hit, color);
        const mask direct = path.present && path.is(FF_PATH_DIRECT);
        if (some(direct)) {
            add_to_sums(wave, slots_of(path, FF_SUM_ALBEDO), vec4(vec3(0), hit.distance), direct);
        }
        if (in_material(FF_UNLIT)) {
            end_at_unlit(hit, max(vec3(color), 0));
            return;
        }
        if (in_material(FF_TRANSMISSION)) {
            add_to_sums(wave, slots_of(path, FF_SUM_THROUGH), vec4(0, 0, 0, 1), direct);
        }
        const mask lit =
            path.present && mask{path.counts / ONE_BOUNCE <= (int32_t)tracing.settings.bounces};
        if (!some(lit) && !in_material(FF_EMISSION | FF_TRANSMISSION)) {
            return;
        }
        Lobes lobes;
        read_lobes(hit, vec3(color), index_for(path), lobes);
        const vec3 own = glow(hit, lobes.surface);
        if (in_material(FF_EMISSION)) {
            add_glow(hit, own, path.present);
        }
        if (some(path.is(FF_PATH_UNGUIDED))) {
            add_surface_guides(hit, lobes, own);
        }
        ff_float4 object_rows[FF_LANES][3];
        if (in_view(FF_OBJECT_LIGHTS)) {
            note_objects(hit, object_rows);
        }
        const vec2 choices = draw(path, DRAW_CHOICES);
        aim_at_lights(hit, lobes, choices.x, lit);
        take_turn(hit, lobes, choose_turn(lobes, draw(path, DRAW_DIRECTION)), choices.y, lit);
    }

    // What goes straight through. Light is not bent on its way, so glass casts a tinted shadow.
    vec3 passed_by(const Hit &hit, const Surface &surface) {
        vec3 passed = surface.base.diffuse *
                      (transmission() * through_sheen(surface) * through_coat(surface));
        if (!is_volume()) {
            return passed;
        }
        return select(hit.back,
                      exp(-vec3(MATERIAL.absorption) * (hit.distance - hit.path.ray.near)) *
                          (1 - inner_reflectance(surface.base, 1 / index_of_refraction())),
                      passed);
    }

    FF_FLATTEN void dim(Hit &hit) {
        Path &path = hit.path;
        const vec4 color = base_color(read4(group->plain));
        const real alpha = clamp(color.w, 0, 1);
        Surface surface;
        if (in_material(FF_TRANSMISSION | FF_CLEARCOAT)) {
            read_surface(hit, vec3(color), surface);
        }
        const mask arrived = path.is(FF_PATH_PROBE) &&
                             hit.distance > path.ray.far * (1 - 2 * PROBE_MARGIN) &&
                             hit.density > 0;
        if (in_material(FF_EMISSION)) {
            add_to_sums(wave, path.slot, vec4(path.weight * glow(hit, surface) * alpha, 0),
                        path.present && arrived);
        }
        vec3 passed = in_material(FF_TRANSMISSION) ? passed_by(hit, surface) : vec3(0);
        path.weight *= select(hit.casts, mix(vec3(1), passed, alpha), vec3(1));
        path.ray = past(hit);
        add_next(path, path.present && !arrived);
    }
};

template <void (Bouncer::*STEP)(Hit &)>
void take_step(ff_wave &wave, const ff_look &look, const ff_keyed *chosen, uint32_t count) {
    Hits hits;
    read_hits(wave, look, chosen, count, hits);
    const ff_local_lighting local = {&wave.tracing->lighting};
    Bouncer bouncer(local, wave, look);
    for (; bouncer.cursor < count; bouncer.cursor += FF_LANES) {
        (bouncer.*STEP)(hits.vectors[bouncer.cursor / FF_LANES]);
    }
}

} // namespace
} // namespace ff_shading

using namespace ff_shading;

void ff_scatter_paths(ff_wave *wave, const ff_look *look, const ff_keyed *chosen, uint32_t count) {
    take_step<&Bouncer::scatter>(*wave, *look, chosen, count);
}

void ff_dim_shadow_paths(ff_wave *wave, const ff_look *look, const ff_keyed *chosen,
                         uint32_t count) {
    take_step<&Bouncer::dim>(*wave, *look, chosen, count);
}
