// Each object is let down until it touches, and released there. Those that end up stuck in
// something, or never lie still, are dropped again in a later round.
#include "clients/cli/capture/physics/drop.h"

enum { STEPS_A_SECOND = 120, STEPS_BETWEEN_RELEASES = 16, MOST_RELEASES = 12 };
enum { FREE_STEPS = 2 * STEPS_A_SECOND, MOST_STEPS = 6 * STEPS_A_SECOND };
enum { ROUNDS = 6, SPARE_CHANCES = 4 };
enum { PLACES_COMPARED = 5, MOST_PLACES = 32, SURVEY_SIDE = 9 };

static const double gravity = 9.8;
static const double inset_share = 0.6;
static const double free_damping = 0.6, final_damping = 0.999;
// In an object's own radii: the gap under it when it is released, and its speed at rest.
static const double release_gap = 0.02, resting_speed = 0.2;

typedef struct {
    const ff_drop_site *site;
    ff_chance chance;
    ff_dropped *objects; // `rests` tells which are in the world
    size_t count;
    ff_physics *world;
    size_t second_chances;
} pile;

static ff_vec3 along_axis(int axis, double length) {
    ff_vec3 vector = {0};
    vector.at[axis] = length;
    return vector;
}

// The height at which a shape or a point that sinks from `pose` touches; NAN if it never does.
static double find_landing(const ff_physics *world, const ff_drop_site *site,
                           const ff_rigid_shape *shape, ff_body_pose pose) {
    double start = pose.position.at[site->up];
    double way = site->area.min.at[site->up] - start;
    double share = ff_physics_sweep(world, shape, pose, along_axis(site->up, way));
    return share < 1 ? start + share * way : NAN;
}

bool ff_survey_site(ff_drop_site *site) {
    ff_physics *world = ff_physics_create(site->ground, FF_VEC3(0, 0, 0), 0);
    const int axes[] = {0, 3 - site->up};
    site->floor = NAN;
    for (int probe = 0; probe < SURVEY_SIDE * SURVEY_SIDE; probe++) {
        const int steps[] = {probe % SURVEY_SIDE, probe / SURVEY_SIDE};
        ff_body_pose pose = {site->area.max, {0, 0, 0, 1}};
        for (size_t i = 0; i < FF_COUNT(axes); i++) {
            double width = site->area.max.at[axes[i]] - site->area.min.at[axes[i]];
            pose.position.at[axes[i]] -= width * (steps[i] + 0.5) / SURVEY_SIDE;
        }
        site->floor = fmin(site->floor, find_landing(world, site, NULL, pose));
    }
    ff_physics_destroy(&world);
    return !isnan(site->floor);
}

// Evenly over all rotations, by Shoemake's method.
static void draw_rotation(ff_chance *chance, double rotation[4]) {
    double share = ff_draw(chance, (ff_span){0, 1});
    for (size_t pair = 0; pair < 2; pair++) {
        double angle = ff_draw(chance, (ff_span){0, 2 * M_PI});
        double length = sqrt(pair ? share : 1 - share);
        rotation[2 * pair] = length * sin(angle);
        rotation[2 * pair + 1] = length * cos(angle);
    }
}

static double find_top(const pile *self) {
    int up = self->site->up;
    double top = self->site->area.max.at[up];
    for (size_t at = 0; at < self->count; at++) {
        if (self->objects[at].rests) {
            ff_body_pose pose = ff_physics_pose(self->world, at);
            top = fmax(top, pose.position.at[up] + self->objects[at].solid->radius);
        }
    }
    return top;
}

static ff_box find_extent(const ff_solid *solid, ff_body_pose pose) {
    ff_affine to_world = ff_affine_compose(pose.position, pose.rotation, FF_VEC3(1, 1, 1));
    ff_box extent = FF_EMPTY_BOX;
    for (size_t at = 0; at < solid->whole.corners.count; at++) {
        ff_box_add_point(&extent, ff_affine_point(&to_world, solid->whole.corners.items[at]));
    }
    return extent;
}

// Most of an object of that extent is over the area, if it can be.
static ff_vec3 draw_place(pile *self, ff_box extent) {
    ff_vec3 low = ff_subtract(self->site->area.min, ff_scale(extent.min, inset_share));
    ff_vec3 high = ff_subtract(self->site->area.max, ff_scale(extent.max, inset_share));
    ff_vec3 place;
    for (int axis = 0; axis < 3; axis++) {
        place.at[axis] = ff_draw(&self->chance, (ff_span){low.at[axis], high.at[axis]});
    }
    return place;
}

