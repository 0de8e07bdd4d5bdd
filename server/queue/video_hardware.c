// Tries the GPU's video encoder once, beside the start. Until it has passed, video is in software.
#include "server/queue/state.h"

#include <stdlib.h>

#include "protocol/codec/video/hardware.h"
#include "server/system/log.h"

typedef struct {
    uv_work_t work;
    ff_queue *queue;
    bool passed;
    ff_error error;
} trial;

static void try_hardware(uv_work_t *work) {
    trial *self = (trial *)work;
    self->passed = ff_check_video_hardware(&self->error);
}

static void on_tried(uv_work_t *work, int status) {
    (void)status;
    trial *self = (trial *)work;
    self->queue->status.has_video_hardware = self->passed;
    if (self->passed) {
        ff_log(FF_LOG_INFO, "live video uses NVENC");
    } else {
        ff_log(self->error.code == FF_ERR_UNSUPPORTED ? FF_LOG_DEBUG : FF_LOG_WARNING,
               "live video is encoded in software", FF_LOG_TEXT("detail", self->error.detail));
    }
    ff_queue_release(self->queue);
    free(self);
}

void ff_video_hardware_try(ff_queue *queue) {
    trial *self = calloc(1, sizeof *self);
    if (self) {
        self->queue = queue;
        queue->references++;
        uv_queue_work(queue->desc.loop, &self->work, try_hardware, on_tried);
    }
}
