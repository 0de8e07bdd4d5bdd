// The NAL units of an H.264 frame that one of our coders has made.
#pragma once

#include <string.h>

#include "protocol/base/buffer.h"

enum { FF_NAL_KEY_SLICE = 5, FF_NAL_SEQUENCE = 7, FF_NAL_PICTURE = 8 };

// Takes the next unit off `rest`, without its start code. False if there is none.
static inline bool ff_next_nal(ff_bytes *rest, ff_bytes *unit) {
    static const uint8_t code[] = {0, 0, 1};
    const uint8_t *start = rest->size ? memmem(rest->data, rest->size, code, sizeof code) : NULL;
    if (!start) {
        return false;
    }
    start += sizeof code;
    const uint8_t *last = rest->data + rest->size;
    const uint8_t *end = memmem(start, (size_t)(last - start), code, sizeof code);
    end = end ? end : last;
    *rest = (ff_bytes){end, (size_t)(last - end)};
    while (end > start && end[-1] == 0) {
        end--;
    }
    *unit = (ff_bytes){start, (size_t)(end - start)};
    return unit->size > 0;
}

static inline int ff_nal_type(ff_bytes unit) {
    return unit.data[0] & 0x1f;
}

// The first unit of that type; empty if there is none.
static inline ff_bytes ff_find_nal(ff_bytes frame, int type) {
    for (ff_bytes unit; ff_next_nal(&frame, &unit);) {
        if (ff_nal_type(unit) == type) {
            return unit;
        }
    }
    return (ff_bytes){0};
}
