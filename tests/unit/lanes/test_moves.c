// Values go between memory and the right lanes.
#include <sys/mman.h>
#include <unistd.h>

#include "protocol/base/half.h"
#include "renderer/cpu/lanes/compact.h"
#include "renderer/cpu/lanes/gather.h"
#include "tests/unit/unit.h"

enum { VALUES = 1000, ROUNDS = 200 };

static ints random_indices(uint64_t *seed, uint32_t count) {
    ints indices;
    for (int lane = 0; lane < FF_LANES; lane++) {
        indices[lane] = (int32_t)(ff_random(seed) % count);
    }
    return indices;
}

static void assert_lanes(ints found, ints expected) {
    for (int lane = 0; lane < FF_LANES; lane++) {
        ff_assert_often(found[lane] == expected[lane], "lane %d has %d, not %d", lane, found[lane],
                        expected[lane]);
    }
}

// Each value is its own index.
static void count_up(int32_t *values, int32_t count) {
    for (int32_t at = 0; at < count; at++) {
        values[at] = at;
    }
}

START_TEST(every_set_of_lanes_is_stored_in_order) {
    for (unsigned kept = 0; kept <= FF_ALL_LANES; kept++) {
        const ints mask = (all_ints((int32_t)kept) >> lane_numbers() & 1) != 0;
        int32_t stored[FF_LANES + 1] = {[FF_LANES] = -1};
        float stored_floats[FF_LANES];
        store_compact(stored, kept, lane_numbers() + 100);
        store_compact_floats(stored_floats, kept, to_floats(lane_numbers()));
        uint32_t count = 0;
        for (int lane = 0; lane < FF_LANES; lane++) {
            if (kept >> lane & 1) {
                ff_assert_often(stored[count] == lane + 100 && stored_floats[count] == (float)lane,
                                "lane %d of %#x", lane, kept);
                count++;
            }
        }
        ff_assert_often(bits_of(mask) == kept && count_of(kept) == count && stored[FF_LANES] == -1,
                        "%#x", kept);
        assert_lanes(choose_ints(mask, lane_numbers(), all_ints(-1)), lane_numbers() | ~mask);
    }
}
END_TEST

START_TEST(each_lane_gathers_from_its_own_place) {
    int32_t values[VALUES];
    count_up(values, VALUES);
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        const ints indices = random_indices(&seed, VALUES - 5);
        assert_lanes(gather_ints(values, indices), indices);
        assert_lanes(look_up(values + 7, indices & 15), (indices & 15) + 7);
        lane_array steps;
        spill(&steps, indices);
        const addresses from = addresses_of(values, steps.at, sizeof *values);
        floats quads[4];
        floats pairs[2];
        gather_quads(&from, sizeof *values, quads);
        gather_pairs(&from, 2 * sizeof *values, pairs);
        for (int at = 0; at < 4; at++) {
            assert_lanes((ints)quads[at], indices + 1 + at);
            assert_lanes((ints)pairs[at % 2], indices + 2 + at % 2);
        }
    }
}
END_TEST

START_TEST(triples_are_not_read_beyond_the_last) {
    enum { TRIPLES = 20 };
    const size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    int32_t *values = (int32_t *)(pages + page) - 3 * (size_t)TRIPLES;
    count_up(values, 3 * TRIPLES);
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        lane_array indices;
        spill(&indices, random_indices(&seed, TRIPLES));
        floats triples[3];
        gather_triples(values, TRIPLES, indices.at, triples);
        for (int at = 0; at < 3; at++) {
            assert_lanes((ints)triples[at], load_ints(indices.at) * 3 + at);
        }
    }
    munmap(pages, 2 * page);
}
END_TEST

START_TEST(every_finite_half_is_gathered_exactly) {
    enum { FINITE = 0x7C00 };
    for (int first = 0; first < 2 * FINITE; first += 4 * FF_LANES) {
        uint16_t halves[FF_LANES][4];
        for (int at = 0; at < 4 * FF_LANES; at++) {
            halves[at / 4][at % 4] = (uint16_t)((first + at) / 2 | (at + at / 4) % 2 << 15);
        }
        lane_array steps;
        spill(&steps, FF_LANES - 1 - lane_numbers());
        const addresses from = addresses_of(halves, steps.at, sizeof *halves);
        floats values[4];
        gather_halves(&from, 0, values);
        for (int at = 0; at < 4 * FF_LANES; at++) {
            uint16_t half = halves[steps.at[at / 4]][at % 4];
            ff_assert_often(values[at % 4][at / 4] == ff_half_to_float(half), "%#x", half);
        }
    }
}
END_TEST

START_TEST(bytes_and_shorts_come_from_their_own_lanes) {
    uint64_t seed = 3;
    const ints values = random_indices(&seed, UINT32_MAX);
    uint16_t shorts[FF_LANES];
    store_shorts(shorts, values);
    for (int lane = 0; lane < FF_LANES; lane++) {
        ck_assert_uint_eq(shorts[lane], values[lane] & 0xFFFF);
    }
    for (int byte = 0; byte < 4; byte++) {
        assert_lanes(byte_of(values, byte), values >> 8 * byte & 0xFF);
    }
}
END_TEST

void ff_test_moves(TCase *tests) {
    tcase_add_test(tests, every_set_of_lanes_is_stored_in_order);
    tcase_add_test(tests, each_lane_gathers_from_its_own_place);
    tcase_add_test(tests, triples_are_not_read_beyond_the_last);
    tcase_add_test(tests, every_finite_half_is_gathered_exactly);
    tcase_add_test(tests, bytes_and_shorts_come_from_their_own_lanes);
}
