#include "renderer/rays/splats.h"

// As in shaders/lib/footprint.glsl. So many of the faintest leave less than the least clear.
static const double FAINTEST = 1.0 / 255, MOST_ALPHA = 0.99, LEAST_CLEAR = 1.0 / 1024;
enum { MOST_CROSSINGS = 1800 };

typedef struct {
    float t, alpha;
    uint32_t item, element;
} crossing;

typedef struct {
    const ff_ray_cloud *cloud;
    const ff_item *item;
    // A number for a box of the mesh, below which nothing in it lies.
    double (*bound)(const void *context, const ff_splat_box *box);
    void (*visit)(void *context, uint32_t element);
    void *context;
    double limit; // boxes beyond it are passed over
} walk;

typedef struct {
    walk walk;
    ff_vec3 origin, direction, steps; // in the mesh's space; the last is one over the direction
    double near, solid_clearness;
    bool solid; // the last crossing makes it so
    size_t count;
    crossing crossings[MOST_CROSSINGS + 1]; // from near to far
} ray_search;

typedef struct {
    walk walk;
    ff_vec3 place, in_mesh;
    double least_stretch; // of any length by the transform to the world
    float least_opacity;
    ff_nearest_splat best;
} point_search;

// Visits the boxes of a level from `first` on, which share one of the next, the nearest first.
static void descend(walk *self, uint32_t level, uint32_t first) {
    const ff_mesh *mesh = self->item->mesh;
    const uint32_t *starts = self->cloud->tree.starts;
    const uint32_t end = FF_MIN(first + FF_SPLAT_BRANCHES, starts[level + 1] - starts[level]);
    struct {
        double bound;
        uint32_t index;
    } near[FF_SPLAT_BRANCHES];
    size_t count = 0;
    for (uint32_t index = first; index < end; index++) {
        const double bound =
            self->bound(self->context, &mesh->splats->boxes[starts[level] + index]);
        if (bound < self->limit) {
            size_t place = count++;
            for (; place > 0 && near[place - 1].bound > bound; place--) {
                near[place] = near[place - 1];
            }
            near[place].bound = bound;
            near[place].index = index;
        }
    }
    for (size_t at = 0; at < count && near[at].bound < self->limit; at++) {
        const uint32_t below = near[at].index * FF_SPLAT_BRANCHES;
        if (level > 0) {
            descend(self, level - 1, below);
            continue;
        }
        for (uint32_t element = below;
             element < FF_MIN(below + FF_SPLAT_BRANCHES, mesh->vertex_count); element++) {
            self->visit(self->context, element);
        }
    }
}

static double distance_to_enter(const void *context, const ff_splat_box *box) {
    const ray_search *self = context;
    double enters = self->near;
    double leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const double low = (box->min[axis] - self->origin.at[axis]) * self->steps.at[axis];
        const double high = (box->max[axis] - self->origin.at[axis]) * self->steps.at[axis];
        enters = FF_MAX(enters, FF_MIN(low, high));
        leaves = FF_MIN(leaves, FF_MAX(low, high));
    }
    return enters <= leaves ? enters : INFINITY;
}

// Keeps only those up to the one that makes the blend solid.
static void add_crossing(ray_search *self, crossing added) {
    crossing *all = self->crossings;
    size_t place = self->count++;
    for (; place > 0 && all[place - 1].t > added.t; place--) {
        all[place] = all[place - 1];
    }
    all[place] = added;
    double clear = 1;
    for (size_t at = 0; at < self->count; at++) {
        clear *= 1 - all[at].alpha;
        if (clear <= self->solid_clearness) {
            self->solid = true;
            self->count = at + 1;
            self->walk.limit = all[at].t;
        }
    }
}

// Into the space in which a splat is the unit Gaussian.
static ff_vec3 whitened(const ff_splat *shape, ff_vec3 vector) {
    const ff_vec3 axis = ff_vec3_of(shape->rotation);
    const ff_vec3 twice = ff_scale(ff_cross(vector, axis), 2);
    vector = ff_add(ff_add(vector, ff_scale(twice, shape->rotation[3])), ff_cross(twice, axis));
    return FF_VEC3(vector.x / shape->size[0], vector.y / shape->size[1], vector.z / shape->size[2]);
}

