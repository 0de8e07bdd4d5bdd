#include "server/importer/formats/ptex/tiles.h"

#include <stdio.h>
#include <string.h>

#include "protocol/base/half.h"
#include "protocol/base/parallel.h"

enum { BLOCK_SIDE = 4, BLOCK_BYTES = 8 };

static const struct {
    const char *extension;
    size_t bits; // a texel
} encodings[FF_PTEX_ENCODINGS] = {
    [FF_PTEX_DXT1] = {"dxt1", 4}, [FF_PTEX_RGB] = {"rgb", 24}, [FF_PTEX_HALF] = {"hdr", 48}};

static bool check_atlas(ff_import *import, ff_file file, size_t face_count, ff_ptex_atlas *atlas) {
    size_t bits = encodings[atlas->encoding].bits;
    size_t side = (size_t)llround(sqrt((double)file.bytes.size * 8 / (double)bits));
    if (side * side * bits != file.bytes.size * 8 ||
        (atlas->encoding == FF_PTEX_DXT1 && side % BLOCK_SIDE != 0)) {
        return ff_import_refuse(import, "%s has %zu bytes, which is no square atlas", file.path,
                                file.bytes.size);
    }
    size_t across = side / atlas->tile_size;
    if (across * across < face_count) {
        return ff_import_refuse(import, "%s holds %zu tiles, but its sub-mesh has %zu faces",
                                file.path, across * across, face_count);
    }
    atlas->texels = file.bytes.data;
    atlas->side = side;
    return true;
}

bool ff_ptex_open_atlas(ff_import *import, size_t part, size_t face_count, size_t tile_size,
                        ff_ptex_atlas *atlas) {
    for (int encoding = 0; encoding < FF_PTEX_ENCODINGS; encoding++) {
        *atlas = (ff_ptex_atlas){.encoding = (ff_ptex_encoding)encoding, .tile_size = tile_size};
        char path[64];
        snprintf(path, sizeof path, "textures/%zu-color-ptex.%s", part,
                 encodings[encoding].extension);
        ff_file file;
        if (!ff_import_find_exactly(import, path, &file)) {
            return false;
        }
        if (file.path) {
            return check_atlas(import, file, face_count, atlas);
        }
    }
    ff_import_warn(import, "textures/%zu-color-ptex.hdr (or .rgb, or .dxt1) is missing", part);
    return true;
}

// A block is two RGB565 colours, then two bits a texel that choose them or a blend of them.
static void fetch_dxt1(const ff_ptex_atlas *atlas, size_t x, size_t y, uint8_t *rgb) {
    static const uint8_t shifts[3] = {11, 5, 0};
    static const uint8_t masks[3] = {31, 63, 31};
    static const uint8_t sixths[2][4][2] = {{{6, 0}, {0, 6}, {3, 3}, {0, 0}},
                                            {{6, 0}, {0, 6}, {4, 2}, {2, 4}}};
    size_t number = y / BLOCK_SIDE * (atlas->side / BLOCK_SIDE) + x / BLOCK_SIDE;
    const uint8_t *block = atlas->texels + number * BLOCK_BYTES;
    uint16_t ends[2];
    memcpy(ends, block, sizeof ends);
    unsigned choice = block[sizeof ends + y % BLOCK_SIDE] >> 2 * (x % BLOCK_SIDE) & 3;
    const uint8_t *weights = sixths[ends[0] > ends[1]][choice];
    for (int channel = 0; channel < 3; channel++) {
        unsigned mask = masks[channel];
        unsigned sum = weights[0] * (ends[0] >> shifts[channel] & mask) +
                       weights[1] * (ends[1] >> shifts[channel] & mask);
        rgb[channel] = (uint8_t)((sum * UINT8_MAX + 3 * mask) / (6 * mask));
    }
}

