// The calls of CUDA and NVENC that the daemon makes, answered by OpenH264. MOCK_NVENC may name a
// fault: "swaps" the chroma planes, or "dies" at a session's fifth frame.
#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/nvEncodeAPI.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/codec/video/coder.h"

enum { PITCH = 4096, LAST_GOOD_FRAME = 4 };

typedef struct {
    ff_coder *coder;
    ff_yuv yuv;
    uint8_t *input;
    ff_buffer output;
    int frames;
} session;

tcuInit cuInit;
tcuDeviceGet cuDeviceGet;
tcuDevicePrimaryCtxRetain cuDevicePrimaryCtxRetain;
tcuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease;

CUresult cuInit(unsigned flags) {
    return flags;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    *context = NULL;
    return device;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    return device;
}

static bool has_fault(const char *name) {
    const char *fault = getenv("MOCK_NVENC");
    return fault && strcmp(fault, name) == 0;
}

static NVENCSTATUS status_of(bool succeeded) {
    return succeeded ? NV_ENC_SUCCESS : NV_ENC_ERR_GENERIC;
}

static NVENCSTATUS open_session(NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS *asked, void **made) {
    *made = calloc(1, sizeof(session));
    return status_of(*made && asked->apiVersion == NVENCAPI_VERSION);
}

static NVENCSTATUS give_preset(void *self, GUID codec, GUID name, NV_ENC_TUNING_INFO tuning,
                               NV_ENC_PRESET_CONFIG *preset) {
    (void)self, (void)codec, (void)name, (void)tuning;
    return status_of(preset->presetCfg.version == NV_ENC_CONFIG_VER);
}

static NVENCSTATUS initialize(void *opaque, NV_ENC_INITIALIZE_PARAMS *asked) {
    session *self = opaque;
    ff_coder_desc desc = {asked->encodeWidth, asked->encodeHeight,
                          FF_DEFAULT_ENCODING(FF_FORMAT_H264)};
    desc.encoding.bitrate = asked->encodeConfig->rcParams.averageBitRate;
    self->coder = ff_openh264_open(&desc, &(ff_error){0});
    self->input = malloc((size_t)PITCH * desc.height * 2);
    return status_of(self->coder && self->input &&
                     ff_yuv_create(&self->yuv, desc.width, desc.height, false, &(ff_error){0}));
}

static NVENCSTATUS reconfigure(void *opaque, NV_ENC_RECONFIGURE_PARAMS *asked) {
    ff_coder *coder = ((session *)opaque)->coder;
    uint32_t bitrate = asked->reInitEncodeParams.encodeConfig->rcParams.averageBitRate;
    return status_of(coder->set_bitrate(coder, bitrate, &(ff_error){0}));
}

static NVENCSTATUS create_input(void *self, NV_ENC_CREATE_INPUT_BUFFER *buffer) {
    buffer->inputBuffer = self;
    return status_of(buffer->bufferFmt == NV_ENC_BUFFER_FORMAT_IYUV);
}

static NVENCSTATUS create_output(void *self, NV_ENC_CREATE_BITSTREAM_BUFFER *buffer) {
    buffer->bitstreamBuffer = self;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS let_go(void *self, void *buffer) {
    return status_of(buffer == self);
}

static NVENCSTATUS lock_input(void *self, NV_ENC_LOCK_INPUT_BUFFER *lock) {
    lock->bufferDataPtr = ((session *)self)->input;
    lock->pitch = PITCH;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS lock_output(void *self, NV_ENC_LOCK_BITSTREAM *lock) {
    lock->bitstreamBufferPtr = ((session *)self)->output.data;
    lock->bitstreamSizeInBytes = (uint32_t)((session *)self)->output.size;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS encode(void *opaque, NV_ENC_PIC_PARAMS *picture) {
    session *self = opaque;
    const uint8_t *row = self->input;
    for (int plane = 0; plane < 3; plane++) {
        int halved = plane > 0;
        size_t width = self->yuv.width >> halved;
        uint8_t *samples = self->yuv.planes[halved && has_fault("swaps") ? 3 - plane : plane];
        for (size_t y = 0; y < self->yuv.height >> halved; y++, row += PITCH >> halved) {
            memcpy(samples + y * width, row, width);
        }
    }
    bool key = picture->encodePicFlags & NV_ENC_PIC_FLAG_FORCEIDR;
    ff_buffer_truncate(&self->output, 0);
    return status_of(
        !(++self->frames > LAST_GOOD_FRAME && has_fault("dies")) &&
        self->coder->encode(self->coder, &self->yuv, key, &self->output, &(ff_error){0}));
}

static NVENCSTATUS destroy(void *opaque) {
    session *self = opaque;
    ff_coder_close(&self->coder);
    ff_yuv_free(&self->yuv);
    ff_buffer_free(&self->output);
    free(self->input);
    free(self);
    return NV_ENC_SUCCESS;
}

NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST *functionList) {
    *functionList = (NV_ENCODE_API_FUNCTION_LIST){.nvEncOpenEncodeSessionEx = open_session,
                                                  .nvEncGetEncodePresetConfigEx = give_preset,
                                                  .nvEncInitializeEncoder = initialize,
                                                  .nvEncReconfigureEncoder = reconfigure,
                                                  .nvEncCreateInputBuffer = create_input,
                                                  .nvEncCreateBitstreamBuffer = create_output,
                                                  .nvEncDestroyInputBuffer = let_go,
                                                  .nvEncDestroyBitstreamBuffer = let_go,
                                                  .nvEncLockInputBuffer = lock_input,
                                                  .nvEncUnlockInputBuffer = let_go,
                                                  .nvEncLockBitstream = lock_output,
                                                  .nvEncUnlockBitstream = let_go,
                                                  .nvEncEncodePicture = encode,
                                                  .nvEncDestroyEncoder = destroy};
    return NV_ENC_SUCCESS;
}
