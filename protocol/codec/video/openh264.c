// H.264 on the processor.
#include <stdlib.h>
#include <wels/codec_api.h>

#include "protocol/codec/video/coder.h"

enum { FINEST_STEP = 12, MOST_FPS = 60, MILLISECONDS = 1000 };

// What stays still, such as a plain background, keeps its key frame's error. So that is finer.
enum { KEY_STEP_OFFSET = 6 };

typedef struct {
    ff_coder coder;
    ISVCEncoder *encoder;
    double fps;        // as near to the real one as the library allows
    double rate_scale; // makes up for the difference
    uint64_t frames;
    int step, step_in_force; // both 0 with a bit rate
} openh264;

static int scale_bitrate(const openh264 *self, uint32_t bitrate) {
    return (int)fmin(bitrate * self->rate_scale, FF_MOST_BITRATE);
}

static bool check(int status, const char *action, ff_error *error) {
    return status == cmResultSuccess ||
           (status == cmMallocMemeError
                ? ff_fail_memory(error)
                : ff_fail(error, FF_ERR_INTERNAL, "OpenH264 cannot %s: error %d", action, status));
}

static bool choose_step(openh264 *self, bool key, ff_error *error) {
    int step = key ? FF_MAX(self->step - KEY_STEP_OFFSET, FINEST_STEP) : self->step;
    if (!self->step || step == self->step_in_force) {
        return true;
    }
    ISVCEncoder *encoder = self->encoder;
    SEncParamExt settings = {0};
    (*encoder)->GetOption(encoder, ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, &settings);
    settings.sSpatialLayers[0].iDLayerQp = self->step_in_force = step;
    return check((*encoder)->SetOption(encoder, ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, &settings),
                 "change the quality", error);
}

static bool encode(ff_coder *coder, const ff_yuv *yuv, bool key, ff_buffer *out, ff_error *error) {
    openh264 *self = (openh264 *)coder;
    ISVCEncoder *encoder = self->encoder;
    int width = (int)yuv->width;
    SSourcePicture picture = {.iColorFormat = videoFormatI420,
                              .iStride = {width, width / 2, width / 2},
                              .pData = {yuv->planes[0], yuv->planes[1], yuv->planes[2]},
                              .iPicWidth = width,
                              .iPicHeight = (int)yuv->height,
                              .uiTimeStamp =
                                  llround((double)++self->frames * MILLISECONDS / self->fps)};
    SFrameBSInfo frame = {0};
    if (!choose_step(self, key, error) ||
        (key && !check((*encoder)->ForceIntraFrame(encoder, true), "make a key frame", error)) ||
        !check((*encoder)->EncodeFrame(encoder, &picture, &frame), "encode a frame", error)) {
        return false;
    }
    for (int index = 0; index < frame.iLayerNum; index++) {
        const SLayerBSInfo *layer = &frame.sLayerInfo[index];
        size_t size = 0;
        for (int unit = 0; unit < layer->iNalCount; unit++) {
            size += (size_t)layer->pNalLengthInByte[unit];
        }
        ff_buffer_append(out, layer->pBsBuf, size);
    }
    return !out->failed || ff_fail_memory(error);
}

static bool set_bitrate(ff_coder *coder, uint32_t bitrate, ff_error *error) {
    openh264 *self = (openh264 *)coder;
    SBitrateInfo rate = {SPATIAL_LAYER_ALL, scale_bitrate(self, bitrate)};
    return check((*self->encoder)->SetOption(self->encoder, ENCODER_OPTION_BITRATE, &rate),
                 "change the bit rate", error);
}

static void close_coder(ff_coder *coder) {
    WelsDestroySVCEncoder(((openh264 *)coder)->encoder);
    free(coder);
}

static void set_layer(SSpatialLayerConfig *layer, const SEncParamExt *settings, uint32_t quality) {
    layer->iVideoWidth = settings->iPicWidth;
    layer->iVideoHeight = settings->iPicHeight;
    layer->fFrameRate = settings->fMaxFrameRate;
    layer->iSpatialBitrate = settings->iTargetBitrate;
    layer->uiProfileIdc = PRO_HIGH;
    layer->iDLayerQp = (int)ff_h264_step(quality);
    layer->bVideoSignalTypePresent = true;
    layer->uiVideoFormat = VF_UNDEF;
    layer->bFullRange = false;
    layer->bColorDescriptionPresent = true;
    layer->uiColorPrimaries = FF_YUV_PRIMARIES;
    layer->uiTransferCharacteristics = FF_YUV_TRANSFER;
    layer->uiColorMatrix = FF_YUV_MATRIX;
}

static bool start(openh264 *self, const ff_coder_desc *desc, ff_error *error) {
    ISVCEncoder *encoder = self->encoder;
    SEncParamExt settings;
    (*encoder)->SetOption(encoder, ENCODER_OPTION_TRACE_LEVEL, &(int){WELS_LOG_QUIET});
    (*encoder)->GetDefaultParams(encoder, &settings);
    settings.iUsageType = CAMERA_VIDEO_REAL_TIME;
    settings.iPicWidth = (int)desc->width;
    settings.iPicHeight = (int)desc->height;
    settings.fMaxFrameRate = (float)self->fps;
    settings.iRCMode = desc->encoding.bitrate ? RC_BITRATE_MODE : RC_OFF_MODE;
    settings.iTargetBitrate = scale_bitrate(self, desc->encoding.bitrate);
    settings.iComplexityMode = MEDIUM_COMPLEXITY;
    settings.iMinQp = FINEST_STEP;
    settings.iMaxQp = FF_COARSEST_H264_STEP;
    settings.iEntropyCodingModeFlag = true;
    settings.eSpsPpsIdStrategy = CONSTANT_ID;
    settings.iMultipleThreadIdc = 1;
    settings.uiIntraPeriod = 0;
    settings.bEnableFrameSkip = false;
    settings.bEnableSceneChangeDetect = false;
    settings.bEnableBackgroundDetection = false;
    settings.bEnableAdaptiveQuant = false;
    set_layer(&settings.sSpatialLayers[0], &settings, desc->encoding.quality);
    return check((*encoder)->InitializeExt(encoder, &settings), "start", error);
}

ff_coder *ff_openh264_open(const ff_coder_desc *desc, ff_error *error) {
    openh264 *self = calloc(1, sizeof *self);
    if (!self || WelsCreateSVCEncoder(&self->encoder) != 0) {
        free(self);
        (void)ff_fail_memory(error);
        return NULL;
    }
    self->coder = (ff_coder){encode, set_bitrate, close_coder};
    self->fps = FF_CLAMP(desc->encoding.fps, 1, MOST_FPS);
    self->rate_scale = self->fps / desc->encoding.fps;
    self->step = desc->encoding.bitrate ? 0 : (int)ff_h264_step(desc->encoding.quality);
    if (!start(self, desc, error)) {
        close_coder(&self->coder);
        return NULL;
    }
    return &self->coder;
}
