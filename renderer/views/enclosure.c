// Walks start at the surfaces that the camera sees, and bounce on as if all were matte. The rays
// that hit nothing give the share of the sky that the space sees, and rays to the sky's patches
// give the light that bounces in it.
#include "renderer/views/enclosure.h"

#include "renderer/prepare/projection.h"
#include "renderer/prepare/scenery.h"
#include "renderer/prepare/sky_patches.h"
#include "renderer/rays/cast.h"

// A small opening takes the most rays to measure. If the fewer find none, there is none.
enum { MOST_RAYS = 1 << 18, RAYS_TO_FIND_OPENING = 1 << 16, ENOUGH_ESCAPES = 2048 };
enum { MOST_BOUNCES = 64, MOST_PANES = 16 };
// With this share of the sky, a space is lit as if it were in the open.
static const double OPEN_SHARE = 0.4;
static const double LEAST_SURVIVAL = 0.6, MOST_SURVIVAL = 0.95; // of a walk, at a bounce
// A ray stops short of its wall by a share of its length, and beyond rounding, so no walk leaks.
static const double SHORTFALL = 0.005, ROUNDING = 1e-5;
static const float PAST_A_PANE = 1.0001F;

static const ff_ray_rule SEEN = {.least_alpha = 1};
static const ff_ray_rule SHADING = {.least_alpha = 1, .back_faces = true, .casters_only = true};

typedef struct {
    const ff_ray_scene *rays;
    ff_sky_patch patches[FF_MOST_SKY_PATCHES]; // in the world
    uint64_t random;
    uint32_t all_rays, bounces, escapes; // rays to the sky are not counted
    uint32_t walks;                      // that started at a surface
    ff_vec3 light;                       // their sum
} survey;

// Of the six ways along the axes, some may lead through a door or a window.
static bool is_surrounded(const ff_stage *stage, ff_vec3 eye) {
    const int least_sides = 4;
    uint32_t sides = 0;
    for (size_t at = 0; at < stage->items.count && __builtin_popcount(sides) < least_sides; at++) {
        const ff_box *box = &stage->items.items[at].bounds;
        bool within[3];
        for (int axis = 0; axis < 3; axis++) {
            within[axis] = box->min.at[axis] <= eye.at[axis] && eye.at[axis] <= box->max.at[axis];
        }
        for (int axis = 0; axis < 3; axis++) {
            if (within[(axis + 1) % 3] && within[(axis + 2) % 3]) {
                sides |= box->min.at[axis] < eye.at[axis] ? FF_BIT(2 * axis) : 0;
                sides |= box->max.at[axis] > eye.at[axis] ? FF_BIT(2 * axis + 1) : 0;
            }
        }
    }
    return __builtin_popcount(sides) >= least_sides;
}

// From 0 to 1, by Knuth's linear congruence for MMIX.
static double draw(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 32), -32);
}

static ff_vec3 draw_direction(uint64_t *state) {
    double z = 2 * draw(state) - 1;
    double turn = 2 * M_PI * draw(state);
    double level = sqrt(1 - z * z);
    return FF_VEC3(level * cos(turn), level * sin(turn), z);
}

static ff_vec3 tinted(ff_vec3 light, ff_vec3 color) {
    return FF_VEC3(light.x * color.x, light.y * color.y, light.z * color.z);
}

// Light passes through glass. False if nothing else is in the way.
static bool meet_wall(const ff_ray_scene *rays, const ff_ray_rule *rule, ff_ray_span ray,
                      ff_ray_hit *hit) {
    for (int pane = 0; pane < MOST_PANES; pane++) {
        ff_rays_cast(rays, rule, &ray, 1, hit);
        if (hit->item == FF_NO_INDEX) {
            break;
        }
        if (!(rays->items[hit->item].material->surface.transmission > 0)) {
            return true;
        }
        ray.near = hit->t * PAST_A_PANE;
    }
    return false;
}

// Moves the ray's origin up to its hit, and returns the normal of the side that it met.
static ff_vec3 advance(const ff_ray_scene *rays, const ff_ray_hit *hit, ff_ray_span *ray) {
    const ff_vec3 origin = ff_vec3_of(ray->origin);
    const ff_vec3 direction = ff_vec3_of(ray->direction);
    ff_vec3 corners[3];
    ff_triangle_corners(&rays->items[hit->item], hit->point.element, corners);
    const ff_vec3 normal = ff_normalize(
        ff_cross(ff_subtract(corners[1], corners[0]), ff_subtract(corners[2], corners[0])));
    const double closing = ff_dot(normal, direction);
    const double back =
        fmax(SHORTFALL * hit->t, ROUNDING * (ff_length(origin) + hit->t) / fabs(closing));
    ff_vec3_store(ff_add(origin, ff_scale(direction, fmax(hit->t - back, ray->near))), ray->origin);
    ray->near = 0;
    return fabs(closing) > 0 ? ff_scale(normal, closing > 0 ? -1 : 1) : ff_scale(direction, -1);
}

