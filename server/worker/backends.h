// Makes the back end that a worker's device stands for.
#pragma once

#include "renderer/cpu/cpu.h"
#include "server/wire/message.h"

typedef struct {
    const char *device;           // FF_CPU_DEVICE for cpu, or an index in EGL's list for gl
    const char *llvmpipe_threads; // a number
    ff_cpu_desc cpu;              // without its lanes
} ff_backend_choice;

// Fills in all of `hello` but its usage. With gl, `tracer` is set to a cpu back end.
bool ff_backend_open(const ff_backend_choice *choice, ff_backend **backend, ff_backend **tracer,
                     ff_worker_hello *hello, ff_error *error);
