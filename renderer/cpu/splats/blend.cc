extern "C" {
#include "renderer/cpu/splats/blend.h"
}

#include "renderer/cpu/shade/dialect.h"

namespace ff_shading {
namespace {

// A set of a square's cells is a bit for each.
static_assert(FF_SQUARE_CELLS == 8, "a row of cells is a byte");

template <bool COLORED, bool LIMITED> struct Blender {
#include "shaders/lib/footprint.glsl"

    ff_splat_square &square;
    const float solid = solid_clearness(square.solid_alpha);
    const float opaque = COLORED || solid < LEAST_CLEAR ? LEAST_CLEAR : solid;

    uint64_t cells_under(const ff_flat_splat &splat) {
        const int32_t left = square.left >> FF_CELL_BITS;
        const int32_t top = square.top >> FF_CELL_BITS;
        auto within = [](int32_t cell) { return cell < 0 ? 0 : cell > 7 ? 7 : cell; };
        const uint64_t columns = (0xFFU << within((int16_t)splat.first - left)) &
                                 (0xFFU >> (7 - within((int16_t)splat.last - left)));
        const uint64_t rows =
            (UINT64_MAX << 8 * within((splat.first >> FF_CORNER_BITS) - top)) &
            (UINT64_MAX >> 8 * (7 - within((splat.last >> FF_CORNER_BITS) - top)));
        return columns * 0x0101010101010101U & rows;
    }

    uint64_t open_cells() {
        uint64_t open = 0;
        for (int at = 0; at < FF_SQUARE_CELLS * FF_SQUARE_CELLS; at++) {
            for (int part = 0; part < FF_CELL_PIXELS; part += FF_LANES) {
                open |= (uint64_t)some(real(load(square.cells[at].clear + part)) > 0) << at;
            }
        }
        return open;
    }

    // Returns whether any of the cell is still clear.
    bool add(const Footprint &footprint, const vec4 &color_and_z, ints index, int at) {
        ff_splat_cell &cell = square.cells[at];
        const float x = (float)(at % FF_SQUARE_CELLS * FF_CELL_SIDE);
        const int row = at / FF_SQUARE_CELLS;
        const float y = (float)(row * FF_CELL_SIDE);
        ints open = {0};
        FF_UNROLL for (int part = 0; part < FF_CELL_PIXELS; part += FF_LANES) {
            const ints places = lane_numbers() + part;
            real alpha = splat_alpha(
                footprint, vec2(real(to_floats(places & (FF_CELL_SIDE - 1)) + x),
                                real(to_floats(shifted_right(places, FF_CELL_BITS)) + y)));
            const floats clear = load(cell.clear + part);
            if (LIMITED) {
                const floats z = color_and_z.w.lanes;
                alpha.lanes = only((z >= load(cell.front + part)) & (z < load(cell.back + part)),
                                   alpha.lanes);
            } else {
                store_ints(cell.found + part,
                           choose_ints(clear > solid, index, load_ints(cell.found + part)));
            }
            const floats share = alpha.lanes * clear;
            if (COLORED) {
                store(cell.color[0] + part,
                      load(cell.color[0] + part) + color_and_z.x.lanes * share);
                store(cell.color[1] + part,
                      load(cell.color[1] + part) + color_and_z.y.lanes * share);
                store(cell.color[2] + part,
                      load(cell.color[2] + part) + color_and_z.z.lanes * share);
            }
            const ints left = clear - share > opaque;
            store(cell.clear + part, only(left, clear - share));
            open |= left;
        }
        return bits_of(open) != 0;
    }

    void blend(const ff_flat_splat *splats, const uint32_t *sorted, size_t count) {
        enum { AHEAD = 12 };
        const float left = (float)square.left + 0.5F;
        const float top = (float)square.top + 0.5F;
        float farthest = 0;
        uint64_t open = open_cells();
        for (size_t at = 0; open && at < count; at++) {
            const ff_flat_splat *later =
                &splats[sorted[2 * (at + AHEAD < count ? at + AHEAD : at) + 1]];
            __builtin_prefetch(later);
            __builtin_prefetch(&later->z);
            const uint32_t index = sorted[2 * at + 1];
            const ff_flat_splat &splat = splats[index];
            uint64_t cells = cells_under(splat) & open;
            if (!cells) {
                continue;
            }
            const Footprint footprint = {vec2(splat.x - left, splat.y - top), splat.across,
                                         splat.shear, splat.down, splat.strength};
            const vec4 color_and_z(splat.color[0], splat.color[1], splat.color[2], splat.z);
            farthest = splat.z > farthest ? splat.z : farthest;
            for (; cells; cells &= cells - 1) {
                const int cell = __builtin_ctzll(cells);
                open ^= (uint64_t)!add(footprint, color_and_z, all_ints((int32_t)index), cell)
                        << cell;
            }
        }
        square.farthest = farthest;
        for (ff_splat_cell &cell : square.cells) {
            for (int part = 0; !LIMITED && part < FF_CELL_PIXELS; part += FF_LANES) {
                store_ints(cell.found + part,
                           load_ints(cell.found + part) | (load(cell.clear + part) > solid));
            }
        }
    }
};

} // namespace
} // namespace ff_shading

using namespace ff_shading;

FF_FLATTEN void ff_blend_splats(const ff_flat_splats *flat, const uint32_t *sorted, size_t count,
                                ff_splat_square *square) {
    if (square->limited) {
        Blender<true, true>{*square}.blend(flat->splats, sorted, count);
    } else if (flat->colored) {
        Blender<true, false>{*square}.blend(flat->splats, sorted, count);
    } else {
        Blender<false, false>{*square}.blend(flat->splats, sorted, count);
    }
}
