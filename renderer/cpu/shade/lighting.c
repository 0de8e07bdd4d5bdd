#include "renderer/cpu/shade/lighting.h"

uint32_t ff_lamps_reaching(const ff_lighting *lighting, const floats low[3], const floats high[3],
                           uint32_t *lamps) {
    floats min[3];
    floats max[3];
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = all(least_lane(low[axis]));
        max[axis] = all(-least_lane(-high[axis]));
    }
    uint32_t count = 0;
    for (uint32_t first = 0; first < lighting->lamp_count; first += FF_LANES) {
        lane_array indices;
        spill(&indices,
              lowest(lane_numbers() + (int32_t)first, all_ints((int32_t)lighting->lamp_count - 1)));
        const addresses from = addresses_of(lighting->lamps, indices.at, sizeof(ff_lamp_record));
        floats places[4]; // and the inverse of the range, squared
        gather_quads(&from, 0, places);
        floats squared = all(0);
        FF_UNROLL for (int axis = 0; axis < 3; axis++) {
            const floats gap = places[axis] - least(most(places[axis], min[axis]), max[axis]);
            squared += gap * gap;
        }
        unsigned near = lighting->features & FF_OBJECT_LIGHTS
                            ? FF_ALL_LANES
                            : ~bits_of(squared * places[3] > 1.01F);
        near &= bits_of(lane_numbers() < (int32_t)(lighting->lamp_count - first));
        for (; near; near &= near - 1) {
            lamps[count++] = first + (uint32_t)__builtin_ctz(near);
        }
    }
    return count;
}
