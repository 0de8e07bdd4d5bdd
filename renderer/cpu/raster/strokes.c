// Points and lines, by OpenGL's rules without smoothing: a point is a square, and a line is so many
// pixels high in each column that it crosses, or wide in each row if it is steep.
#include "renderer/cpu/lanes/compact.h"
#include "renderer/cpu/raster/scan.h"
#include "renderer/prepare/polygon.h"

enum { HELD = 256 };
// Raised wires come forward by this many pixels of their face's slope beyond their width, and by
// this share of their depth.
static const double RAISE_PIXELS = 2, RAISE_SHARE = 1e-6;

typedef struct {
    ff_raster *raster;
    int32_t number;
    ff_fragments held;
    int32_t places[HELD + FF_LANES], numbers[HELD + FF_LANES];
    float depths[HELD + FF_LANES];
} pen;

static void hand_over(pen *self) {
    ff_put_fragments(self->raster, &self->held);
    self->held.count = 0;
}

static void fill(pen *self, ff_area area, float depth) {
    const ff_area *tile = &self->raster->tile;
    for (int32_t y = FF_MAX(area.top, tile->top); y < FF_MIN(area.bottom, tile->bottom); y++) {
        for (int32_t x = FF_MAX(area.left, tile->left); x < FF_MIN(area.right, tile->right); x++) {
            size_t at = self->held.count++;
            self->places[at] = y << FF_PLACE_BITS | x;
            self->numbers[at] = self->number;
            self->depths[at] = depth;
            if (self->held.count >= HELD) {
                hand_over(self);
            }
        }
    }
}

// The first pixel whose centre is not before a place, once that is snapped.
FF_INLINE ints first_pixel(floats place) {
    place = between(place, -FF_GUARD_PIXELS, FF_RASTER_LARGEST_SIDE + FF_GUARD_PIXELS);
    return (rounded(place * (float)FF_SUBPIXELS) + (FF_SUBPIXELS - 1)) >> FF_SUBPIXEL_BITS;
}

static void draw_points(pen *self, const ff_seen *seen, const uint32_t *indices, uint32_t count) {
    const ff_raster_camera *camera = &self->raster->camera;
    const ff_area *tile = &self->raster->tile;
    const ff_mesh *mesh = seen->batch->key.mesh;
    const float half = FF_MAX(seen->batch->key.size, 1) / 2;
    const int32_t first_number = self->number;
    int32_t padded[FF_CLUSTER_TRIANGLES] = {0};
    memcpy(padded, indices, count * sizeof *indices);
    for (uint32_t first = 0; first < count; first += FF_LANES) {
        vectors point;
        gather_triples(mesh->positions, mesh->vertex_count, padded + first, point.at);
        point = moved(seen->to_camera, point);
        const vectors place = ff_to_picture(camera, point);
        const ints left = first_pixel(place.at[0] - half);
        const ints top = first_pixel(place.at[1] - half);
        const ints right = first_pixel(place.at[0] + half);
        const ints bottom = first_pixel(place.at[1] + half);
        unsigned shown =
            bits_of((lane_numbers() < (int32_t)(count - first)) & (point.at[2] >= camera->near) &
                    (left < tile->right) & (right > tile->left) & (top < tile->bottom) &
                    (bottom > tile->top));
        for (; shown; shown &= shown - 1) {
            int lane = __builtin_ctz(shown);
            self->number = first_number + (int32_t)first + lane;
            fill(self, (ff_area){left[lane], top[lane], right[lane], bottom[lane]},
                 place.at[2][lane]);
        }
    }
}

static ff_vec3 to_picture(const ff_raster_camera *camera, ff_vec3 point) {
    double scale = camera->orthographic ? 1 : 1 / point.z;
    return FF_VEC3(point.x * scale * camera->fx + camera->cx,
                   point.y * scale * camera->fy + camera->cy,
                   camera->orthographic ? -point.z : camera->near * scale);
}

static double snapped(double place) {
    return rint(place * FF_SUBPIXELS) / FF_SUBPIXELS;
}

// The first column, along an axis, that is past an end of a line. OpenGL's rule is that a line has
// a pixel if it leaves the diamond within it.
static double column_past(ff_vec3 end, int along, bool forwards) {
    const double places[2] = {snapped(end.at[along]), snapped(end.at[!along])};
    const double centre = rint(places[0]);
    if (fabs(places[0] - centre) + fabs(places[1] - rint(places[1])) < 0.5) {
        return forwards ? centre : centre + 1;
    }
    return ceil(places[0]);
}