static void cross_splat(void *context, uint32_t element) {
    ray_search *self = context;
    const ff_mesh *mesh = self->walk.item->mesh;
    const ff_splat *shape = &mesh->splats->shapes[element];
    const ff_vec3 offset =
        ff_subtract(self->origin, ff_vec3_of(mesh->positions + 3 * (size_t)element));
    const double reach =
        FF_SPLAT_REACH * FF_MAX(shape->size[0], FF_MAX(shape->size[1], shape->size[2]));
    const ff_vec3 aside = ff_cross(offset, self->direction);
    if (ff_dot(aside, aside) > reach * reach * ff_dot(self->direction, self->direction)) {
        return;
    }
    const ff_vec3 start = whitened(shape, offset);
    const ff_vec3 step = whitened(shape, self->direction);
    const double t = -ff_dot(start, step) / ff_dot(step, step);
    const ff_vec3 nearest = ff_add(start, ff_scale(step, t));
    const double squared = ff_dot(nearest, nearest);
    if (t >= self->near && t < self->walk.limit && squared < FF_SPLAT_REACH * FF_SPLAT_REACH) {
        const double alpha = self->walk.cloud->opacity * shape->opacity * exp(-squared / 2);
        if (alpha >= FAINTEST) {
            add_crossing(self, (crossing){(float)t, (float)FF_MIN(alpha, MOST_ALPHA),
                                          self->walk.cloud->item, element});
        }
    }
}

void ff_cast_at_splats(const ff_ray_scene *scene, float solid_alpha, const ff_ray_span *rays,
                       size_t count, ff_ray_hit *hits) {
    const double steepest = 1e100; // for a ray that is parallel to a box's side
    ray_search self;
    self.solid_clearness = fmax(1 - solid_alpha, LEAST_CLEAR);
    for (size_t at = 0; scene->clouds.list.count > 0 && at < count; at++) {
        self.walk = (walk){.bound = distance_to_enter,
                           .visit = cross_splat,
                           .context = &self,
                           .limit = hits[at].item == FF_NO_INDEX ? rays[at].far : hits[at].t};
        self.near = rays[at].near;
        self.solid = false;
        self.count = 0;
        for (size_t index = 0; index < scene->clouds.list.count; index++) {
            const ff_ray_cloud *cloud = self.walk.cloud = &scene->clouds.list.items[index];
            self.walk.item = &scene->items[cloud->item];
            self.origin = ff_affine_point(&cloud->to_mesh,
                                          ff_add(scene->origin, ff_vec3_of(rays[at].origin)));
            self.direction = ff_affine_direction(&cloud->to_mesh, ff_vec3_of(rays[at].direction));
            for (int axis = 0; axis < 3; axis++) {
                self.steps.at[axis] =
                    self.direction.at[axis] != 0 ? 1 / self.direction.at[axis] : steepest;
            }
            descend(&self.walk, cloud->tree.levels - 1, 0);
        }
        if (self.solid) {
            const crossing *last = &self.crossings[self.count - 1];
            hits[at] = (ff_ray_hit){last->item, {last->element}, last->t};
        }
    }
}

static double distance_to_box(const void *context, const ff_splat_box *box) {
    const point_search *self = context;
    ff_vec3 gap;
    for (int axis = 0; axis < 3; axis++) {
        const double own = self->in_mesh.at[axis];
        gap.at[axis] = own - FF_CLAMP(own, box->min[axis], box->max[axis]);
    }
    return ff_length(gap) * self->least_stretch;
}

static void measure_splat(void *context, uint32_t element) {
    point_search *self = context;
    const ff_item *item = self->walk.item;
    const ff_vec3 centre =
        ff_affine_point(&item->to_world, ff_vec3_of(item->mesh->positions + 3 * (size_t)element));
    const double distance = ff_length(ff_subtract(centre, self->place));
    if (distance < self->walk.limit &&
        self->walk.cloud->opacity * item->mesh->splats->shapes[element].opacity >=
            self->least_opacity) {
        self->best = (ff_nearest_splat){self->walk.cloud->item, element, centre, distance};
        self->walk.limit = distance;
    }
}

// No less than the most that it stretches a length by, and just that if it keeps angles.
static double most_stretch(const ff_affine *transform) {
    double most = 0;
    for (int row = 0; row < 3; row++) {
        double sum = 0;
        for (int column = 0; column < 3; column++) {
            sum +=
                fabs(ff_dot(ff_affine_column(transform, row), ff_affine_column(transform, column)));
        }
        most = fmax(most, sum);
    }
    return sqrt(most);
}

ff_nearest_splat ff_find_nearest_splat(const ff_ray_scene *scene, ff_vec3 place, double reach,
                                       float least_opacity) {
    point_search self = {{NULL, NULL, distance_to_box, measure_splat, &self, reach},
                         place,
                         .least_opacity = least_opacity,
                         .best = {FF_NO_INDEX}};
    for (size_t index = 0; index < scene->clouds.list.count; index++) {
        const ff_ray_cloud *cloud = self.walk.cloud = &scene->clouds.list.items[index];
        self.walk.item = &scene->items[cloud->item];
        self.in_mesh = ff_affine_point(&cloud->to_mesh, place);
        self.least_stretch = 1 / most_stretch(&cloud->to_mesh);
        descend(&self.walk, cloud->tree.levels - 1, 0);
    }
    return self.best;
}
