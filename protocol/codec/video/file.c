#include "protocol/codec/video/file.h"

#include <stdlib.h>

#include "protocol/codec/video/coder.h"
#include "protocol/codec/video/container.h"

enum { KEY_FRAME_SECONDS = 2 };

struct ff_video_file {
    ff_container container;
    ff_yuv yuv;
    ff_coder *color, *alpha; // only WebM has the second
    ff_buffer frames;        // of both
};

static bool open_coders(ff_video_file *file, const ff_video_file_desc *desc, ff_error *error) {
    if (desc->encoding.format == FF_FORMAT_MP4) {
        ff_coder_desc coder = {file->yuv.width, file->yuv.height, desc->encoding};
        file->color = ff_openh264_open(&coder, error);
        return file->color != NULL;
    }
    ff_coder_desc coder = {desc->width, desc->height, desc->encoding};
    file->color = ff_vp9_open(&coder, error);
    coder.of_alpha = true;
    file->alpha = file->color ? ff_vp9_open(&coder, error) : NULL;
    return file->alpha != NULL;
}

ff_video_file *ff_video_file_create(const ff_video_file_desc *desc, ff_error *error) {
    ff_video_file *file = calloc(1, sizeof *file);
    if (!file) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    file->container.desc = *desc;
    file->container.key_interval = (uint32_t)ceil(KEY_FRAME_SECONDS * desc->encoding.fps);
    bool has_alpha = desc->encoding.format == FF_FORMAT_WEBM;
    if (!ff_yuv_create(&file->yuv, desc->width, desc->height, has_alpha, error) ||
        !open_coders(file, desc, error)) {
        ff_video_file_destroy(&file);
    }
    return file;
}

void ff_video_file_destroy(ff_video_file **file) {
    if (*file) {
        ff_coder_close(&(*file)->color);
        ff_coder_close(&(*file)->alpha);
        ff_yuv_free(&(*file)->yuv);
        ff_buffer_free(&(*file)->frames);
        ff_buffer_free(&(*file)->container.bytes);
        free(*file);
        *file = NULL;
    }
}

static bool encode(ff_video_file *file, ff_coder *coder, ff_error *error) {
    size_t before = file->frames.size;
    bool key = file->container.frame % file->container.key_interval == 0;
    return coder->encode(coder, &file->yuv, key, &file->frames, error) &&
           (file->frames.size > before ||
            ff_fail(error, FF_ERR_INTERNAL, "the encoder gave no frame"));
}

bool ff_video_file_add(ff_video_file *file, const ff_plane *picture, ff_error *error) {
    ff_buffer *frames = &file->frames;
    ff_buffer_truncate(frames, 0);
    ff_yuv_fill(&file->yuv, picture);
    bool added = encode(file, file->color, error);
    size_t split = frames->size;
    if (file->alpha) {
        added = added && encode(file, file->alpha, error) &&
                ff_webm_add(&file->container, (ff_bytes){frames->data, split},
                            (ff_bytes){frames->data + split, frames->size - split}, error);
    } else {
        added = added && ff_mp4_add(&file->container, ff_buffer_bytes(frames), error);
    }
    file->container.frame++;
    return added;
}

uint64_t ff_video_file_size(const ff_video_file *file) {
    return file->container.size;
}
