// Ends a test program before main() if the processor lacks its lanes. This file alone is compiled
// without their instructions.
#include <stdio.h>
#include <stdlib.h>

#include "renderer/cpu/cpu.h"

__attribute__((constructor)) static void skip_absent_lanes(void) {
    ff_backend *backend;
    ff_error error;
    if (!ff_cpu_create(&(ff_cpu_desc){FF_LANES}, &backend, &error)) {
        puts(error.detail);
        exit(error.code == FF_ERR_UNSUPPORTED ? FF_SKIPPED : EXIT_FAILURE);
    }
    backend->destroy(backend);
}
