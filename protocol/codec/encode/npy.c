#include <stdio.h>
#include <string.h>

#include "protocol/codec/encode/encode.h"

void ff_npy_header(const ff_plane *plane, uint8_t header[FF_NPY_HEADER_SIZE]) {
    enum { PREAMBLE = 10, TEXT_SIZE = FF_NPY_HEADER_SIZE - PREAMBLE };
    static const uint8_t preamble[PREAMBLE] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, TEXT_SIZE, 0};
    char channels[16] = "";
    if (plane->channels > 1) {
        snprintf(channels, sizeof channels, ", %u", plane->channels);
    }
    memcpy(header, preamble, PREAMBLE);
    char *text = (char *)header + PREAMBLE;
    int length =
        snprintf(text, TEXT_SIZE, "{'descr': '%s', 'fortran_order': False, 'shape': (%u, %u%s), }",
                 ff_sample_dtype(plane->type), plane->height, plane->width, channels);
    memset(text + length, ' ', (size_t)(TEXT_SIZE - length));
    text[TEXT_SIZE - 1] = '\n';
}
