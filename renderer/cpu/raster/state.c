#include "renderer/cpu/raster/state.h"

void ff_raster_write(const ff_surfaces *target, const ff_fragments *list) {
    const ff_surfaces to = *target;
    const ff_fragments from = *list;
    for (size_t at = 0; !to.numbers && at < from.count; at++) {
        float *stored = to.depths + ff_index_of_place(&to, from.places[at]);
        *stored = FF_MAX(from.depths[at], *stored);
    }
    for (size_t at = 0; to.numbers && at < from.count; at++) {
        size_t index = ff_index_of_place(&to, from.places[at]);
        float depth = from.depths[at];
        float stored = to.depths[index];
        int32_t number = to.numbers[index];
        int32_t shows = -((depth > stored) | ((depth == stored) & (from.numbers[at] < number)));
        to.depths[index] = FF_MAX(depth, stored);
        to.numbers[index] = number ^ ((number ^ from.numbers[at]) & shows);
    }
}