// It takes the lowest of a few places, so that a pile fills its area before it grows.
static void release(pile *self, size_t index) {
    const ff_drop_site *site = self->site;
    const ff_solid *solid = self->objects[index].solid;
    double start = site->is_open ? find_top(self) + solid->radius : site->area.max.at[site->up];
    ff_body_pose pose = {0};
    draw_rotation(&self->chance, pose.rotation);
    ff_box extent = find_extent(solid, pose);
    ff_body_pose best = {along_axis(site->up, INFINITY)};
    int found = 0;
    for (int tried = 0; tried < MOST_PLACES && found < PLACES_COMPARED; tried++) {
        pose.position = draw_place(self, extent);
        pose.position.at[site->up] = start;
        double height = find_landing(self->world, site, solid->shape, pose);
        found += !isnan(height);
        pose.position.at[site->up] = height + release_gap * solid->radius;
        best = pose.position.at[site->up] < best.position.at[site->up] ? pose : best;
    }
    if (found) {
        ff_physics_add(self->world, index, solid->shape, best);
        self->objects[index].rests = true;
    }
}

static void take_out(pile *self, size_t index) {
    ff_physics_remove(self->world, index);
    self->objects[index].rests = false;
}

// No part of it is over the area.
static bool is_stray(const ff_drop_site *site, const ff_solid *solid, ff_body_pose pose) {
    ff_box extent = find_extent(solid, pose);
    bool is_outside = false;
    for (int axis = 0; axis < 3; axis++) {
        is_outside |= axis != site->up && (extent.max.at[axis] < site->area.min.at[axis] ||
                                           extent.min.at[axis] > site->area.max.at[axis]);
    }
    return is_outside;
}

// Returns whether anything still moves. What has left the area is dropped again at once, while the
// pile has second chances left. What has fallen off the ground is taken out in any case.
static bool advance(pile *self, double damping) {
    const ff_drop_site *site = self->site;
    bool moves = true;
    for (int step = 0; moves && step < STEPS_BETWEEN_RELEASES; step++) {
        moves = ff_physics_step(self->world, 1.0 / STEPS_A_SECOND, damping);
    }
    for (size_t at = 0; at < self->count; at++) {
        if (!self->objects[at].rests) {
            continue;
        }
        const ff_solid *solid = self->objects[at].solid;
        ff_body_pose pose = ff_physics_pose(self->world, at);
        if (pose.position.at[site->up] < site->floor - solid->radius ||
            (self->second_chances && is_stray(site, solid, pose))) {
            take_out(self, at);
            moves = true;
        }
        if (!self->objects[at].rests && self->second_chances) {
            self->second_chances--;
            release(self, at);
        }
    }
    return moves;
}

static void release_waiting(pile *self) {
    size_t together = (self->count + MOST_RELEASES - 1) / MOST_RELEASES;
    for (size_t at = 0, released = 0; at < self->count; at++) {
        if (!self->objects[at].rests) {
            release(self, at);
            if (++released % together == 0) {
                advance(self, free_damping);
            }
        }
    }
}

static void settle(pile *self) {
    for (int steps = 0;
         steps < MOST_STEPS && advance(self, steps < FREE_STEPS ? free_damping : final_damping);) {
        steps += STEPS_BETWEEN_RELEASES;
    }
}

// Returns whether it found any.
static bool take_out_misplaced(pile *self) {
    bool found = false;
    for (size_t at = self->count; at-- > 0;) {
        if (!self->objects[at].rests) {
            continue;
        }
        const ff_solid *solid = self->objects[at].solid;
        ff_body_pose pose = ff_physics_pose(self->world, at);
        bool has_sunk = pose.position.at[self->site->up] < self->site->floor - solid->margin;
        if (has_sunk || ff_physics_overlap(self->world, at) > solid->margin ||
            ff_physics_speed(self->world, at) > resting_speed * solid->radius) {
            take_out(self, at);
            found = true;
        }
    }
    return found;
}

static bool all_rest(const pile *self) {
    bool all = true;
    for (size_t at = 0; at < self->count; at++) {
        all &= self->objects[at].rests;
    }
    return all;
}

void ff_drop(const ff_drop_site *site, ff_chance chance, ff_dropped *objects, size_t count) {
    pile self = {site,
                 chance,
                 objects,
                 count,
                 ff_physics_create(site->ground, along_axis(site->up, -gravity), count),
                 count + SPARE_CHANCES};
    bool is_disturbed = false;
    for (int round = 0; is_disturbed || (round < ROUNDS && !all_rest(&self)); round++) {
        if (round < ROUNDS) {
            release_waiting(&self);
        }
        settle(&self);
        is_disturbed = take_out_misplaced(&self);
    }
    for (size_t at = 0; at < count; at++) {
        if (objects[at].rests) {
            ff_body_pose pose = ff_physics_pose(self.world, at);
            ff_affine to_world = ff_affine_compose(pose.position, pose.rotation, FF_VEC3(1, 1, 1));
            pose.position = ff_affine_point(&to_world, ff_scale(objects[at].solid->centre, -1));
            objects[at].pose = pose;
        }
    }
    ff_physics_destroy(&self.world);
}
