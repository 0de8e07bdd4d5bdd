// H.264 on an NVIDIA GPU. The driver's libraries are opened at run time.
#include <dlfcn.h>
#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/nvEncodeAPI.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/codec/video/coder.h"

enum { FPS_UNITS = 1000, UNSPECIFIED_VIDEO_FORMAT = 5 };

typedef struct {
    ff_coder coder;
    NV_ENCODE_API_FUNCTION_LIST api;
    tcuDevicePrimaryCtxRelease *release_context; // set while the context is held
    CUdevice device;
    void *session;
    NV_ENC_INITIALIZE_PARAMS settings;
    NV_ENC_PRESET_CONFIG preset;
    NV_ENC_CREATE_INPUT_BUFFER input;
    NV_ENC_CREATE_BITSTREAM_BUFFER output;
    uint64_t frames;
} nvenc;

// CUDA's calls and NVENC's both return 0 on success.
static bool check(unsigned status, const char *action, ff_error *error) {
    return status == 0 ||
           ff_fail(error, FF_ERR_INTERNAL, "NVENC cannot %s: error %u", action, status);
}

static bool upload(nvenc *self, const ff_yuv *yuv, uint32_t *pitch, ff_error *error) {
    NV_ENC_LOCK_INPUT_BUFFER lock = {.version = NV_ENC_LOCK_INPUT_BUFFER_VER,
                                     .inputBuffer = self->input.inputBuffer};
    if (!check(self->api.nvEncLockInputBuffer(self->session, &lock), "take a picture", error)) {
        return false;
    }
    uint8_t *row = lock.bufferDataPtr;
    for (int plane = 0; plane < 3; plane++) {
        int halved = plane > 0;
        size_t width = yuv->width >> halved;
        for (size_t y = 0; y < yuv->height >> halved; y++, row += lock.pitch >> halved) {
            memcpy(row, yuv->planes[plane] + y * width, width);
        }
    }
    *pitch = lock.pitch;
    return check(self->api.nvEncUnlockInputBuffer(self->session, lock.inputBuffer),
                 "take a picture", error);
}

static bool encode(ff_coder *coder, const ff_yuv *yuv, bool key, ff_buffer *out, ff_error *error) {
    nvenc *self = (nvenc *)coder;
    NV_ENC_PIC_PARAMS picture = {
        .version = NV_ENC_PIC_PARAMS_VER,
        .inputWidth = yuv->width,
        .inputHeight = yuv->height,
        .encodePicFlags = key ? NV_ENC_PIC_FLAG_FORCEIDR | NV_ENC_PIC_FLAG_OUTPUT_SPSPPS : 0,
        .inputTimeStamp = self->frames++,
        .inputBuffer = self->input.inputBuffer,
        .outputBitstream = self->output.bitstreamBuffer,
        .bufferFmt = NV_ENC_BUFFER_FORMAT_IYUV,
        .pictureStruct = NV_ENC_PIC_STRUCT_FRAME};
    NV_ENC_LOCK_BITSTREAM lock = {.version = NV_ENC_LOCK_BITSTREAM_VER,
                                  .outputBitstream = picture.outputBitstream};
    if (!upload(self, yuv, &picture.inputPitch, error) ||
        !check(self->api.nvEncEncodePicture(self->session, &picture), "encode a frame", error) ||
        !check(self->api.nvEncLockBitstream(self->session, &lock), "give a frame", error)) {
        return false;
    }
    ff_buffer_append(out, lock.bitstreamBufferPtr, lock.bitstreamSizeInBytes);
    return check(self->api.nvEncUnlockBitstream(self->session, lock.outputBitstream),
                 "give a frame", error) &&
           (!out->failed || ff_fail_memory(error));
}

// The buffer holds a quarter of a second, so that no frame takes longer than that to send.
static void note_bitrate(nvenc *self, uint32_t bitrate) {
    NV_ENC_RC_PARAMS *rate = &self->preset.presetCfg.rcParams;
    uint64_t frame = (uint64_t)bitrate * FPS_UNITS / self->settings.frameRateNum;
    rate->rateControlMode = NV_ENC_PARAMS_RC_CBR;
    rate->averageBitRate = rate->maxBitRate = bitrate;
    rate->vbvBufferSize = rate->vbvInitialDelay = (uint32_t)FF_CLAMP(frame, bitrate / 4, INT32_MAX);
}

static bool set_bitrate(ff_coder *coder, uint32_t bitrate, ff_error *error) {
    nvenc *self = (nvenc *)coder;
    note_bitrate(self, bitrate);
    NV_ENC_RECONFIGURE_PARAMS change = {.version = NV_ENC_RECONFIGURE_PARAMS_VER,
                                        .reInitEncodeParams = self->settings};
    return check(self->api.nvEncReconfigureEncoder(self->session, &change), "change the bit rate",
                 error);
}

static void close_coder(ff_coder *coder) {
    nvenc *self = (nvenc *)coder;
    if (self->input.inputBuffer) {
        self->api.nvEncDestroyInputBuffer(self->session, self->input.inputBuffer);
    }
    if (self->output.bitstreamBuffer) {
        self->api.nvEncDestroyBitstreamBuffer(self->session, self->output.bitstreamBuffer);
    }
    if (self->session) {
        self->api.nvEncDestroyEncoder(self->session);
    }
    if (self->release_context) {
        self->release_context(self->device);
    }
    free(self);
}

