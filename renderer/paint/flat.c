#include "renderer/paint/flat.h"

#include "renderer/scene/id_set.h"

typedef struct {
    ff_canvas *canvas;
    const ff_mesh *mesh;
    ff_affine to_target;
    ff_rgba color;
    ff_brush brush;
} painter;

static ff_vec3 place(const ff_affine *to_target, const ff_mesh *mesh, size_t vertex) {
    return ff_affine_point(to_target, ff_vec3_of(&mesh->positions[3 * vertex]));
}

static ff_corner corner_of(const painter *paint, size_t vertex) {
    const ff_mesh *mesh = paint->mesh;
    ff_vec3 point = place(&paint->to_target, mesh, vertex);
    ff_corner corner = {point.x, point.y, point.z, .color = paint->color};
    const ff_sampling *sampling = &paint->brush.map->sampling;
    const float *uvs = mesh->uvs[sampling->uv_set];
    for (int axis = 0; uvs && axis < 2; axis++) {
        const float *row = sampling->matrix[axis];
        corner.uv[axis] =
            (double)row[0] * uvs[2 * vertex] + (double)row[1] * uvs[2 * vertex + 1] + row[2];
    }
    if (mesh->colors) {
        corner.color *= ff_rgba_of(&mesh->colors[4 * vertex]);
    }
    return corner;
}

static void paint_triangles(const painter *paint, bool double_sided) {
    // With y down, the picture is a mirror image unless the node itself is one.
    double front = ff_affine_determinant(&paint->to_target) > 0 ? 1 : -1;
    for (uint32_t element = 0; element < ff_mesh_element_count(paint->mesh); element++) {
        const uint32_t *vertices = ff_mesh_element(paint->mesh, element);
        ff_corner c[] = {corner_of(paint, vertices[0]), corner_of(paint, vertices[1]),
                         corner_of(paint, vertices[2])};
        double area = (c[1].x - c[0].x) * (c[2].y - c[0].y) - (c[2].x - c[0].x) * (c[1].y - c[0].y);
        if (double_sided || area * front > 0) {
            ff_canvas_add(paint->canvas, c, &paint->brush);
        }
    }
}

static ff_corner moved(ff_corner corner, double x, double y) {
    corner.x += x;
    corner.y += y;
    return corner;
}

// (x, y) is half the strip's width, across it.
static void paint_strip(const painter *paint, ff_corner from, ff_corner to, double x, double y) {
    ff_corner corners[] = {moved(from, x, y), moved(from, -x, -y), moved(to, x, y),
                           moved(to, -x, -y)};
    ff_canvas_add(paint->canvas, corners, &paint->brush);
    ff_canvas_add(paint->canvas, corners + 1, &paint->brush);
}

// Whether a line ends where the next one starts; the first follows the last.
static bool joins_next(const ff_mesh *mesh, uint32_t element) {
    uint32_t next = (element + 1) % ff_mesh_element_count(mesh);
    const float *end = &mesh->positions[3 * (size_t)ff_mesh_element(mesh, element)[1]];
    const float *start = &mesh->positions[3 * (size_t)ff_mesh_element(mesh, next)[0]];
    return end[0] == start[0] && end[1] == start[1] && end[2] == start[2];
}

// Joined lines reach half their width further, which fills the corner between them.
static void paint_lines(const painter *paint, double width) {
    uint32_t count = ff_mesh_element_count(paint->mesh);
    for (uint32_t element = 0; element < count; element++) {
        const uint32_t *vertices = ff_mesh_element(paint->mesh, element);
        ff_corner from = corner_of(paint, vertices[0]);
        ff_corner to = corner_of(paint, vertices[1]);
        double length = hypot(to.x - from.x, to.y - from.y);
        if (length == 0) {
            continue;
        }
        double x = (to.x - from.x) / length * width / 2;
        double y = (to.y - from.y) / length * width / 2;
        from = joins_next(paint->mesh, (element + count - 1) % count) ? moved(from, -x, -y) : from;
        to = joins_next(paint->mesh, element) ? moved(to, x, y) : to;
        paint_strip(paint, from, to, -y, x);
    }
}

static void paint_points(const painter *paint, double size) {
    for (uint32_t at = 0; at < paint->mesh->index_count; at++) {
        ff_corner centre = corner_of(paint, paint->mesh->indices[at]);
        paint_strip(paint, moved(centre, -size / 2, 0), moved(centre, size / 2, 0), 0, size / 2);
    }
}

static void paint_piece(ff_canvas *canvas, const ff_flat_figure *flat, const ff_piece *piece) {
    const ff_surface *surface = &piece->material->surface;
    painter paint = {.canvas = canvas,
                     .mesh = piece->mesh,
                     .to_target = ff_affine_multiply(&flat->to_target, &piece->to_figure),
                     .color = ff_rgba_of(surface->color) * flat->tint,
                     .brush = {&piece->material->maps[FF_MAP_COLOR], surface->alpha_mode,
                               surface->alpha_cutoff, flat->tint[FF_ALPHA]}};
    paint.color[FF_ALPHA] = surface->color[FF_ALPHA];
    if (piece->mesh->topology == FF_TRIANGLES) {
        paint_triangles(&paint, surface->double_sided);
    } else if (piece->mesh->topology == FF_LINES) {
        paint_lines(&paint, flat->line_width);
    } else {
        paint_points(&paint, flat->point_size);
    }
}

// Text reaches past its mesh's bounds, so this looks at the vertices.
static ff_box painted_bounds(const ff_flat_figure *flat) {
    ff_box bounds = FF_EMPTY_BOX;
    for (size_t at = 0; at < flat->figure->pieces.count; at++) {
        const ff_piece *piece = &flat->figure->pieces.items[at];
        ff_affine to_target = ff_affine_multiply(&flat->to_target, &piece->to_figure);
        for (size_t vertex = 0; vertex < piece->mesh->vertex_count; vertex++) {
            ff_box_add_point(&bounds, place(&to_target, piece->mesh, vertex));
        }
    }
    return bounds;
}

void ff_paint_figure(ff_canvas *canvas, const ff_flat_figure *flat) {
    ff_box bounds = painted_bounds(flat);
    double margin = FF_MAX(flat->point_size, flat->line_width);
    ff_rect clip = flat->clip;
    double top = fmax(floor(bounds.min.y - margin), clip.y);
    double bottom = fmin(ceil(bounds.max.y + margin), clip.y + clip.height);
    if (!(top < bottom)) {
        return;
    }
    for (int32_t y = (int32_t)top; y < bottom; y += canvas->band_rows) {
        canvas->band =
            (ff_rect){clip.x, y, clip.width, FF_MIN(canvas->band_rows, (int32_t)bottom - y)};
        for (size_t at = 0; at < flat->figure->pieces.count; at++) {
            paint_piece(canvas, flat, &flat->figure->pieces.items[at]);
        }
        ff_canvas_blend(canvas, flat->holes.items, flat->holes.count);
    }
}
