#include "protocol/codec/decode/profile.h"

#include <lcms2.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/maths.h"
#include "protocol/base/parallel.h"

enum { BAND_PIXELS = 1 << 18 };

static cmsHPROFILE linear_profile(const float points[8]) {
    cmsCIExyYTRIPLE primaries = {
        {points[0], points[1], 1}, {points[2], points[3], 1}, {points[4], points[5], 1}};
    cmsToneCurve *line = cmsBuildGamma(NULL, 1);
    cmsHPROFILE profile =
        line ? cmsCreateRGBProfile(&(cmsCIExyY){points[6], points[7], 1}, &primaries,
                                   (cmsToneCurve *[]){line, line, line})
             : NULL;
    cmsFreeToneCurve(line);
    return profile;
}

static const float srgb_points[8] = {0.64F, 0.33F, 0.3F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F};

void ff_profile_of_primaries(const float points[8], ff_buffer *profile) {
    bool differs = false;
    for (size_t at = 0; at < FF_COUNT(srgb_points); at++) {
        differs |= fabsf(points[at] - srgb_points[at]) > 1e-3F;
    }
    cmsHPROFILE made = differs ? linear_profile(points) : NULL;
    cmsUInt32Number size = 0;
    void *bytes =
        made && cmsSaveProfileToMem(made, NULL, &size) ? ff_buffer_extend(profile, size) : NULL;
    if (bytes) {
        cmsSaveProfileToMem(made, bytes, &size);
    }
    cmsCloseProfile(made);
}

// It works in place, and leaves the fourth channel alone. NULL if the profile does not suit.
static cmsHTRANSFORM make_transform(const ff_raster *raster) {
    static const cmsUInt32Number depths[] = {BYTES_SH(1), BYTES_SH(2), BYTES_SH(4) | FLOAT_SH(1)};
    const cmsUInt32Number rgba = COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | EXTRA_SH(1);
    cmsHPROFILE from =
        cmsOpenProfileFromMem(raster->profile.data, (cmsUInt32Number)raster->profile.size);
    cmsHPROFILE to =
        raster->depth == FF_DEPTH_FLOAT ? linear_profile(srgb_points) : cmsCreate_sRGBProfile();
    cmsHTRANSFORM transform = NULL;
    if (from && to) {
        cmsUInt32Number input = raster->inks
                                    ? COLORSPACE_SH(PT_CMYK) | CHANNELS_SH(4) | FLAVOR_SH(1)
                                : cmsGetColorSpace(from) == cmsSigGrayData
                                    ? COLORSPACE_SH(PT_GRAY) | CHANNELS_SH(1) | EXTRA_SH(3)
                                    : rgba;
        // Tables of coarse samples would lose the darks of a linear grey.
        cmsUInt32Number flags =
            cmsFLAGS_NOCACHE | cmsFLAGS_BLACKPOINTCOMPENSATION |
            (T_COLORSPACE(input) == PT_GRAY || (raster->depth == FF_DEPTH_16 && !raster->inks)
                 ? cmsFLAGS_NOOPTIMIZE
                 : 0);
        transform =
            cmsCreateTransform(from, input | depths[raster->depth], to,
                               rgba | depths[raster->depth], INTENT_RELATIVE_COLORIMETRIC, flags);
    }
    cmsCloseProfile(from);
    cmsCloseProfile(to);
    return transform;
}

bool ff_profile_matters(const ff_raster *raster) {
    if (raster->profile.size == 0 || raster->inks || raster->depth == FF_DEPTH_FLOAT) {
        return raster->profile.size > 0;
    }
    static const uint8_t probes[][4] = {{24, 24, 24},  {128, 128, 128}, {230, 230, 230},
                                        {220, 60, 60}, {60, 220, 60},   {60, 60, 220}};
    uint8_t shown[FF_COUNT(probes)][4];
    memcpy(shown, probes, sizeof shown);
    cmsHTRANSFORM transform = make_transform(&(ff_raster){.profile = raster->profile});
    bool matters = !transform;
    if (transform) {
        cmsDoTransform(transform, shown, shown, FF_COUNT(probes));
        cmsDeleteTransform(transform);
    }
    for (size_t at = 0; at < sizeof probes; at++) {
        matters |= abs(shown[at / 4][at % 4] - probes[at / 4][at % 4]) > 1;
    }
    return matters;
}

typedef struct {
    const ff_raster *raster;
    cmsHTRANSFORM transform;
} conversion;

static void convert_band(void *context, size_t band) {
    const conversion *work = context;
    size_t left = (size_t)work->raster->width * work->raster->height - band * BAND_PIXELS;
    void *pixels =
        (char *)work->raster->pixels + band * BAND_PIXELS * ff_raster_pixel_size(work->raster);
    cmsDoTransform(work->transform, pixels, pixels, (cmsUInt32Number)FF_MIN(left, BAND_PIXELS));
}

// Without a profile, black takes its share of each channel.
static void finish_inks(const ff_raster *raster, bool converted) {
    uint8_t *bytes = raster->pixels;
    uint16_t *words = raster->pixels;
    for (size_t at = 0; at < 4 * (size_t)raster->width * raster->height; at++) {
        bool is_black = at % 4 == 3;
        if (raster->depth == FF_DEPTH_8 && (is_black || !converted)) {
            bytes[at] =
                is_black ? UINT8_MAX : (bytes[at] * bytes[at | 3] + UINT8_MAX / 2) / UINT8_MAX;
        } else if (is_black || !converted) {
            words[at] = is_black ? UINT16_MAX : (uint32_t)words[at] * words[at | 3] / UINT16_MAX;
        }
    }
}

const char *ff_raster_make_srgb(const ff_raster *raster, bool uses_profile) {
    uses_profile = uses_profile && ff_profile_matters(raster);
    conversion work = {raster, uses_profile ? make_transform(raster) : NULL};
    if (work.transform) {
        size_t count = (size_t)raster->width * raster->height;
        ff_parallel_for((count + BAND_PIXELS - 1) / BAND_PIXELS, convert_band, &work);
        cmsDeleteTransform(work.transform);
    }
    if (raster->inks) {
        finish_inks(raster, work.transform != NULL);
    }
    return uses_profile && !work.transform ? "its colour profile is damaged, so it is taken as sRGB"
                                           : NULL;
}
