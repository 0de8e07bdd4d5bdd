#include "renderer/rays/embree.h"

#include <dlfcn.h>

static _Atomic int64_t allocated;

static bool count_bytes(void *context, ssize_t bytes, bool is_done) {
    (void)context;
    (void)is_done;
    allocated += bytes;
    return true;
}

uint64_t ff_embree_bytes(void) {
    return allocated > 0 ? (uint64_t)allocated : 0;
}

static bool find_functions(ff_embree *embree) {
    // It is never closed: its threads' library does not bear that.
    void *library = dlopen(FF_EMBREE_SONAME, RTLD_LAZY);
    bool found = library != NULL;
#define FIND(name) found = found && (embree->name = dlsym(library, "rtc" #name));
    FF_EMBREE_FUNCTIONS(FIND)
#undef FIND
    return found;
}

bool ff_embree_open(ff_embree *embree, ff_error *error) {
    if (embree->device) {
        return true;
    }
    if (!find_functions(embree)) {
        return ff_fail(error, FF_ERR_INTERNAL, "cannot load Embree, which casts rays: %s",
                       dlerror());
    }
    // One thread builds the same hierarchy every time, and leaves the cores to the daemon's plan.
    embree->device = embree->NewDevice("threads=1");
    if (!embree->device) {
        return ff_fail(error, FF_ERR_INTERNAL, "Embree does not start: its error %d",
                       embree->GetDeviceError(NULL));
    }
    embree->SetDeviceMemoryMonitorFunction(embree->device, count_bytes, NULL);
    embree->has_packets =
        embree->GetDeviceProperty(embree->device, RTC_DEVICE_PROPERTY_NATIVE_RAY8_SUPPORTED);
    return true;
}

void ff_embree_close(ff_embree *embree) {
    if (embree->device) {
        embree->ReleaseDevice(embree->device);
    }
    *embree = (ff_embree){0};
}

bool ff_embree_check(const ff_embree *embree, ff_error *error) {
    enum RTCError code = embree->GetDeviceError(embree->device);
    if (code == RTC_ERROR_OUT_OF_MEMORY) {
        return ff_fail_memory(error);
    }
    return code == RTC_ERROR_NONE || ff_fail(error, FF_ERR_INTERNAL, "Embree's error %d", code);
}

RTCScene ff_embree_new_scene(const ff_embree *embree, enum RTCSceneFlags flags) {
#if FF_EMBREE_VERSION == 3
    flags |= RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;
#else
    flags |= RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;
#endif
    RTCScene scene = embree->NewScene(embree->device);
    if (scene) {
        embree->SetSceneFlags(scene, flags | RTC_SCENE_FLAG_ROBUST);
    }
    return scene;
}
