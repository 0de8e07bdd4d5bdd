// Decides how many workers run, and on which devices.
#pragma once

#include "server/queue/queue.h"

struct cJSON;

enum { FF_DEVICE_ARGUMENT_SIZE = 16 };

typedef struct {
    ff_names specs;
    bool require_gpu;
    uint32_t workers; // 0: as many as suit the devices
    uint32_t cores;
} ff_device_wishes;

typedef struct {
    char devices[FF_MAX_WORKERS][FF_DEVICE_ARGUMENT_SIZE]; // an EGL index, or FF_CPU_DEVICE
    uint32_t worker_count;
    uint32_t software_threads; // the cores for each worker that has no GPU; at least 1
    bool fell_back;            // to software, for want of a GPU
} ff_worker_plan;

// False if the plan is the same whatever the devices are. Listing them costs a start of EGL.
bool ff_devices_need_listing(const ff_device_wishes *wishes, bool may_have_gpu);

// Runs `farframe-worker --list-devices` and returns its JSON, or NULL. Blocks.
struct cJSON *ff_devices_list(const char *program, ff_error *error);

// `listing` is NULL if there was no need for one.
bool ff_devices_plan(const ff_device_wishes *wishes, const struct cJSON *listing,
                     ff_worker_plan *plan, ff_error *error);
