#include "protocol/pack/shapes.h"

enum { SEGMENTS = 64, QUARTER_RINGS = 16, MOST_RINGS = 2 * QUARTER_RINGS + 2 };
enum { BOX_FACES = 6, FACE_VERTICES = 4, QUAD_INDICES = 6 };
static const double RADIUS = 0.5;

typedef struct {
    float *positions, *normals, *uvs;
    uint32_t *indices;
    uint32_t vertex_count, index_count;
} builder;

// A circle about the Y axis. Rings are listed from the top down.
typedef struct {
    double radius, y;
    double normal_out, normal_up;
    double v;
    bool cap;    // part of a flat end, whose texture is laid on flat
    bool joined; // to the ring before it
} ring;

static bool reserve(builder *shape, ff_arena *arena, size_t vertices, size_t indices) {
    shape->positions = FF_NEW(arena, float, 3 * vertices);
    shape->normals = FF_NEW(arena, float, 3 * vertices);
    shape->uvs = FF_NEW(arena, float, 2 * vertices);
    shape->indices = FF_NEW(arena, uint32_t, indices);
    return shape->positions && shape->normals && shape->uvs && shape->indices;
}

static void add_vertex(builder *shape, ff_vec3 position, ff_vec3 normal, double u, double v) {
    size_t at = shape->vertex_count++;
    ff_vec3_store(position, &shape->positions[3 * at]);
    ff_vec3_store(normal, &shape->normals[3 * at]);
    shape->uvs[2 * at] = (float)u;
    shape->uvs[2 * at + 1] = (float)v;
}

static void add_triangle(builder *shape, uint32_t a, uint32_t b, uint32_t c) {
    shape->indices[shape->index_count++] = a;
    shape->indices[shape->index_count++] = b;
    shape->indices[shape->index_count++] = c;
}

// A unit square, `offset` along its normal from the origin.
static void add_face(builder *shape, ff_vec3 right, ff_vec3 up, double offset) {
    static const double corners[FACE_VERTICES][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    ff_vec3 normal = ff_cross(right, up);
    uint32_t first = shape->vertex_count;
    for (int corner = 0; corner < FACE_VERTICES; corner++) {
        double u = corners[corner][0];
        double v = corners[corner][1];
        ff_vec3 across = ff_add(ff_scale(right, u - 0.5), ff_scale(up, 0.5 - v));
        add_vertex(shape, ff_add(across, ff_scale(normal, offset)), normal, u, v);
    }
    add_triangle(shape, first, first + 1, first + 2);
    add_triangle(shape, first, first + 2, first + 3);
}

static bool build_faces(builder *shape, ff_arena *arena, size_t count, double offset) {
    static const ff_vec3 axes[BOX_FACES][2] = {
        {{{1, 0, 0}}, {{0, 1, 0}}}, {{{-1, 0, 0}}, {{0, 1, 0}}}, {{{0, 0, -1}}, {{0, 1, 0}}},
        {{{0, 0, 1}}, {{0, 1, 0}}}, {{{1, 0, 0}}, {{0, 0, -1}}}, {{{1, 0, 0}}, {{0, 0, 1}}}};
    if (!reserve(shape, arena, count * FACE_VERTICES, count * QUAD_INDICES)) {
        return false;
    }
    for (size_t face = 0; face < count; face++) {
        add_face(shape, axes[face][0], axes[face][1], offset);
    }
    return true;
}

// The texture's seam is at the back, and its middle faces +Z.
static void add_ring(builder *shape, const ring *circle) {
    for (int segment = 0; segment <= SEGMENTS; segment++) {
        double turn = 2 * M_PI * (segment % SEGMENTS) / SEGMENTS;
        double x = -sin(turn);
        double z = -cos(turn);
        ff_vec3 position = FF_VEC3(x * circle->radius, circle->y, z * circle->radius);
        ff_vec3 normal = FF_VEC3(x * circle->normal_out, circle->normal_up, z * circle->normal_out);
        if (circle->cap) {
            add_vertex(shape, position, normal, 0.5 + position.x,
                       0.5 + position.z * circle->normal_up);
        } else {
            add_vertex(shape, position, normal, (double)segment / SEGMENTS, circle->v);
        }
    }
}

static bool build_lathe(builder *shape, ff_arena *arena, const ring *rings, size_t count) {
    if (!reserve(shape, arena, count * (SEGMENTS + 1), count * SEGMENTS * QUAD_INDICES)) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        uint32_t lower = shape->vertex_count;
        add_ring(shape, &rings[at]);
        for (int segment = 0; rings[at].joined && segment < SEGMENTS; segment++, lower++) {
            uint32_t upper = lower - (SEGMENTS + 1);
            if (rings[at].radius > 0) {
                add_triangle(shape, upper, lower, lower + 1);
            }
            if (rings[at - 1].radius > 0) {
                add_triangle(shape, upper, lower + 1, upper + 1);
            }
        }
    }
    return true;
}

