#include "renderer/trace/oidn.h"

#include <dlfcn.h>
#include <stdlib.h>

// The library's own numbers. Its header need not be there when farframe is built.
enum { CPU_DEVICE = 1, FLOAT3_FORMAT = 3, NO_ERROR = 0, OUT_OF_MEMORY = 4 };

// It takes some 600 bytes a pixel, so it is given a window at a time. The middle of each is kept.
enum { WINDOW = 384, OVERLAP = 64, WINDOW_FLOATS = 3 * WINDOW * WINDOW };

static const float MIDDLE_GREY = 0.18F; // what the network expects of a typical pixel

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
    X(void, SetFilterFloat, void *filter, const char *name, float value)                           \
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

// Between three planes and a window's packed pixels.
static void copy_area(const ff_film *film, int plane, ff_area area, ff_area window, float *pixels,
                      bool to_film) {
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x++) {
            float *pixel =
                pixels + 3 * ((y - window.top) * (window.right - window.left) + x - window.left);
            for (int channel = 0; channel < 3; channel++) {
                float *own = ff_film_at(film, plane + channel, x, y);
                *(to_film ? own : &pixel[channel]) = to_film ? pixel[channel] : *own;
            }
        }
    }
}

// The denoised light goes to the spare planes.
static void run_windows(const library *oidn, void *filter, const ff_crew *crew, const ff_film *film,
                        float *pixels) {
    const int32_t width = FF_MIN(film->width, WINDOW);
    const int32_t height = FF_MIN(film->height, WINDOW);
    for (ff_area kept = {0}; kept.top < film->height && !ff_crew_is_dismissed(crew);) {
        ff_area window = {FF_CLAMP(kept.left - OVERLAP, 0, film->width - width),
                          FF_CLAMP(kept.top - OVERLAP, 0, film->height - height)};
        window.right = window.left + width;
        window.bottom = window.top + height;
        kept.right = window.right - (window.right < film->width ? OVERLAP : 0);
        kept.bottom = window.bottom - (window.bottom < film->height ? OVERLAP : 0);
        for (size_t at = 0; at < FF_COUNT(IMAGES); at++) {
            copy_area(film, IMAGES[at].plane, window, window, pixels + at * WINDOW_FLOATS, false);
        }
        oidn->ExecuteFilter(filter);
        copy_area(film, FF_FILM_SPARE, kept, window, pixels, true);
        kept =
            kept.right < film->width ? (ff_area){kept.right, kept.top} : (ff_area){0, kept.bottom};
    }
}

static bool run_filter(const library *oidn, const ff_crew *crew, const ff_film *film, float *pixels,
                       ff_error *error) {
    const size_t width = (size_t)FF_MIN(film->width, WINDOW);
    const size_t height = (size_t)FF_MIN(film->height, WINDOW);
    void *device = oidn->NewDevice(CPU_DEVICE);
    oidn->SetDeviceInt(device, "numThreads", (int)ff_crew_size(crew));
    oidn->SetDeviceBool(device, "setAffinity", false);
    oidn->CommitDevice(device);
    void *filter = oidn->NewFilter(device, "RT");
    for (size_t at = 0; at < FF_COUNT(IMAGES); at++) {
        float *image = pixels + at * WINDOW_FLOATS;
        oidn->SetSharedFilterImage(filter, IMAGES[at].name, image, FLOAT3_FORMAT, width, height, 0,
                                   0, 0);
    }
    oidn->SetSharedFilterImage(filter, "output", pixels, FLOAT3_FORMAT, width, height, 0, 0, 0);
    oidn->SetFilterBool(filter, "hdr", true);
    oidn->SetFilterFloat(filter, "inputScale", MIDDLE_GREY / ff_film_typical_light(film));
    oidn->CommitFilter(filter);
    run_windows(oidn, filter, crew, film, pixels);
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
            store(film->planes[FF_FILM_LIGHT + channel] + at,
                  only(present, load(film->planes[FF_FILM_SPARE + channel] + at)));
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
    float *pixels = calloc(FF_COUNT(IMAGES) * WINDOW_FLOATS, sizeof *pixels);
    bool denoised = pixels ? run_filter(&oidn, crew, film, pixels, error) : ff_fail_memory(error);
    if (denoised) {
        keep_to_surfaces(film);
    }
    free(pixels);
    return denoised;
}
