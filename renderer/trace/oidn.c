#include "renderer/trace/oidn.h"

#include <dlfcn.h>
#include <stdlib.h>

// The library's own numbers. Its header need not be there when farframe is built.
enum { CPU_DEVICE = 1, FLOAT3_FORMAT = 3, NO_ERROR = 0, OUT_OF_MEMORY = 4 };

enum { MOST_MEGABYTES = 64 }; // it works in tiles to keep near this

#define FUNCTIONS(X)                                                                               \
    X(void *, NewDevice, int type)                                                                 \
    X(void, SetDeviceInt, void *device, const char *name, int value)                               \
    X(void, SetDeviceBool, void *device, const char *name, bool value)                             \
    X(void, CommitDevice, void *device)                                                            \
    X(int, GetDeviceError, void *device, const char **message)                                     \
    X(void, ReleaseDevice, void *device)                                                           \
    X(void *, NewFilter, void *device, const char *type)                                           \
    X(void, SetSharedFilterImage, void *filter, const char *name, void *pixels, int format,        \
      size_t width, size_t height, size_t offset, size_t pixel_stride, size_t row_stride)          \
    X(void, SetFilterBool, void *filter, const char *name, bool value)                             \
    X(void, SetFilterInt, void *filter, const char *name, int value)                               \
    X(void, SetFilterProgressMonitorFunction, void *filter, bool (*goes_on)(void *, double),       \
      void *context)                                                                               \
    X(void, CommitFilter, void *filter)                                                            \
    X(void, ExecuteFilter, void *filter)                                                           \
    X(void, ReleaseFilter, void *filter)

typedef struct {
#define MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
    FUNCTIONS(MEMBER)
#undef MEMBER
} library;

static const struct {
    const char *name;
    int plane;
} IMAGES[] = {{"color", FF_FILM_LIGHT}, {"albedo", FF_FILM_ALBEDO}, {"normal", FF_FILM_NORMAL}};

// It is never closed: its threads' library does not bear that.
static bool open_library(const char *name, library *oidn) {
    void *handle = dlopen(name, RTLD_NOW);
    bool found = handle != NULL;
#define FIND(result, name, ...) found = found && (oidn->name = dlsym(handle, "oidn" #name));
    FUNCTIONS(FIND)
#undef FIND
    return found;
}

// Between three planes and packed pixels.
static void copy_image(const ff_film *film, int plane, float *pixels, bool to_film) {
    for (int32_t y = 0; y < film->height; y++) {
        for (int32_t x = 0; x < film->width; x++) {
            for (int channel = 0; channel < 3; channel++, pixels++) {
                float *own = ff_film_at(film, plane + channel, x, y);
                *(to_film ? own : pixels) = *(to_film ? pixels : own);
            }
        }
    }
}

static bool goes_on(void *crew, double progress) {
    (void)progress;
    return !ff_crew_is_dismissed(crew);
}

static bool run_filter(const library *oidn, const ff_crew *crew, const ff_film *film, float *pixels,
                       ff_error *error) {
    const size_t width = (size_t)film->width;
    const size_t height = (size_t)film->height;
    void *device = oidn->NewDevice(CPU_DEVICE);
    oidn->SetDeviceInt(device, "numThreads", (int)ff_crew_size(crew));
    oidn->SetDeviceBool(device, "setAffinity", false);
    oidn->CommitDevice(device);
    void *filter = oidn->NewFilter(device, "RT");
    for (size_t at = 0; at < FF_COUNT(IMAGES); at++) {
        float *image = pixels + at * 3 * width * height;
        copy_image(film, IMAGES[at].plane, image, false);
        oidn->SetSharedFilterImage(filter, IMAGES[at].name, image, FLOAT3_FORMAT, width, height, 0,
                                   0, 0);
    }
    oidn->SetSharedFilterImage(filter, "output", pixels, FLOAT3_FORMAT, width, height, 0, 0, 0);
    oidn->SetFilterBool(filter, "hdr", true);
    oidn->SetFilterInt(filter, "maxMemoryMB", MOST_MEGABYTES);
    oidn->SetFilterProgressMonitorFunction(filter, goes_on, (void *)crew);
    oidn->CommitFilter(filter);
    oidn->ExecuteFilter(filter);
    const char *message = NULL;
    const int code = oidn->GetDeviceError(device, &message);
    if (code != NO_ERROR) {
        ff_error_set(error, code == OUT_OF_MEMORY ? FF_ERR_OUT_OF_MEMORY : FF_ERR_INTERNAL,
                     "Open Image Denoise failed: %s", message ? message : "it gives no reason");
    }
    oidn->ReleaseFilter(filter);
    oidn->ReleaseDevice(device);
    return code == NO_ERROR;
}

// The network lets light spill beyond a silhouette, where the picture has no alpha to hold it.
static void keep_to_surfaces(const ff_film *film) {
    for (size_t at = 0; at < (size_t)film->stride * (size_t)film->height; at += FF_LANES) {
        const ints present = load(film->planes[FF_FILM_LIGHT_NOISE] + at) >= 0;
        for (int channel = 0; channel < 3; channel++) {
            float *light = film->planes[FF_FILM_LIGHT + channel] + at;
            store(light, only(present, load(light)));
        }
    }
}

bool ff_oidn_denoise(const ff_crew *crew, const ff_film *film, bool *done, ff_error *error) {
    const char *named = getenv("FARFRAME_DENOISER");
    named = named && named[0] ? named : NULL;
    library oidn;
    *done = open_library(named ? named : "libOpenImageDenoise.so.2", &oidn);
    if (!*done) {
        return !named ||
               ff_fail(error, FF_ERR_INTERNAL, "cannot load FARFRAME_DENOISER: %s", dlerror());
    }
    float *pixels =
        calloc((size_t)film->width * (size_t)film->height, FF_COUNT(IMAGES) * 3 * sizeof *pixels);
    bool denoised = pixels ? run_filter(&oidn, crew, film, pixels, error) : ff_fail_memory(error);
    if (denoised) {
        copy_image(film, FF_FILM_LIGHT, pixels, true);
        keep_to_surfaces(film);
    }
    free(pixels);
    return denoised;
}