// The libraries are never closed, since the driver keeps threads in them.
static bool open_session(nvenc *self, ff_error *error) {
    void *encoder = dlopen("libnvidia-encode.so.1", RTLD_LAZY);
    void *cuda = encoder ? dlopen("libcuda.so.1", RTLD_LAZY) : NULL;
    if (!cuda) {
        return ff_fail(error, FF_ERR_UNSUPPORTED, "%s", dlerror());
    }
    __typeof__(NvEncodeAPICreateInstance) *list = dlsym(encoder, "NvEncodeAPICreateInstance");
    tcuInit *init = dlsym(cuda, "cuInit");
    tcuDeviceGet *get_device = dlsym(cuda, "cuDeviceGet");
    tcuDevicePrimaryCtxRetain *retain_context = dlsym(cuda, "cuDevicePrimaryCtxRetain");
    tcuDevicePrimaryCtxRelease *release_context = dlsym(cuda, "cuDevicePrimaryCtxRelease");
    if (!list || !init || !get_device || !retain_context || !release_context) {
        return ff_fail(error, FF_ERR_INTERNAL, "NVIDIA's libraries lack a function");
    }
    CUcontext context;
    self->api.version = NV_ENCODE_API_FUNCTION_LIST_VER;
    if (!check(list(&self->api), "work with this driver", error) ||
        !check(init(0), "start CUDA", error) ||
        !check(get_device(&self->device, 0), "find a GPU", error) ||
        !check(retain_context(&context, self->device), "get a CUDA context", error)) {
        return false;
    }
    self->release_context = release_context;
    NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS session = {.version =
                                                        NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS_VER,
                                                    .deviceType = NV_ENC_DEVICE_TYPE_CUDA,
                                                    .device = context,
                                                    .apiVersion = NVENCAPI_VERSION};
    return check(self->api.nvEncOpenEncodeSessionEx(&session, &self->session), "open a session",
                 error);
}

static void adjust_preset(nvenc *self, const ff_encoding *encoding) {
    NV_ENC_CONFIG *config = &self->preset.presetCfg;
    NV_ENC_CONFIG_H264 *h264 = &config->encodeCodecConfig.h264Config;
    uint32_t step = ff_h264_step(encoding->quality);
    config->profileGUID = NV_ENC_H264_PROFILE_HIGH_GUID;
    config->gopLength = h264->idrPeriod = NVENC_INFINITE_GOPLENGTH;
    config->frameIntervalP = 1;
    config->rcParams.enableLookahead = false;
    config->rcParams.zeroReorderDelay = true;
    config->rcParams.rateControlMode = NV_ENC_PARAMS_RC_CONSTQP;
    config->rcParams.constQP = (NV_ENC_QP){step, step, step};
    if (encoding->bitrate) {
        note_bitrate(self, encoding->bitrate);
    }
    h264->repeatSPSPPS = true;
    h264->h264VUIParameters =
        (NV_ENC_CONFIG_H264_VUI_PARAMETERS){.videoSignalTypePresentFlag = true,
                                            .videoFormat = UNSPECIFIED_VIDEO_FORMAT,
                                            .colourDescriptionPresentFlag = true,
                                            .colourPrimaries = FF_YUV_PRIMARIES,
                                            .transferCharacteristics = FF_YUV_TRANSFER,
                                            .colourMatrix = FF_YUV_MATRIX,
                                            .bitstreamRestrictionFlag = true};
}

static bool start(nvenc *self, const ff_coder_desc *desc, ff_error *error) {
    const NV_ENCODE_API_FUNCTION_LIST *api = &self->api;
    NV_ENC_INITIALIZE_PARAMS *settings = &self->settings;
    *settings =
        (NV_ENC_INITIALIZE_PARAMS){.version = NV_ENC_INITIALIZE_PARAMS_VER,
                                   .encodeGUID = NV_ENC_CODEC_H264_GUID,
                                   .presetGUID = NV_ENC_PRESET_P4_GUID,
                                   .encodeWidth = desc->width,
                                   .encodeHeight = desc->height,
                                   .darWidth = desc->width,
                                   .darHeight = desc->height,
                                   .frameRateNum = (uint32_t)lround(desc->encoding.fps * FPS_UNITS),
                                   .frameRateDen = FPS_UNITS,
                                   .enablePTD = true,
                                   .encodeConfig = &self->preset.presetCfg,
                                   .tuningInfo = NV_ENC_TUNING_INFO_ULTRA_LOW_LATENCY};
    self->preset.version = NV_ENC_PRESET_CONFIG_VER;
    self->preset.presetCfg.version = NV_ENC_CONFIG_VER;
    if (!check(api->nvEncGetEncodePresetConfigEx(self->session, settings->encodeGUID,
                                                 settings->presetGUID, settings->tuningInfo,
                                                 &self->preset),
               "give its preset", error)) {
        return false;
    }
    adjust_preset(self, &desc->encoding);
    self->input = (NV_ENC_CREATE_INPUT_BUFFER){.version = NV_ENC_CREATE_INPUT_BUFFER_VER,
                                               .width = desc->width,
                                               .height = desc->height,
                                               .bufferFmt = NV_ENC_BUFFER_FORMAT_IYUV};
    self->output.version = NV_ENC_CREATE_BITSTREAM_BUFFER_VER;
    return check(api->nvEncInitializeEncoder(self->session, settings), "start", error) &&
           check(api->nvEncCreateInputBuffer(self->session, &self->input), "make a buffer",
                 error) &&
           check(api->nvEncCreateBitstreamBuffer(self->session, &self->output), "make a buffer",
                 error);
}

ff_coder *ff_nvenc_open(const ff_coder_desc *desc, ff_error *error) {
    nvenc *self = calloc(1, sizeof *self);
    if (!self) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    self->coder = (ff_coder){encode, set_bitrate, close_coder};
    if (!open_session(self, error) || !start(self, desc, error)) {
        close_coder(&self->coder);
        return NULL;
    }
    return &self->coder;
}
