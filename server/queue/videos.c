// A video takes its frames one at a time and in order, each on one of libuv's threads.
#include "server/queue/state.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "protocol/codec/video/file.h"
#include "server/system/io.h"
#include "server/system/log.h"

typedef struct {
    // The loop's.
    const ff_task *task; // that has it
    bool wants_key;      // also while its latest frame has not been delivered
    bool key_requested;
    uint32_t view; // of a stream's latest frame

    // That task's.
    bool key;
    ff_live_video live;
    ff_video_file *file;
    int descriptor;
    ff_bytes whole; // the finished file, mapped
} encoder;

struct ff_videos {
    uv_work_t disposal;
    ff_queue *queue;
    size_t references, count;
    encoder each[];
};

bool ff_videos_admit(const ff_queue *queue, const ff_request *request, const ff_videos *held,
                     ff_error *error) {
    uintmax_t limit = queue->desc.limits.video_encoders;
    size_t wanted = request->videos.count;
    if (wanted > limit) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "the request makes %zu videos at once, but the limit is %ju "
                       "(--max-video-encoders)",
                       wanted, limit);
    }
    return queue->status.video_encoders - (held ? held->count : 0) + wanted <= limit ||
           ff_fail(error, FF_ERR_BUSY, "all %ju video encoders are in use (--max-video-encoders)",
                   limit);
}

bool ff_videos_reserve(ff_queue *queue, const ff_request *request, ff_videos **videos,
                       ff_error *error) {
    size_t count = request->videos.count;
    if (count == (*videos ? (*videos)->count : 0)) {
        return true;
    }
    if (!ff_videos_admit(queue, request, *videos, error)) {
        return false;
    }
    ff_videos *made = count ? calloc(1, sizeof *made + count * sizeof *made->each) : NULL;
    if (count && !made) {
        return ff_fail_memory(error);
    }
    ff_videos_give_up(videos);
    if (made) {
        made->queue = queue;
        made->references = 1;
        made->count = count;
        queue->references++;
        queue->status.video_encoders += count;
    }
    for (size_t index = 0; index < count; index++) {
        made->each[index].descriptor = -1;
        made->each[index].live.use_hardware = queue->status.has_video_hardware;
    }
    *videos = made;
    return true;
}

static void close_encoders(uv_work_t *disposal) {
    ff_videos *videos = (ff_videos *)disposal;
    for (encoder *own = videos->each; own < videos->each + videos->count; own++) {
        ff_live_video_free(&own->live);
        ff_video_file_destroy(&own->file);
        if (own->whole.data) {
            munmap((void *)own->whole.data, own->whole.size);
        }
        ff_close(&own->descriptor);
    }
}

static void on_encoders_closed(uv_work_t *disposal, int status) {
    (void)status;
    ff_queue_release(((ff_videos *)disposal)->queue);
    free(disposal);
}

ff_videos *ff_videos_retain(ff_videos *videos) {
    if (videos) {
        videos->references++;
    }
    return videos;
}

void ff_videos_release(ff_videos **videos) {
    ff_videos *released = *videos;
    *videos = NULL;
    if (released && --released->references == 0) {
        uv_queue_work(released->queue->desc.loop, &released->disposal, close_encoders,
                      on_encoders_closed);
    }
}

void ff_videos_give_up(ff_videos **videos) {
    if (*videos) {
        (*videos)->queue->status.video_encoders -= (*videos)->count;
    }
    ff_videos_release(videos);
}

void ff_videos_request_key(ff_videos *videos) {
    for (size_t index = 0; videos && index < videos->count; index++) {
        videos->each[index].key_requested = true;
    }
}

static encoder *encoder_of(const ff_task *task) {
    const ff_request *request = task->job->desc.request;
    return &task->job->desc.videos->each[task->video - request->videos.items];
}

bool ff_task_claim_video(ff_task *task) {
    encoder *own = encoder_of(task);
    if (own->task) {
        return false;
    }
    own->task = task;
    own->key = own->wants_key || own->key_requested || own->view != task->index;
    own->view = task->index;
    own->wants_key = true;
    own->key_requested = false;
    return true;
}

void ff_task_leave_video(const ff_task *task) {
    if (task->video && encoder_of(task)->task == task) {
        encoder_of(task)->task = NULL;
        ff_queue_wake(task->job->queue);
    }
}

void ff_task_note_video_delivered(const ff_task *task) {
    if (task->video) {
        encoder_of(task)->wants_key = false;
    }
}

static bool encode_live(ff_task *task, const ff_plane *picture, ff_video_plane *plane,
                        ff_error *error) {
    encoder *own = encoder_of(task);
    ff_buffer *unit = &task->part.encoded[FF_OUTPUT_COLOR];
    bool encoded = ff_live_video_encode(&own->live, picture, &task->video->encoding, own->key, unit,
                                        &plane->frame, error);
    if (own->live.why_software.code != FF_OK) {
        ff_log(FF_LOG_WARNING, "a stream's video goes on in software",
               FF_LOG_FAILURE(&own->live.why_software));
        own->live.why_software.code = FF_OK;
    }
    plane->content = ff_buffer_bytes(unit);
    return encoded;
}

static bool open_file(encoder *own, const ff_video *video, ff_store *store, ff_error *error) {
    if (!ff_store_open_scratch(store, &own->descriptor, error)) {
        return false;
    }
    ff_video_file_desc desc = {video->encoding, video->width, video->height, video->frames,
                               own->descriptor};
    own->file = ff_video_file_create(&desc, error);
    return own->file != NULL;
}

static bool finish_file(encoder *own, ff_error *error) {
    size_t size = ff_video_file_size(own->file);
    ff_video_file_destroy(&own->file);
    void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, own->descriptor, 0);
    if (mapping == MAP_FAILED) {
        return ff_fail_errno(error, "cannot read the finished video");
    }
    own->whole = (ff_bytes){mapping, size};
    return true;
}

static bool add_to_file(ff_task *task, const ff_plane *picture, ff_video_plane *plane,
                        ff_error *error) {
    encoder *own = encoder_of(task);
    const ff_queue_desc *queue = &task->job->queue->desc;
    if (!(own->file || open_file(own, task->video, queue->store, error)) ||
        !ff_video_file_add(own->file, picture, error)) {
        return false;
    }
    if (ff_video_file_size(own->file) > queue->limits.video_bytes) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "the video has more than %ju bytes (--max-video-bytes); lower its "
                       "\"quality\" or split the request",
                       (uintmax_t)queue->limits.video_bytes);
    }
    bool sound = task->index != task->video->last_view || finish_file(own, error);
    plane->content = own->whole;
    plane->is_mapped = true;
    return sound;
}

bool ff_task_encode_video(ff_task *task, ff_finished_view *view, ff_error *error) {
    const ff_video *video = task->video;
    ff_plane picture =
        ff_plane_of(FF_OUTPUT_COLOR, video->width, video->height, view->planes[FF_OUTPUT_COLOR]);
    double start = ff_monotonic_seconds();
    bool encoded = (video->encoding.format == FF_FORMAT_H264 ? encode_live : add_to_file)(
        task, &picture, &view->video, error);
    view->video.seconds = ff_monotonic_seconds() - start;
    return encoded;
}
