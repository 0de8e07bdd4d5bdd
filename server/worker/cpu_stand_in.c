// TEMPORARY: gl on the software device stands in for ff_cpu. Delete this file and link ff_cpu.
#include <stdlib.h>

#include "renderer/cpu/cpu.h"
#include "renderer/gl/backend.h"
#include "server/worker/shader_cache.h"

static ff_backend_status (*describe_gl)(const ff_backend *backend);

static ff_backend_status describe(const ff_backend *backend) {
    ff_backend_status status = describe_gl(backend);
    status.name = "cpu";
    return status;
}

__attribute__((weak)) bool ff_cpu_create(const ff_cpu_desc *desc, ff_backend **backend,
                                         ff_error *error) {
    (void)desc;
    setenv("LP_NUM_THREADS", "0", false);
    ff_choose_shader_cache();
    if (!ff_gl_create(FF_SOFTWARE_DEVICE, backend, error)) {
        return false;
    }
    describe_gl = (*backend)->describe;
    (*backend)->describe = describe;
    return true;
}
