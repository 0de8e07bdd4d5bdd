#include "server/importer/gltf/meshopt.h"

#include <meshoptimizer.h>
#include <stdint.h>
#include <string.h>

#include "protocol/base/buffer.h"
#include "protocol/base/maths.h"

enum { VERSION_1 = 0xa1, LEAST_TAIL = 24, BLOCK_BYTES = 8192, MOST_IN_BLOCK = 256, GROUP = 16 };
enum { NARROW_GROUPS, WIDE_GROUPS, ALL_ZERO, LITERAL };
enum { BYTE_STEPS, PAIR_STEPS, ROTATED_XOR };

// NULL past the end.
static const uint8_t *take(ff_bytes *rest, size_t size) {
    if (size > rest->size) {
        return NULL;
    }
    *rest = (ff_bytes){rest->data + size, rest->size - size};
    return rest->data - size;
}

// Sixteen numbers of `bits` each. One with all its bits set stands for a byte that follows them.
static bool read_group(ff_bytes *rest, unsigned bits, uint8_t *deltas) {
    const uint8_t *packed = take(rest, GROUP * bits / 8);
    unsigned full = (1U << bits) - 1;
    for (unsigned at = 0; packed && at < GROUP; at++) {
        unsigned shift = bits == 1 ? at % 8 : 8 - bits - at * bits % 8;
        deltas[at] = bits ? packed[at * bits / 8] >> shift & full : 0;
        if (bits % 8 && deltas[at] == full) {
            const uint8_t *byte = take(rest, 1);
            if (!byte) {
                return false;
            }
            deltas[at] = *byte;
        }
    }
    return packed != NULL;
}

// Those of one byte of each of a block's elements.
static bool read_deltas(ff_bytes *rest, unsigned control, size_t count, uint8_t *deltas) {
    static const unsigned widths[] = {0, 1, 2, 4, 8};
    size_t groups = (count + GROUP - 1) / GROUP;
    const uint8_t *start = take(rest, control == LITERAL    ? count
                                      : control == ALL_ZERO ? 0
                                                            : (groups + 3) / 4);
    bool done = start != NULL;
    if (done && control == LITERAL) {
        memcpy(deltas, start, count);
    }
    for (size_t at = 0; done && control <= WIDE_GROUPS && at < groups; at++) {
        done = read_group(rest, widths[control + (start[at / 4] >> 2 * (at % 4) & 3)],
                          deltas + GROUP * at);
    }
    return done;
}

static uint32_t apply_delta(uint32_t last, uint32_t delta, unsigned mode) {
    if (mode % 16 == ROTATED_XOR) {
        return last ^ (delta >> mode / 16 | delta << (32 - mode / 16) % 32);
    }
    unsigned bits = mode == PAIR_STEPS ? 16 : 8;
    uint32_t mask = (1U << bits) - 1;
    uint32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        uint32_t zigzag = delta >> shift & mask;
        sum |= (((last >> shift) + (zigzag >> 1 ^ -(zigzag & 1))) & mask) << shift;
    }
    return sum;
}

// An element is channels of four bytes, each with its own mode. `last` is the element before.
static bool read_block(ff_bytes *rest, const uint8_t *modes, const uint8_t *last, size_t count,
                       size_t stride, uint8_t *elements) {
    const uint8_t *controls = take(rest, stride / 4);
    bool done = controls != NULL;
    for (size_t channel = 0; done && channel < stride / 4; channel++) {
        uint8_t deltas[4][MOST_IN_BLOCK] = {0};
        done = modes[channel] <= PAIR_STEPS || modes[channel] % 16 == ROTATED_XOR;
        for (unsigned byte = 0; done && byte < 4; byte++) {
            done = read_deltas(rest, controls[channel] >> 2 * byte & 3, count, deltas[byte]);
        }
        uint32_t value;
        memcpy(&value, last + 4 * channel, sizeof value);
        for (size_t at = 0; done && at < count; at++) {
            uint32_t delta = deltas[0][at] | deltas[1][at] << 8 | deltas[2][at] << 16 |
                             (uint32_t)deltas[3][at] << 24;
            value = apply_delta(value, delta, modes[channel]);
            memcpy(elements + at * stride + 4 * channel, &value, sizeof value);
        }
    }
    return done;
}

// The stream ends with the element before the first, and the channels' modes.
int ff_meshopt_decode_vertices(void *vertices, size_t count, size_t stride,
                               const unsigned char *data, size_t size) {
    if (size == 0 || data[0] != VERSION_1) {
        return meshopt_decodeVertexBuffer(vertices, count, stride, data, size);
    }
    size_t tail = stride + stride / 4;
    if (size - 1 < FF_MAX(tail, LEAST_TAIL)) {
        return -1;
    }
    ff_bytes rest = {data + 1, size - 1 - FF_MAX(tail, LEAST_TAIL)};
    size_t block = FF_MIN(BLOCK_BYTES / stride / GROUP * GROUP, MOST_IN_BLOCK);
    bool done = true;
    for (size_t first = 0; done && first < count; first += block) {
        uint8_t *elements = (uint8_t *)vertices + first * stride;
        done = read_block(&rest, data + size - stride / 4,
                          first ? elements - stride : data + size - tail,
                          FF_MIN(block, count - first), stride, elements);
    }
    return done && rest.size == 0 ? 0 : -1;
}

// Alpha's highest bit is a mark that tells how many bits each component has.
void ff_meshopt_unfilter_colors(void *colors, size_t count, size_t stride) {
    size_t size = stride / 4;
    int32_t full = (1 << 8 * size) - 1;
    for (uint8_t *color = colors; color < (uint8_t *)colors + count * stride; color += stride) {
        int32_t parts[4] = {0};
        for (size_t at = 0; at < 4; at++) {
            memcpy(&parts[at], color + at * size, size);
            parts[at] -= (at == 1 || at == 2) && parts[at] > full / 2 ? full + 1 : 0;
        }
        int32_t most = 1;
        while (most < parts[3]) {
            most = 2 * most + 1;
        }
        int32_t alpha = parts[3] & most / 2;
        const int32_t rgba[] = {parts[0] + parts[1] - parts[2], parts[0] + parts[2],
                                parts[0] - parts[1] - parts[2], 2 * alpha + alpha % 2};
        for (size_t at = 0; at < 4; at++) {
            long value = lround((double)FF_CLAMP(rgba[at], 0, most) * full / most);
            memcpy(color + at * size, &value, size);
        }
    }
}
