#include "renderer/cpu/raster/state.h"

FF_INLINE size_t index_of(const ff_surfaces *target, int32_t place) {
    return (size_t)(place >> FF_PLACE_BITS) * (size_t)target->stride +
           (size_t)(place & FF_PLACE_MASK);
}

void ff_raster_write(const ff_surfaces *target, const ff_fragments *list) {
    const ff_surfaces to = *target;
    const ff_fragments from = *list;
    for (size_t at = 0; !to.numbers && at < from.count; at++) {
        float *stored = to.depths + index_of(&to, from.places[at]);
        *stored = FF_MAX(from.depths[at], *stored);
    }
    for (size_t at = 0; to.numbers && at < from.count; at++) {
        size_t index = index_of(&to, from.places[at]);
        float depth = from.depths[at];
        float stored = to.depths[index];
        int32_t number = to.numbers[index];
        int32_t shows = -((depth > stored) | ((depth == stored) & (from.numbers[at] < number)));
        to.depths[index] = FF_MAX(depth, stored);
        to.numbers[index] = number ^ ((number ^ from.numbers[at]) & shows);
    }
}
