// Takes a piece to the triangles that may cover a pixel of the tile.
#include "renderer/cpu/raster/raster.h"

#include "renderer/cpu/lanes/compact.h"
#include "renderer/cpu/raster/scan.h"

enum { PIECES_AT_ONCE = 8 };
// The products of two sides that are no longer fit 32 bits.
enum { SMALL_SIDE = 96 * FF_SUBPIXELS };
// A vertex's flags: the planes of the near side and the tile that it is beyond, and whether it is
// too far out to be projected.
enum { BEYOND_PLANES = 0x1F, NEEDS_CLIPPING = 0x20 };

// Four values for each of a cluster's vertices: x, y, depth and the flags. The vertices are in the
// order in which transpose_quads leaves them.
typedef struct {
    floats rows[FF_CLUSTER_VERTICES / FF_LANES][4];
} projected_vertices;

FF_INLINE const void *vertex_at(const projected_vertices *vertices, uint32_t vertex) {
    enum { QUADS = FF_LANES / 4 };
    return (const quad *)vertices +
           (vertex / FF_LANES * FF_LANES + vertex % 4 * QUADS + vertex % FF_LANES / 4);
}

void ff_raster_clear(const ff_raster *raster) {
    const ff_area tile = raster->tile;
    const ff_surfaces target = raster->target;
    const floats nothing = all(raster->camera.nothing);
    const int32_t last = (tile.right - 1) & -FF_LANES;
    // Nothing passes beyond the picture, so a row's last vector needs no mask.
    const floats end = choose(lane_numbers() + last < tile.right, nothing, all(INFINITY));
    for (int32_t y = tile.top; y < tile.bottom; y++) {
        size_t row = (size_t)y * (size_t)target.stride;
        for (int32_t x = tile.left; x < last; x += FF_LANES) {
            store(target.depths + row + x, nothing);
        }
        store(target.depths + row + last, end);
        if (target.numbers) {
            memset(target.numbers + row + tile.left, 0,
                   (size_t)(last + FF_LANES - tile.left) * sizeof(int32_t));
        }
    }
}

FF_INLINE bool may_show(const ff_raster *raster, const ff_piece_of_item *piece) {
    const ff_area *tile = &raster->tile;
    int32_t left = FF_MAX(piece->left, tile->left);
    int32_t right = FF_MIN(piece->right, tile->right);
    int32_t first = left & -FF_LANES;
    int32_t last = (right - 1) & -FF_LANES;
    const floats nearest = all(piece->nearest);
    const ints head = (lane_numbers() + first >= left) & (lane_numbers() + first < right);
    const ints tail = (lane_numbers() + last >= left) & (lane_numbers() + last < right);
    int32_t bottom = left < right ? FF_MIN(piece->bottom, tile->bottom) : 0;
    for (int32_t y = FF_MAX(piece->top, tile->top); y < bottom; y++) {
        const float *row = raster->target.depths + (size_t)y * (size_t)raster->target.stride;
        ints shows =
            (head & (nearest >= load(row + first))) | (tail & (nearest >= load(row + last)));
        for (int32_t x = first + FF_LANES; x < last; x += FF_LANES) {
            shows |= nearest >= load(row + x);
        }
        if (bits_of(shows)) {
            return true;
        }
    }
    return false;
}

// For triangles that need clipping: with a pixel to spare, on which side of the tile a point is.
FF_INLINE ints beyond_planes(const ff_raster *raster, vectors point) {
    const ff_raster_camera *camera = &raster->camera;
    const ff_area *tile = &raster->tile;
    const floats w = camera->orthographic ? all(1) : point.at[2];
    const floats x = point.at[0] * camera->fx;
    const floats y = point.at[1] * camera->fy;
    return ((point.at[2] < camera->near) & 1) |
           ((x < w * ((float)tile->left - 2 - camera->cx)) & 2) |
           ((x > w * ((float)tile->right + 1 - camera->cx)) & 4) |
           ((y < w * ((float)tile->top - 2 - camera->cy)) & 8) |
           ((y > w * ((float)tile->bottom + 1 - camera->cy)) & 16);
}