// Two half spheres, `waist` apart.
static bool build_round(builder *shape, ff_arena *arena, double waist) {
    ring rings[MOST_RINGS];
    size_t count = 0;
    double outline = M_PI * RADIUS + waist;
    for (int half = 0; half < 2; half++) {
        for (int step = half == 1 && waist == 0; step <= QUARTER_RINGS; step++) {
            int from_top = half * QUARTER_RINGS + step;
            double angle = M_PI_2 * from_top / QUARTER_RINGS;
            double out = from_top == 2 * QUARTER_RINGS ? 0 : sin(angle);
            rings[count++] = (ring){.radius = RADIUS * out,
                                    .y = RADIUS * cos(angle) + (0.5 - half) * waist,
                                    .normal_out = out,
                                    .normal_up = cos(angle),
                                    .v = (angle * RADIUS + half * waist) / outline,
                                    .joined = from_top > 0};
        }
    }
    return build_lathe(shape, arena, rings, count);
}

static bool build_cylinder(builder *shape, ff_arena *arena) {
    const ring rings[] = {
        {0, 0.5, 0, 1, .cap = true},        {RADIUS, 0.5, 0, 1, .cap = true, .joined = true},
        {RADIUS, 0.5, 1, 0, .v = 0},        {RADIUS, -0.5, 1, 0, .v = 1, .joined = true},
        {RADIUS, -0.5, 0, -1, .cap = true}, {0, -0.5, 0, -1, .cap = true, .joined = true}};
    return build_lathe(shape, arena, rings, FF_COUNT(rings));
}

// Several rings keep the shading and the texture straight towards the tip.
static bool build_cone(builder *shape, ff_arena *arena) {
    enum { BANDS = 8 };
    ring rings[BANDS + 3];
    double slant = hypot(1, RADIUS);
    for (int at = 0; at <= BANDS; at++) {
        double down = (double)(at * at) / (BANDS * BANDS);
        rings[at] =
            (ring){RADIUS * down, 0.5 - down, 1 / slant, RADIUS / slant, down, .joined = at > 0};
    }
    rings[BANDS + 1] = (ring){RADIUS, -0.5, 0, -1, .cap = true};
    rings[BANDS + 2] = (ring){0, -0.5, 0, -1, .cap = true, .joined = true};
    return build_lathe(shape, arena, rings, FF_COUNT(rings));
}

static bool build(builder *built, ff_shape shape, ff_arena *arena) {
    switch (shape) {
    case FF_SHAPE_QUAD:
        return build_faces(built, arena, 1, 0);
    case FF_SHAPE_BOX:
        return build_faces(built, arena, BOX_FACES, 0.5);
    case FF_SHAPE_CYLINDER:
        return build_cylinder(built, arena);
    case FF_SHAPE_CONE:
        return build_cone(built, arena);
    default:
        return build_round(built, arena, shape == FF_SHAPE_CAPSULE ? 1 : 0);
    }
}

bool ff_shape_build(ff_shape shape, ff_arena *arena, ff_mesh *mesh, ff_error *error) {
    builder built = {0};
    if (!build(&built, shape, arena)) {
        return ff_fail_memory(error);
    }
    *mesh = (ff_mesh){.topology = FF_TRIANGLES,
                      .vertex_count = built.vertex_count,
                      .index_count = built.index_count,
                      .indices = built.indices,
                      .positions = built.positions,
                      .normals = built.normals,
                      .uvs = {built.uvs}};
    return ff_mesh_prepare(mesh, arena, error);
}
