#include "renderer/gl/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include "renderer/gl/resources/bindings.h"

// From EGL_NV_device_cuda and EGL_EXT_device_persistent_id, which epoxy's headers may predate.
enum { CUDA_DEVICE_ATTRIBUTE = 0x323A, UUID_ATTRIBUTE = 0x335C, UUID_BYTES = 16 };
typedef EGLBoolean (*query_binary_function)(EGLDeviceEXT, EGLint, EGLint, void *, EGLint *);

struct ff_device {
    EGLDisplay display;
    EGLContext context;
    ff_device_info info;
};

// An address from eglGetProcAddress does not mean that the function may be called.
static bool has_device_extensions(void) {
    const char *extensions = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    return extensions && strstr(extensions, "EGL_EXT_platform_device") &&
           (strstr(extensions, "EGL_EXT_device_base") ||
            strstr(extensions, "EGL_EXT_device_enumeration"));
}

static bool enumerate(EGLDeviceEXT handles[FF_MAX_DEVICES], EGLint *count, ff_error *error) {
    if (!epoxy_has_egl()) {
        return ff_fail(error, FF_ERR_INTERNAL,
                       "libEGL.so.1 is missing: install libegl1 and libopengl0");
    }
    PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (!has_device_extensions() || !query(FF_MAX_DEVICES, handles, count) || *count == 0) {
        return ff_fail(error, FF_ERR_INTERNAL,
                       "EGL has no devices: install libegl-mesa0 and libgl1-mesa-dri, or NVIDIA's "
                       "driver with its vendor file in /usr/share/glvnd/egl_vendor.d");
    }
    return true;
}

static void read_uuid(EGLDeviceEXT handle, char *text) {
    query_binary_function query =
        (query_binary_function)eglGetProcAddress("eglQueryDeviceBinaryEXT");
    unsigned char bytes[UUID_BYTES];
    EGLint size = 0;
    if (!query || !query(handle, UUID_ATTRIBUTE, UUID_BYTES, bytes, &size) || size != UUID_BYTES) {
        return;
    }
    for (int at = 0; at < UUID_BYTES; at++) {
        bool starts_group = at == 4 || at == 6 || at == 8 || at == 10;
        text += sprintf(text, starts_group ? "-%02x" : "%02x", bytes[at]);
    }
}

static const char *extensions_of(EGLDeviceEXT handle) {
    PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    return query(handle, EGL_EXTENSIONS);
}

// The extension string comes first: some NVIDIA drivers crash when asked for an attribute of a
// GPU that the container may not use.
static bool identify(EGLDeviceEXT handle, ff_device_info *info, ff_error *error) {
    PFNEGLQUERYDEVICEATTRIBEXTPROC query_attribute =
        (PFNEGLQUERYDEVICEATTRIBEXTPROC)eglGetProcAddress("eglQueryDeviceAttribEXT");
    const char *extensions = extensions_of(handle);
    if (!extensions) {
        return ff_fail(error, FF_ERR_INTERNAL, "this process may not use the device");
    }
    EGLAttrib ordinal;
    if (strstr(extensions, "EGL_NV_device_cuda") &&
        query_attribute(handle, CUDA_DEVICE_ATTRIBUTE, &ordinal)) {
        info->cuda_index = (int32_t)ordinal;
    }
    if (strstr(extensions, "EGL_EXT_device_persistent_id")) {
        read_uuid(handle, info->uuid);
    }
    return true;
}

static EGLContext create_context(EGLDisplay display) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    EGLConfig config;
    EGLint count = 0;
    if (!eglBindAPI(EGL_OPENGL_API) || !eglChooseConfig(display, wanted, &config, 1, &count) ||
        count == 0) {
        return EGL_NO_CONTEXT;
    }
    const char *debug = getenv("FARFRAME_GL_DEBUG");
    // clang-format off
    const EGLint attributes[] = {
        EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET,
        EGL_CONTEXT_MAJOR_VERSION, 4,
        EGL_CONTEXT_MINOR_VERSION, 5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_CONTEXT_OPENGL_DEBUG, debug && strcmp(debug, "1") == 0,
        EGL_NONE};
    // clang-format on
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, attributes);
    // Not every driver reports resets.
    return context ? context : eglCreateContext(display, config, EGL_NO_CONTEXT, attributes + 2);
}