FF_INLINE void project_vertices(const ff_raster *raster, const ff_seen *seen,
                                const ff_cluster *cluster, projected_vertices *out) {
    const ff_raster_camera *camera = &raster->camera;
    const ff_mesh *mesh = seen->batch->key.mesh;
    const float half[2] = {(float)camera->width / 2, (float)camera->height / 2};
    for (uint32_t first = 0; first < cluster->vertex_count; first += FF_LANES) {
        const int32_t *indices =
            (const int32_t *)mesh->cluster_vertices.items + cluster->first_vertex + first;
        int32_t padded[FF_LANES];
        if (cluster->first_vertex + first + FF_LANES > mesh->cluster_vertices.count) {
            for (uint32_t lane = 0; lane < FF_LANES; lane++) {
                padded[lane] = indices[first + lane < cluster->vertex_count ? lane : 0];
            }
            indices = padded;
        }
        vectors point;
        gather_triples(mesh->positions, mesh->vertex_count, indices, point.at);
        point = moved(seen->to_camera, point);
        const vectors place = ff_to_picture(camera, point);
        const ints within = (point.at[2] >= camera->near) &
                            (magnitude(place.at[0] - half[0]) <= half[0] + FF_GUARD_PIXELS) &
                            (magnitude(place.at[1] - half[1]) <= half[1] + FF_GUARD_PIXELS);
        floats rows[4] = {
            only(within, place.at[0]), only(within, place.at[1]), place.at[2],
            (floats)(beyond_planes(raster, point) | (~within & (int32_t)NEEDS_CLIPPING))};
        transpose_quads(rows);
        memcpy(out->rows[first / FF_LANES], rows, sizeof rows);
    }
}

// Which of a vector of triangles may cover a pixel of the tile, by how they are set up.
typedef struct {
    unsigned small, large, clipped;
} sorted_triangles;

FF_INLINE sorted_triangles sort_triangles(const ff_raster *raster, const ff_seen *seen,
                                          floats corners[3][4]) {
    ints x[3];
    ints y[3];
    FF_UNROLL for (int at = 0; at < 3; at++) {
        x[at] = rounded(corners[at][0] * (float)FF_SUBPIXELS);
        y[at] = rounded(corners[at][1] * (float)FF_SUBPIXELS);
    }
    const ints left = lowest(lowest(x[0], x[1]), x[2]);
    const ints top = lowest(lowest(y[0], y[1]), y[2]);
    const ints right = highest(highest(x[0], x[1]), x[2]);
    const ints bottom = highest(highest(y[0], y[1]), y[2]);
    const ff_area *tile = &raster->tile;
    const ints misses =
        (highest((left + (FF_SUBPIXELS - 1)) >> FF_SUBPIXEL_BITS, all_ints(tile->left)) >
         lowest(right >> FF_SUBPIXEL_BITS, all_ints(tile->right - 1))) |
        (highest((top + (FF_SUBPIXELS - 1)) >> FF_SUBPIXEL_BITS, all_ints(tile->top)) >
         lowest(bottom >> FF_SUBPIXEL_BITS, all_ints(tile->bottom - 1)));
    const ints wide = highest(right - left, bottom - top) > (int32_t)SMALL_SIDE;
    // It wraps round where the triangle is wide.
    const ints area = (ints)((words)(x[1] - x[0]) * (words)(y[2] - y[0]) -
                             (words)(x[2] - x[0]) * (words)(y[1] - y[0]));
    const ints faces = seen->two_sided             ? area != 0
                       : seen->batch->key.mirrored ? area > 0
                                                   : area < 0;
    const ints flags[3] = {(ints)corners[0][3], (ints)corners[1][3], (ints)corners[2][3]};
    const unsigned clipped = bits_of((flags[0] | flags[1] | flags[2]) > (int32_t)BEYOND_PLANES);
    const unsigned kept = ~(bits_of(misses) | clipped);
    return (sorted_triangles){
        kept & bits_of(faces & ~wide), kept & bits_of(wide),
        clipped & bits_of((flags[0] & flags[1] & flags[2] & (int32_t)BEYOND_PLANES) == 0)};
}

FF_INLINE void queue_small(ff_raster *raster, floats corners[3][4], unsigned small,
                           int32_t first_number) {
    const uint32_t waiting = raster->waiting;
    FF_UNROLL for (int at = 0; at < 9; at++) {
        store_compact_floats(raster->corners[at / 3][at % 3] + waiting, small,
                             corners[at / 3][at % 3]);
    }
    store_compact(raster->numbers + waiting, small, lane_numbers() + first_number);
    raster->waiting = waiting + count_of(small);
}

static void draw_large(ff_raster *raster, const ff_seen *seen, const projected_vertices *vertices,
                       const uint8_t corners[3], int32_t number) {
    float places[3][3];
    for (int at = 0; at < 3; at++) {
        memcpy(places[at], vertex_at(vertices, corners[at]), sizeof places[at]);
    }
    ff_draw_large_triangle(raster, (const float(*)[3])places, seen, number);
}

