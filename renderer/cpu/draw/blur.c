#include "renderer/cpu/draw/blur.h"

#include "renderer/cpu/post/filters.h"

enum { REACH = 4, BAND_ROWS = 32 };

typedef struct {
    ff_planes from, to;
    ff_area area;
    bool down;
    int channels;
} blur_pass;

static ff_planes channel_of(const ff_planes *planes, int channel) {
    return (ff_planes){{planes->channels[channel]}, planes->width, planes->height, planes->stride};
}

static bool blur_band(void *context, size_t index, ff_tools *tools) {
    (void)tools;
    const blur_pass *pass = context;
    ff_area band = pass->area;
    band.top += (int32_t)index / pass->channels * BAND_ROWS;
    band.bottom = FF_MIN(band.top + BAND_ROWS, band.bottom);
    const ff_planes from = channel_of(&pass->from, (int)index % pass->channels);
    const ff_planes to = channel_of(&pass->to, (int)index % pass->channels);
    ff_blur(band, pass->down, &from, &to);
    return true;
}

// As far as some passes each way carry it, in whole vectors.
static ff_area spread(ff_area area, const ff_planes *planes, uint32_t across, uint32_t down) {
    return (ff_area){FF_MAX(area.left - REACH * (int32_t)across, 0) & -FF_LANES,
                     FF_MAX(area.top - REACH * (int32_t)down, 0),
                     FF_MIN(area.right + REACH * (int32_t)across, planes->width),
                     FF_MIN(area.bottom + REACH * (int32_t)down, planes->height)};
}

// With `from` NULL it writes zeros.
static void copy_area(const ff_planes *from, const ff_planes *to, int channels, ff_area area) {
    for (int channel = 0; channel < channels; channel++) {
        for (int32_t y = area.top; y < area.bottom; y++) {
            for (int32_t x = area.left; x < area.right; x += FF_LANES) {
                store(ff_plane_at(to, channel, x, y),
                      from ? load(ff_plane_at(from, channel, x, y)) : all(0));
            }
        }
    }
}

bool ff_blur_planes(ff_workshop *workshop, const ff_planes *planes, ff_area area, uint32_t passes) {
    blur_pass pass = {*planes};
    while (pass.channels < 4 && planes->channels[pass.channels]) {
        pass.channels++;
    }
    if (passes == 0 || area.left >= area.right) {
        return true;
    }
    if (!ff_borrow_planes(&workshop->pool, planes->width, planes->height, pass.channels,
                          &pass.to)) {
        return false;
    }
    ff_planes spare = pass.to;
    // Around all that is read, which reaches two vectors beyond what is wanted.
    copy_area(NULL, &spare, pass.channels,
              spread(area, planes, passes / 2 + 2 + FF_LANES / 2, passes / 2 + 2));
    bool fine = true;
    for (uint32_t done = 1; fine && done <= passes; done++) {
        pass.down = done % 2;
        pass.area = spread(area, planes, done / 2, (done + 1) / 2);
        size_t bands = (size_t)(pass.area.bottom - pass.area.top + BAND_ROWS - 1) / BAND_ROWS;
        fine = ff_run_each(workshop, bands * (size_t)pass.channels, blur_band, &pass);
        const ff_planes blurred = pass.to;
        pass.to = pass.from;
        pass.from = blurred;
    }
    if (passes % 2) {
        copy_area(&spare, planes, pass.channels, pass.area);
    }
    ff_give_planes_back(&workshop->pool, &spare);
    return fine;
}
