// The back end that draws on the processor's vector lanes and cores, without OpenGL.
#pragma once

#include "renderer/backend.h"

typedef struct {
    uint32_t lanes; // 4, 8 or 16; 0: the most that the processor has
    // How many threads may draw just now, the caller's included. It is asked before each pass,
    // and its answer changes no byte. NULL: one.
    uint32_t (*threads)(void *context);
    void *context;
    // Whether the shot in hand is no longer wanted, so that it may fail at once. Any thread
    // may ask. May be NULL.
    bool (*abandoned)(void *context);
} ff_cpu_desc;

// Fails, naming the instructions, if the processor lacks them.
bool ff_cpu_create(const ff_cpu_desc *desc, ff_backend **backend, ff_error *error);