// Negative and non-finite values would spread through the filter, so they become 0.
static void fetch_half(const uint8_t *from, uint8_t *to) {
    enum { INFINITE_BITS = 0x7c00 };
    uint16_t texel[4] = {[3] = ff_float_to_half(1)};
    memcpy(texel, from, 3 * sizeof *texel);
    for (int channel = 0; channel < 3; channel++) {
        texel[channel] = texel[channel] < INFINITE_BITS ? texel[channel] : 0;
    }
    memcpy(to, texel, sizeof texel);
}

typedef struct {
    size_t face;
    int64_t x, y;
} tap;

static void fetch(const ff_ptex_atlas *atlas, tap at, uint8_t *to) {
    size_t across = atlas->side / atlas->tile_size;
    size_t x = at.face % across * atlas->tile_size + (size_t)at.x;
    size_t y = at.face / across * atlas->tile_size + (size_t)at.y;
    if (atlas->encoding == FF_PTEX_HALF) {
        fetch_half(atlas->texels + 6 * (y * atlas->side + x), to);
        return;
    }
    if (atlas->encoding == FF_PTEX_RGB) {
        memcpy(to, atlas->texels + 3 * (y * atlas->side + x), 3);
    } else {
        fetch_dxt1(atlas, x, y, to);
    }
    to[3] = UINT8_MAX;
}

static tap enter(ff_neighbour next, tap at, int64_t last) {
    const tap turned[FF_QUAD] = {{next.face, at.x, at.y},
                                 {next.face, at.y, last - at.x},
                                 {next.face, last - at.x, last - at.y},
                                 {next.face, last - at.y, at.x}};
    return turned[next.rotation];
}

// Takes a tap one texel outside its tile into the neighbour's. A corner crosses two edges, the
// horizontal one first. With no neighbour the tap stays in its own tile.
static tap cross_edges(const ff_ptex_atlas *atlas, tap at) {
    int64_t size = (int64_t)atlas->tile_size;
    int64_t last = size - 1;
    tap clamped = {at.face, FF_CLAMP(at.x, 0, last), FF_CLAMP(at.y, 0, last)};
    if (clamped.x == at.x && clamped.y == at.y) {
        return at;
    }
    uint32_t side_edge = at.x < 0 ? 3 : 1;
    uint32_t edge = at.y < 0 ? 0 : at.y > last ? 2 : side_edge;
    ff_neighbour next = atlas->neighbours[FF_QUAD * at.face + edge];
    tap moved = enter(next, (tap){at.face, (at.x + size) % size, (at.y + size) % size}, last);
    if (next.face != FF_NO_INDEX && clamped.x != at.x && clamped.y != at.y) {
        next = atlas->neighbours[FF_QUAD * moved.face + (side_edge - next.rotation) % FF_QUAD];
        moved = enter(next, moved, last);
    }
    return next.face == FF_NO_INDEX ? clamped : moved;
}

typedef struct {
    const ff_ptex_atlas *atlas;
    size_t first, count;
    const ff_texture *page;
    size_t cell, across;
} copying;

static void copy_row_of_tiles(void *context, size_t row) {
    const copying *job = context;
    size_t texel_size = ff_texel_size(job->page->format);
    size_t end = FF_MIN((row + 1) * job->across, job->count);
    for (size_t tile = row * job->across; tile < end; tile++) {
        for (size_t y = 0; y < job->cell; y++) {
            size_t start =
                (row * job->cell + y) * job->page->width + tile % job->across * job->cell;
            uint8_t *to = (uint8_t *)job->page->levels[0] + start * texel_size;
            for (size_t x = 0; x < job->cell; x++, to += texel_size) {
                tap at = {job->first + tile, (int64_t)x - 1, (int64_t)y - 1};
                fetch(job->atlas, cross_edges(job->atlas, at), to);
            }
        }
    }
}

void ff_ptex_copy_tiles(const ff_ptex_atlas *atlas, size_t first, size_t count,
                        const ff_texture *page) {
    size_t cell = atlas->tile_size + 2;
    ff_parallel_for(page->height / cell, copy_row_of_tiles,
                    &(copying){atlas, first, count, page, cell, page->width / cell});
}