// Half of the rays go to the bright patches, and half to any.
static double chance_of(const ff_sky_patch *patch) {
    return (patch->share + 1.0 / FF_MOST_SKY_PATCHES) / 2;
}

// What a white surface at the ray's origin shows of the sky, by one ray.
static ff_vec3 sample_sky(survey *self, ff_ray_span ray, ff_vec3 normal) {
    const ff_sky_patch *patch = self->patches;
    double rest = draw(&self->random) - chance_of(patch);
    while (rest > 0 && patch + 1 < self->patches + FF_MOST_SKY_PATCHES) {
        rest -= chance_of(++patch);
    }
    const ff_vec3 aside = ff_scale(draw_direction(&self->random), fmin(patch->radius, 0.9));
    const ff_vec3 direction = ff_normalize(ff_add(patch->to_light, aside));
    const double cosine = ff_dot(direction, normal);
    ff_vec3_store(direction, ray.direction);
    const bool arrives = cosine > 0 && !meet_wall(self->rays, &SHADING, ray, &(ff_ray_hit){0});
    return ff_scale(patch->light, arrives ? cosine / (M_PI * chance_of(patch)) : 0);
}

// The light that falls straight on the first surface is left to the maps of the sky.
static void walk(survey *self, ff_ray_span ray) {
    ff_ray_hit hit;
    if (!meet_wall(self->rays, &SEEN, ray, &hit)) {
        return;
    }
    self->walks++;
    ff_vec3 normal = advance(self->rays, &hit, &ray);
    ff_vec3 weight = {{1, 1, 1}};
    for (int bounce = 0; bounce < MOST_BOUNCES; bounce++) {
        const ff_vec3 aside = ff_scale(draw_direction(&self->random), 0.999);
        ff_vec3_store(ff_normalize(ff_add(normal, aside)), ray.direction);
        self->bounces++;
        self->all_rays++;
        if (!meet_wall(self->rays, &SHADING, ray, &hit)) {
            self->escapes++;
            return;
        }
        normal = advance(self->rays, &hit, &ray);
        const ff_vec3 albedo = ff_rough_albedo(&self->rays->items[hit.item]);
        weight = tinted(weight, albedo);
        self->light = ff_add(self->light, tinted(weight, sample_sky(self, ray, normal)));
        const double brightest = fmax(albedo.x, fmax(albedo.y, albedo.z));
        const double survival = FF_CLAMP(brightest, LEAST_SURVIVAL, MOST_SURVIVAL);
        if (draw(&self->random) >= survival) {
            return;
        }
        weight = ff_scale(weight, 1 / survival);
    }
}

static bool has_opening(const survey *self) {
    return self->escapes > 0 || ff_length(self->light) > 0;
}

static void take_walks(survey *self, const ff_sight *sight) {
    const ff_region picture = sight->picture;
    for (; self->escapes < ENOUGH_ESCAPES &&
           self->all_rays < (has_opening(self) ? MOST_RAYS : RAYS_TO_FIND_OPENING);
         self->all_rays++) {
        double x = picture.x - 0.5 + draw(&self->random) * picture.width;
        double y = picture.y - 0.5 + draw(&self->random) * picture.height;
        ff_ray own;
        if (ff_lens_ray(&sight->lens, x, y, &own)) {
            ff_ray_span ray = {.near = (float)sight->near, .far = INFINITY};
            ff_vec3 origin = ff_affine_point(&sight->to_world, own.origin);
            ff_vec3_store(ff_subtract(origin, self->rays->origin), ray.origin);
            ff_vec3_store(ff_affine_direction(&sight->to_world, own.direction), ray.direction);
            walk(self, ray);
        }
    }
}

bool ff_find_enclosure(ff_workspace *workspace, const ff_sight *sight, ff_stage *stage,
                       ff_error *error) {
    ff_stage_environment *environment = &stage->environment;
    const ff_vec3 eye = ff_affine_column(&sight->to_world, 3);
    if (!environment->atlas || !is_surrounded(stage, eye)) {
        return true;
    }
    if (!ff_ray_scene_update(&workspace->rays, stage, eye, error)) {
        return false;
    }
    survey self = {&workspace->rays};
    if (!ff_cut_sky(environment, self.patches, FF_MOST_SKY_PATCHES)) {
        return ff_fail_memory(error);
    }
    const ff_affine to_world = ff_rigid_inverse(&environment->from_world);
    for (size_t at = 0; at < FF_MOST_SKY_PATCHES; at++) {
        self.patches[at].to_light = ff_affine_direction(&to_world, self.patches[at].to_light);
    }
    take_walks(&self, sight);
    if (self.walks > 0) {
        // The shading source's own estimate of bounced light has the share `daylight` squared.
        const double daylight = fmin((double)self.escapes / self.bounces / OPEN_SHARE, 1);
        const double scale = (1 - daylight * daylight) * environment->intensity / self.walks;
        ff_vec3_store(ff_scale(self.light, scale), environment->room_light);
        environment->enclosure = (float)(1 - daylight);
        environment->intensity = has_opening(&self) ? environment->intensity : 0;
    }
    return true;
}