static void draw_faces(ff_raster *raster, const ff_seen *seen, uint32_t piece) {
    const ff_mesh *mesh = seen->batch->key.mesh;
    const ff_cluster *cluster = &mesh->clusters.items[raster->visible->pieces.items[piece].cluster];
    projected_vertices vertices;
    project_vertices(raster, seen, cluster, &vertices);
    // Each corner's place among them in bytes. Those beyond the last triangle make empty ones.
    uint16_t offsets[3 * FF_CLUSTER_TRIANGLES];
    const uint8_t *corners = mesh->cluster_corners + 3 * (size_t)cluster->first_triangle;
    uint8_t padded[3 * FF_CLUSTER_TRIANGLES] = {0};
    memcpy(padded, corners, 3 * (size_t)cluster->triangle_count);
    for (int at = 0; at < 3 * FF_CLUSTER_TRIANGLES; at++) {
        offsets[at] =
            (uint16_t)((const char *)vertex_at(&vertices, padded[at]) - (const char *)&vertices);
    }
    for (uint32_t first = 0; first < cluster->triangle_count; first += FF_LANES) {
        floats points[3][4];
        FF_UNROLL for (int at = 0; at < 3; at++) {
            addresses from;
            FF_UNROLL for (uint32_t lane = 0; lane < FF_LANES; lane++) {
                from.at[lane] = (const char *)&vertices + offsets[3 * (first + lane) + at];
            }
            gather_quads(&from, 0, points[at]);
        }
        const int32_t number = (int32_t)(piece << FF_NUMBER_BITS | first);
        sorted_triangles sorted = sort_triangles(raster, seen, points);
        queue_small(raster, points, sorted.small, number);
        if (raster->waiting >= FF_LANES) {
            ff_draw_waiting(raster, FF_LANES);
        }
        for (unsigned rest = sorted.large | sorted.clipped; rest; rest &= rest - 1) {
            uint32_t lane = (uint32_t)__builtin_ctz(rest);
            if (sorted.large >> lane & 1) {
                draw_large(raster, seen, &vertices, corners + 3 * (size_t)(first + lane),
                           number + (int32_t)lane);
            } else if (first + lane < cluster->triangle_count) {
                ff_draw_clipped_triangle(raster, seen,
                                         (size_t)cluster->first_triangle + first + lane,
                                         number + (int32_t)lane);
            }
        }
    }
}

static bool is_worth_drawing(const ff_raster *raster, uint32_t piece) {
    return raster->drawing == FF_DRAW_RAISED_WIRES ||
           may_show(raster, &raster->visible->pieces.items[piece]);
}

static void draw_piece(ff_raster *raster, uint32_t piece) {
    const ff_seen *seen = ff_seen_of(raster->visible, piece);
    if (raster->drawing == FF_DRAW_FACES && !(seen->batch->features & FF_POINTS_OR_LINES)) {
        draw_faces(raster, seen, piece);
    } else {
        ff_draw_strokes(raster, piece);
    }
}

void ff_raster_draw(ff_raster *raster, uint32_t piece) {
    if (is_worth_drawing(raster, piece)) {
        draw_piece(raster, piece);
    }
}

// A cluster leads to its indices and they to its positions, all of which come from main memory.
// Each of those steps is taken for several clusters at once, so that their waits overlap.
// It is inlined because GCC drops a call that only prefetches.
FF_INLINE void prefetch_faces(const ff_visible *visible, const uint32_t *pieces, size_t count) {
    enum { LINE = 64 };
    const ff_mesh *meshes[PIECES_AT_ONCE];
    const ff_cluster *clusters[PIECES_AT_ONCE];
    size_t found = 0;
    for (size_t at = 0; at < count; at++) {
        const ff_mesh *mesh = ff_seen_of(visible, pieces[at])->batch->key.mesh;
        if (mesh->clusters.count > 1) {
            meshes[found] = mesh;
            clusters[found] = &mesh->clusters.items[visible->pieces.items[pieces[at]].cluster];
            __builtin_prefetch(clusters[found++]);
        }
    }
    for (size_t at = 0; at < found; at++) {
        const char *indices =
            (const char *)(meshes[at]->cluster_vertices.items + clusters[at]->first_vertex);
        const uint8_t *corners =
            meshes[at]->cluster_corners + 3 * (size_t)clusters[at]->first_triangle;
        FF_UNROLL for (size_t line = 0; line < 4; line++) {
            __builtin_prefetch(indices + line * LINE);
            __builtin_prefetch(corners + line * LINE);
        }
    }
    for (size_t at = 0; at < found; at++) {
        const uint32_t *indices = meshes[at]->cluster_vertices.items + clusters[at]->first_vertex;
        for (uint32_t vertex = 0; vertex < clusters[at]->vertex_count; vertex += 2) {
            __builtin_prefetch(meshes[at]->positions + 3 * (size_t)indices[vertex]);
        }
    }
}

void ff_raster_draw_each(ff_raster *raster, const uint32_t *pieces, size_t count) {
    for (size_t next = 0; next < count;) {
        uint32_t showing[PIECES_AT_ONCE];
        size_t found = 0;
        for (; next < count && found < PIECES_AT_ONCE; next++) {
            showing[found] = pieces[next];
            found += is_worth_drawing(raster, pieces[next]);
        }
        prefetch_faces(raster->visible, showing, found);
        for (size_t at = 0; at < found; at++) {
            draw_piece(raster, showing[at]);
        }
    }
}

void ff_raster_flush(ff_raster *raster) {
    if (raster->waiting) {
        ff_draw_waiting(raster, raster->waiting);
    }
}