// Its ends are in the camera's space. Its depth is raised by `raise`.
static void draw_line(pen *self, ff_vec3 from, ff_vec3 to, float width, double raise) {
    const ff_raster_camera *camera = &self->raster->camera;
    ff_vec3 *nearer = from.z < to.z ? &from : &to;
    const ff_vec3 farther = from.z < to.z ? to : from;
    if (!(farther.z >= camera->near)) {
        return;
    }
    if (nearer->z < camera->near) {
        *nearer =
            ff_edge_crossing(farther, farther.z - camera->near, *nearer, nearer->z - camera->near);
        nearer->z = camera->near;
    }
    from = to_picture(camera, from);
    to = to_picture(camera, to);
    const int along = fabs(to.y - from.y) > fabs(to.x - from.x);
    const bool forwards = to.at[along] > from.at[along];
    const ff_vec3 start = forwards ? from : to;
    const ff_vec3 end = forwards ? to : from;
    const ff_vec3 step = ff_scale(ff_subtract(end, start), 1 / (end.at[along] - start.at[along]));
    const ff_area *tile = &self->raster->tile;
    double first = fmax(column_past(start, along, forwards), along ? tile->top : tile->left);
    double past = fmin(column_past(end, along, forwards), along ? tile->bottom : tile->right);
    const int32_t pixels = (int32_t)FF_MAX(lrintf(width), 1);
    for (int32_t at = first < past ? (int32_t)first : 0; first < past && at < past; at++) {
        ff_vec3 point = ff_add(start, ff_scale(step, at - start.at[along]));
        double side = ceil(snapped(point.at[!along] - pixels / 2.0));
        int32_t low = (int32_t)FF_CLAMP(side, -FF_GUARD_PIXELS, FF_RASTER_LARGEST_SIDE);
        double depth = FF_CLAMP(point.z, FF_MIN(start.z, end.z), FF_MAX(start.z, end.z));
        depth += raise > 0 ? raise + fabs(depth) * RAISE_SHARE : 0;
        fill(self,
             along ? (ff_area){low, at, low + pixels, at + 1}
                   : (ff_area){at, low, at + 1, low + pixels},
             (float)depth);
    }
}

static void draw_wires(pen *self, const ff_seen *seen, const ff_vec3 corners[3]) {
    const ff_raster *raster = self->raster;
    const ff_raster_camera *camera = &raster->camera;
    ff_vec3 normal =
        ff_cross(ff_subtract(corners[1], corners[0]), ff_subtract(corners[2], corners[0]));
    double facing = camera->orthographic ? normal.z : ff_dot(normal, corners[0]);
    if (!ff_side_is_drawn(seen, facing)) {
        return;
    }
    double slope = fmax(fabs(normal.x / camera->fx), fabs(normal.y / camera->fy)) *
                   (camera->orthographic ? 1 : camera->near) / fabs(facing);
    double raise = raster->drawing == FF_DRAW_RAISED_WIRES
                       ? slope * (RAISE_PIXELS + raster->wire_width) + DBL_MIN
                       : 0;
    for (int at = 0; at < 3; at++) {
        draw_line(self, corners[at], corners[(at + 1) % 3], raster->wire_width, raise);
    }
}

// One from each corner, or from the middle if the mesh has no normals.
static void draw_normals(pen *self, const ff_seen *seen, const uint32_t indices[3],
                         const ff_vec3 corners[3]) {
    const ff_batch_key *key = &seen->batch->key;
    float width = self->raster->wire_width;
    if (!key->mesh->normals) {
        ff_vec3 middle = ff_scale(ff_add(ff_add(corners[0], corners[1]), corners[2]), 1.0 / 3);
        ff_vec3 normal =
            ff_cross(ff_subtract(corners[1], corners[0]), ff_subtract(corners[2], corners[0]));
        double reach = key->mirrored ? -key->visualize->normals : key->visualize->normals;
        draw_line(self, middle, ff_add(middle, ff_scale(ff_normalize(normal), reach)), width, 0);
        return;
    }
    for (int at = 0; at < 3; at++) {
        ff_vec3 local = ff_vec3_of(key->mesh->normals + 3 * (size_t)indices[at]);
        ff_vec3 normal;
        for (int row = 0; row < 3; row++) {
            normal.at[row] = ff_dot(local, ff_normal_row(seen, row));
        }
        draw_line(self, corners[at],
                  ff_add(corners[at], ff_scale(ff_normalize(normal), key->visualize->normals)),
                  width, 0);
    }
}

void ff_draw_strokes(ff_raster *raster, uint32_t piece) {
    const ff_piece_of_item *own = &raster->visible->pieces.items[piece];
    const ff_seen *seen = ff_seen_of(raster->visible, piece);
    const ff_mesh *mesh = seen->batch->key.mesh;
    if (raster->drawing == FF_DRAW_NORMALS && mesh->topology != FF_TRIANGLES) {
        return;
    }
    int corner_count = (int)ff_topology_corners(mesh->topology);
    const uint32_t *indices = mesh->indices + (size_t)corner_count * own->first_element;
    uint32_t count = ff_cluster_size(mesh, own->cluster);
    pen self;
    self.raster = raster;
    self.number = (int32_t)(piece << FF_NUMBER_BITS);
    self.held = (ff_fragments){0, HELD, self.places, self.numbers, self.depths};
    if (mesh->topology == FF_POINTS) {
        draw_points(&self, seen, indices, count);
        count = 0;
    }
    for (; count > 0; count--, indices += corner_count, self.number++) {
        ff_vec3 corners[3];
        ff_corners_of(seen, indices, corner_count, corners);
        if (mesh->topology == FF_LINES) {
            draw_line(&self, corners[0], corners[1], seen->batch->key.size, 0);
        } else if (raster->drawing == FF_DRAW_NORMALS) {
            draw_normals(&self, seen, indices, corners);
        } else {
            draw_wires(&self, seen, corners);
        }
    }
    hand_over(&self);
}
