#include "server/worker/backends.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/gl/backend.h"
#include "server/worker/shader_cache.h"

static bool read_lanes(uint32_t *lanes, ff_error *error) {
    const char *text = getenv("FARFRAME_LANES");
    if (!text || !text[0]) {
        return true;
    }
    if (strcmp(text, "4") != 0 && strcmp(text, "8") != 0 && strcmp(text, "16") != 0) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "FARFRAME_LANES is 4, 8 or 16, not \"%s\"",
                       text);
    }
    *lanes = (uint32_t)strtoul(text, NULL, 10);
    return true;
}

static bool open_gl(const ff_backend_choice *choice, ff_backend **backend, ff_worker_hello *hello,
                    ff_error *error) {
    setenv("LP_NUM_THREADS", choice->llvmpipe_threads, false);
    ff_choose_shader_cache();
    hello->device = (uint32_t)strtoul(choice->device, NULL, 10);
    if (!ff_gl_create(hello->device, backend, error)) {
        return false;
    }
    (*backend)->is_abandoned = choice->cpu.abandoned;
    (*backend)->context = choice->cpu.context;
    hello->software = ff_gl_device(*backend)->software;
    return true;
}

static bool open_cpu(const ff_backend_choice *choice, ff_backend **backend, ff_error *error) {
    ff_cpu_desc desc = choice->cpu;
    return read_lanes(&desc.lanes, error) && ff_cpu_create(&desc, backend, error);
}

bool ff_backend_open(const ff_backend_choice *choice, ff_backend **backend, ff_backend **tracer,
                     ff_worker_hello *hello, ff_error *error) {
    hello->software = true;
    bool opened = strcmp(choice->device, FF_CPU_DEVICE) == 0
                      ? open_cpu(choice, backend, error)
                      : open_gl(choice, backend, hello, error) && open_cpu(choice, tracer, error);
    if (opened) {
        ff_backend_status status = (*backend)->describe(*backend);
        hello->is_cpu = strcmp(status.name, "cpu") == 0;
        snprintf(hello->renderer, sizeof hello->renderer, "%s", status.renderer);
    }
    return opened;
}
