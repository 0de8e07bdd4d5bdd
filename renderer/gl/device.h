// Finds the machine's EGL devices and opens a headless OpenGL 4.5 context on one.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "protocol/base/error.h"

enum { FF_MAX_DEVICES = 32 };

// As an index: Mesa's software device, wherever it is in the list.
#define FF_SOFTWARE_DEVICE UINT32_MAX

typedef struct {
    uint32_t index; // in EGL's list
    bool usable;
    bool software;
    bool duplicate;     // an earlier usable device is the same GPU
    int32_t cuda_index; // -1 if it has none
    char uuid[37];      // 8-4-4-4-12 hex digits, or empty
    char renderer[128]; // GL_RENDERER, if usable
    char version[128];  // GL_VERSION, if usable
    char problem[256];  // why it is not usable
} ff_device_info;

typedef struct {
    ff_device_info items[FF_MAX_DEVICES];
    size_t count;
} ff_device_list;

// Tries a context on every device. Fails, naming what to install, if EGL itself is missing.
bool ff_device_list_all(ff_device_list *list, ff_error *error);

typedef struct ff_device ff_device;

// Makes a context current on this thread. Once in a process, and not across fork. It is a debug
// context if FARFRAME_GL_DEBUG is 1.
bool ff_device_open(uint32_t index, ff_device **device, ff_error *error);
void ff_device_close(ff_device **device);
const ff_device_info *ff_device_describe(const ff_device *device);
