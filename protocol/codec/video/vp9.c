// VP9 on the processor, of a picture's colour or of its alpha.
#include <stdlib.h>
#include <string.h>
#include <vpx/vp8cx.h>
#include <vpx/vpx_encoder.h>

#include "protocol/codec/video/coder.h"

enum { SPEED = 6, TICKS_A_SECOND = 90000, NEUTRAL_CHROMA = 128, KILOBIT = 1000 };
enum { EXACT_ALPHA_QUALITY = 90 };

typedef struct {
    ff_coder coder;
    vpx_codec_ctx_t codec;
    ff_coder_desc desc;
    vpx_codec_pts_t frames;
    uint8_t gray[]; // a row of chroma for alpha
} vp9;

static bool check(vpx_codec_err_t status, const char *action, ff_error *error) {
    return status == VPX_CODEC_OK ||
           (status == VPX_CODEC_MEM_ERROR ? ff_fail_memory(error)
                                          : ff_fail(error, FF_ERR_INTERNAL, "libvpx cannot %s: %s",
                                                    action, vpx_codec_err_to_string(status)));
}

// Lossy alpha lets the background through what is solid, and leaves specks around it. It is only
// for those who have asked for a small file, and never for a picture that is solid all over.
static bool choose_alpha_loss(vp9 *self, const ff_yuv *yuv, ff_error *error) {
    const ff_encoding *wanted = &self->desc.encoding;
    size_t last = (size_t)yuv->width * yuv->height - 1;
    bool is_exact = (!wanted->bitrate && wanted->quality >= EXACT_ALPHA_QUALITY) ||
                    (yuv->alpha[0] == UINT8_MAX && memcmp(yuv->alpha, yuv->alpha + 1, last) == 0);
    return check(vpx_codec_control(&self->codec, VP9E_SET_LOSSLESS, is_exact), "keep alpha exact",
                 error);
}

static bool encode(ff_coder *coder, const ff_yuv *yuv, bool key, ff_buffer *out, ff_error *error) {
    vp9 *self = (vp9 *)coder;
    bool of_alpha = self->desc.of_alpha;
    vpx_image_t image;
    vpx_img_wrap(&image, VPX_IMG_FMT_I420, self->desc.width, self->desc.height, 1, yuv->planes[0]);
    image.planes[0] = of_alpha ? yuv->alpha : yuv->planes[0];
    image.stride[0] = (int)yuv->width;
    for (int plane = 1; plane < 3; plane++) {
        image.planes[plane] = of_alpha ? self->gray : yuv->planes[plane];
        image.stride[plane] = of_alpha ? 0 : (int)yuv->width / 2;
    }
    if ((of_alpha && !choose_alpha_loss(self, yuv, error)) ||
        !check(vpx_codec_encode(&self->codec, &image, self->frames++, 1,
                                key ? VPX_EFLAG_FORCE_KF : 0, VPX_DL_REALTIME),
               "encode a frame", error)) {
        return false;
    }
    vpx_codec_iter_t at = NULL;
    for (const vpx_codec_cx_pkt_t *packet; (packet = vpx_codec_get_cx_data(&self->codec, &at));) {
        if (packet->kind == VPX_CODEC_CX_FRAME_PKT) {
            ff_buffer_append(out, packet->data.frame.buf, packet->data.frame.sz);
        }
    }
    return !out->failed || ff_fail_memory(error);
}

static void close_coder(ff_coder *coder) {
    vpx_codec_destroy(&((vp9 *)coder)->codec);
    free(coder);
}

// From 0 to 63, and about as fine as H.264's.
static unsigned quantizer_of(uint32_t quality) {
    return (ff_h264_step(quality) - 11) * 63 / 40;
}

static bool start(vp9 *self, ff_error *error) {
    const ff_coder_desc *desc = &self->desc;
    vpx_codec_ctx_t *codec = &self->codec;
    vpx_codec_enc_cfg_t settings;
    vpx_codec_enc_config_default(vpx_codec_vp9_cx(), &settings, 0);
    settings.g_w = desc->width;
    settings.g_h = desc->height;
    settings.g_timebase =
        (vpx_rational_t){(int)lround(TICKS_A_SECOND / desc->encoding.fps), TICKS_A_SECOND};
    settings.g_threads = 1;
    settings.g_lag_in_frames = 0;
    settings.kf_mode = VPX_KF_DISABLED;
    settings.kf_max_dist = INT32_MAX;
    settings.rc_dropframe_thresh = 0;
    settings.rc_end_usage = VPX_CBR;
    if (desc->encoding.bitrate && !desc->of_alpha) {
        settings.rc_target_bitrate = desc->encoding.bitrate / KILOBIT;
    } else {
        settings.rc_min_quantizer = quantizer_of(desc->encoding.quality);
        settings.rc_max_quantizer = settings.rc_min_quantizer;
    }
    int range = desc->of_alpha ? VPX_CR_FULL_RANGE : VPX_CR_STUDIO_RANGE;
    return check(vpx_codec_enc_init(codec, vpx_codec_vp9_cx(), &settings, 0), "start", error) &&
           check(vpx_codec_control(codec, VP8E_SET_CPUUSED, SPEED), "set its speed", error) &&
           check(vpx_codec_control(codec, VP9E_SET_COLOR_SPACE, VPX_CS_BT_709), "set the matrix",
                 error) &&
           check(vpx_codec_control(codec, VP9E_SET_COLOR_RANGE, range), "set the range", error);
}

ff_coder *ff_vp9_open(const ff_coder_desc *desc, ff_error *error) {
    vp9 *self = calloc(1, sizeof *self + desc->width);
    if (!self) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    self->coder = (ff_coder){.encode = encode, .close = close_coder};
    self->desc = *desc;
    memset(self->gray, NEUTRAL_CHROMA, desc->width);
    if (!start(self, error)) {
        close_coder(&self->coder);
        return NULL;
    }
    return &self->coder;
}
