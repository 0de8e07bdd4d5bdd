// The back end that draws with OpenGL 4.5 on an EGL device.
#pragma once

#include "renderer/backend.h"
#include "renderer/gl/device.h"

// Opens the device with this index in EGL's list and makes its context current on this thread.
// Once in a process, and not across fork. On failure *backend is NULL.
bool ff_gl_create(uint32_t device, ff_backend **backend, ff_error *error);

// The device of a back end that ff_gl_create made.
const ff_device_info *ff_gl_device(const ff_backend *backend);