static bool attach(EGLDeviceEXT handle, ff_device *device, ff_error *error) {
    if (!identify(handle, &device->info, error)) {
        return false;
    }
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)eglGetProcAddress("eglGetPlatformDisplayEXT");
    EGLDisplay display = get_display(EGL_PLATFORM_DEVICE_EXT, handle, NULL);
    if (!display || !eglInitialize(display, NULL, NULL)) {
        return ff_fail(error, FF_ERR_INTERNAL,
                       "its driver does not start (EGL error 0x%x): the driver is missing, or its "
                       "file in /dev cannot be opened",
                       eglGetError());
    }
    device->display = display;
    device->context = create_context(display);
    if (!device->context ||
        !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, device->context)) {
        return ff_fail(error, FF_ERR_INTERNAL, "it has no OpenGL 4.5 core profile (EGL error 0x%x)",
                       eglGetError());
    }
    ff_device_info *info = &device->info;
    snprintf(info->renderer, sizeof info->renderer, "%s", (const char *)glGetString(GL_RENDERER));
    snprintf(info->version, sizeof info->version, "%s", (const char *)glGetString(GL_VERSION));
    info->software = strstr(info->renderer, "llvmpipe") || strstr(info->renderer, "softpipe");
    // The specification promises only 16, and every driver in use has 32.
    GLint units = 0;
    glGetIntegerv(GL_MAX_TEXTURE_IMAGE_UNITS, &units);
    if (units < FF_UNIT_COUNT) {
        return ff_fail(error, FF_ERR_INTERNAL,
                       "its shaders can read %d textures, and %d are needed", units, FF_UNIT_COUNT);
    }
    info->usable = true;
    return true;
}

static void detach(const ff_device *device) {
    if (!device->display) {
        return;
    }
    eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (device->context) {
        eglDestroyContext(device->display, device->context);
    }
    eglTerminate(device->display);
}

static bool is_duplicate(const ff_device_list *list, const ff_device_info *info) {
    for (size_t at = 0; at < list->count; at++) {
        const ff_device_info *earlier = &list->items[at];
        if (earlier->usable && info->uuid[0] && strcmp(earlier->uuid, info->uuid) == 0) {
            return true;
        }
    }
    return false;
}

bool ff_device_list_all(ff_device_list *list, ff_error *error) {
    EGLDeviceEXT handles[FF_MAX_DEVICES];
    EGLint count = 0;
    *list = (ff_device_list){0};
    if (!enumerate(handles, &count, error)) {
        return false;
    }
    for (EGLint index = 0; index < count; index++) {
        ff_device device = {.info = {.index = (uint32_t)index, .cuda_index = -1}};
        ff_error problem;
        if (!attach(handles[index], &device, &problem)) {
            snprintf(device.info.problem, sizeof device.info.problem, "%s", problem.detail);
        }
        detach(&device);
        device.info.duplicate = is_duplicate(list, &device.info);
        list->items[list->count++] = device.info;
    }
    return true;
}

static bool find_software(EGLDeviceEXT *handles, EGLint count, uint32_t *index, ff_error *error) {
    for (*index = 0; *index < (uint32_t)count; ++*index) {
        const char *extensions = extensions_of(handles[*index]);
        if (extensions && strstr(extensions, "EGL_MESA_device_software")) {
            return true;
        }
    }
    return ff_fail(error, FF_ERR_NOT_FOUND,
                   "there is no software device: install libegl-mesa0 and libgl1-mesa-dri");
}

bool ff_device_open(uint32_t index, ff_device **device, ff_error *error) {
    EGLDeviceEXT handles[FF_MAX_DEVICES];
    EGLint count = 0;
    *device = NULL;
    if (!enumerate(handles, &count, error)) {
        return false;
    }
    if (index == FF_SOFTWARE_DEVICE && !find_software(handles, count, &index, error)) {
        return false;
    }
    if (index >= (uint32_t)count) {
        return ff_fail(error, FF_ERR_NOT_FOUND, "there is no EGL device %u; there are %d", index,
                       count);
    }
    *device = malloc(sizeof **device);
    if (!*device) {
        return ff_fail_memory(error);
    }
    **device = (ff_device){.info = {.index = index, .cuda_index = -1}};
    if (!attach(handles[index], *device, error)) {
        ff_device_close(device);
        return ff_fail(error, FF_ERR_INTERNAL, "EGL device %u: %s", index, error->detail);
    }
    return true;
}

void ff_device_close(ff_device **device) {
    if (*device) {
        detach(*device);
        free(*device);
        *device = NULL;
    }
}

const ff_device_info *ff_device_describe(const ff_device *device) {
    return &device->info;
}
