#include "renderer/paint/color.h"

float ff_light_of_byte[UINT8_MAX + 1];
uint8_t ff_byte_of_light[FF_ENCODING_STEPS + 1];

__attribute__((constructor)) static void fill_tables(void) {
    int step = 0;
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        ff_light_of_byte[byte] = ff_srgb_to_linear((float)byte / UINT8_MAX);
        float end = ff_srgb_to_linear(((float)byte + 0.5F) / UINT8_MAX) * FF_ENCODING_STEPS;
        for (; step <= FF_ENCODING_STEPS && (float)step < end; step++) {
            ff_byte_of_light[step] = (uint8_t)byte;
        }
    }
}
