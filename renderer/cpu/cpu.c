#include "renderer/cpu/cpu.h"

// ff_cpu_start of renderer/cpu/draw, as it is compiled for each width; NULL if the build leaves
// that width out.
typedef bool start_function(const ff_cpu_desc *desc, const char *instructions, ff_backend **backend,
                            ff_error *error);
__attribute__((weak)) start_function ff_cpu_start_4, ff_cpu_start_8, ff_cpu_start_16;

typedef struct {
    uint32_t lanes;
    const char *instructions;
    bool present;
    start_function *start;
} width;

bool ff_cpu_create(const ff_cpu_desc *desc, ff_backend **backend, ff_error *error) {
#ifdef __x86_64__
    // Every processor with these three also has F16C and POPCNT.
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    const width widths[] = {{16, "AVX-512", avx512, ff_cpu_start_16},
                            {8, "AVX2", avx2, ff_cpu_start_8},
                            {4, "SSE4.1", __builtin_cpu_supports("sse4.1"), ff_cpu_start_4}};
#else
    const width widths[] = {{4, "NEON", true, ff_cpu_start_4}};
#endif
    *backend = NULL;
    const width *lacking = NULL;
    for (const width *at = widths; at < widths + sizeof widths / sizeof *widths; at++) {
        if (!at->start || (desc->lanes && desc->lanes != at->lanes)) {
            continue;
        }
        if (at->present) {
            return at->start(desc, at->instructions, backend, error);
        }
        lacking = at;
    }
    if (lacking) {
        return ff_fail(error, FF_ERR_UNSUPPORTED,
                       "drawing %u lanes wide needs %s, which this processor lacks", lacking->lanes,
                       lacking->instructions);
    }
    return ff_fail(error, FF_ERR_UNSUPPORTED, "this build has no vectors of %u lanes", desc->lanes);
}
