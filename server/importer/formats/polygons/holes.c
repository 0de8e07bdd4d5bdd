// Joins each hole of a polygon to its outline by a cut, which leaves one ring of corners.
#include "server/importer/formats/geometry.h"
#include "server/importer/formats/polygons/polygons.h"

typedef struct {
    double x, y; // in the polygon's plane, where its outline turns left
    ff_corner corner;
    uint32_t previous, next;
    bool joined; // part of the outline by now
} point;

typedef struct {
    point items[FF_MOST_CONCAVE_CORNERS];
    uint32_t count;
} rings;

static double turn(const point *a, const point *b, const point *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const point *a, const point *b) {
    return a->x == b->x && a->y == b->y;
}

// Whether a cut from `from` to `to` starts on the filled side.
static bool starts_inside(const rings *all, const point *from, const point *to) {
    const point *previous = &all->items[from->previous];
    const point *next = &all->items[from->next];
    bool left_of_previous = turn(previous, from, to) > 0;
    bool left_of_next = turn(from, next, to) > 0;
    return turn(previous, from, next) >= 0 ? left_of_previous && left_of_next
                                           : left_of_previous || left_of_next;
}

static bool crosses_an_edge(const rings *all, const point *from, const point *to) {
    for (const point *a = all->items; a < all->items + all->count; a++) {
        const point *b = &all->items[a->next];
        if (!coincide(a, from) && !coincide(a, to) && !coincide(b, from) && !coincide(b, to) &&
            turn(from, to, a) * turn(from, to, b) <= 0 && turn(a, b, from) * turn(a, b, to) < 0) {
            return true;
        }
    }
    return false;
}

// The nearest corner of the outline that `from` sees. One outside the outline sees none.
static uint32_t find_partner(const rings *all, const point *from) {
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t at = 0; at < all->count; at++) {
        const point *to = &all->items[at];
        double distance = hypot(to->x - from->x, to->y - from->y);
        if (to->joined && distance < least &&
            (distance == 0 || (starts_inside(all, to, from) && !crosses_an_edge(all, from, to)))) {
            best = at;
            least = distance;
        }
    }
    return best;
}

static void link_points(rings *all, uint32_t from, uint32_t to) {
    all->items[from].next = to;
    all->items[to].previous = from;
}

// The rightmost corner of all holes always sees the outline.
static void join_a_hole(rings *all) {
    uint32_t inner = FF_NO_INDEX;
    for (uint32_t at = 0; at < all->count; at++) {
        if (!all->items[at].joined &&
            (inner == FF_NO_INDEX || all->items[at].x > all->items[inner].x)) {
            inner = at;
        }
    }
    uint32_t outer = find_partner(all, &all->items[inner]);
    for (uint32_t at = inner; !all->items[at].joined; at = all->items[at].next) {
        all->items[at].joined = true;
    }
    uint32_t inner_again = all->count++;
    uint32_t outer_again = all->count++;
    all->items[inner_again] = all->items[inner];
    all->items[outer_again] = all->items[outer];
    link_points(all, all->items[inner].previous, inner_again);
    link_points(all, inner_again, outer_again);
    link_points(all, outer_again, all->items[outer].next);
    link_points(all, outer, inner);
}

static ff_vec3 offset_of(const ff_polygons *polygons, size_t place) {
    const ff_corner *corners = polygons->corners.items + polygons->ended;
    return ff_subtract(polygons->positions.items[corners[place].of[FF_CORNER_POSITION]],
                       polygons->positions.items[corners->of[FF_CORNER_POSITION]]);
}

static ff_vec3 area_of(const ff_polygons *polygons, size_t first, size_t count) {
    ff_vec3 sum = {0};
    for (size_t at = 0; at < count; at++) {
        sum = ff_add(sum, ff_cross(offset_of(polygons, first + at),
                                   offset_of(polygons, first + (at + 1) % count)));
    }
    return sum;
}

// Holes are linked to turn the other way than the outline, however they are given.
static void lay_out(const ff_polygons *polygons, const uint32_t *sizes, size_t count, rings *all) {
    ff_vec3 normal = ff_normalize(area_of(polygons, 0, sizes[0]));
    ff_vec3 right =
        ff_normalize(ff_cross(fabs(normal.y) < 0.5 ? FF_VEC3(0, 1, 0) : FF_VEC3(1, 0, 0), normal));
    ff_vec3 up = ff_cross(normal, right);
    for (size_t ring = 0; ring < count; all->count += sizes[ring++]) {
        uint32_t first = all->count;
        uint32_t size = sizes[ring];
        bool reversed = ring > 0 && ff_dot(area_of(polygons, first, size), normal) > 0;
        for (uint32_t at = 0; at < size; at++) {
            ff_vec3 offset = offset_of(polygons, first + at);
            uint32_t neighbours[] = {first + (at + size - 1) % size, first + (at + 1) % size};
            all->items[first + at] = (point){ff_dot(offset, right),
                                             ff_dot(offset, up),
                                             polygons->corners.items[polygons->ended + first + at],
                                             neighbours[reversed],
                                             neighbours[!reversed],
                                             ring == 0};
        }
    }
}

bool ff_polygons_end_with_holes(ff_polygons *polygons, const uint32_t *sizes, size_t count) {
    size_t total = polygons->corners.count - polygons->ended + 2 * (count - 1);
    if (total > FF_MOST_CONCAVE_CORNERS) {
        ff_import_warn(polygons->import, "a polygon has over %d corners, so its holes are filled",
                       FF_MOST_CONCAVE_CORNERS);
    }
    if (total > FF_MOST_CONCAVE_CORNERS || sizes[0] < 3) {
        polygons->corners.count = polygons->ended + sizes[0];
        return ff_polygons_end(polygons, FF_RUN_POLYGON);
    }
    rings all = {0};
    lay_out(polygons, sizes, count, &all);
    for (size_t ring = 1; ring < count; ring++) {
        if (sizes[ring]) {
            join_a_hole(&all);
        }
    }
    polygons->corners.count = polygons->ended;
    bool done = true;
    for (uint32_t left = all.count, at = 0; done && left > 0; left--, at = all.items[at].next) {
        done = ff_polygons_add_corner(polygons, all.items[at].corner);
    }
    return done && ff_polygons_end(polygons, FF_RUN_POLYGON);
}
