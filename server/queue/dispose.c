#include "server/queue/dispose.h"

#include <stdlib.h>

enum { LARGE_SCENE_BYTES = 256 << 10, MANY_VIEWS = 1024 };

typedef struct {
    uv_work_t work;
    ff_scene *scene;
    ff_request *request;
} disposal;

static void release(uv_work_t *work) {
    disposal *self = (disposal *)work;
    ff_scene_release(&self->scene);
    ff_request_release(&self->request);
}

static void on_released(uv_work_t *work, int status) {
    (void)status;
    free(work);
}

static void dispose(uv_loop_t *loop, ff_scene **scene, ff_request **request, bool large) {
    disposal *later = large ? malloc(sizeof *later) : NULL;
    if (!later) {
        ff_scene_release(scene);
        ff_request_release(request);
        return;
    }
    *later = (disposal){.scene = *scene, .request = *request};
    *scene = NULL;
    *request = NULL;
    uv_queue_work(loop, &later->work, release, on_released);
}

void ff_dispose_scene(uv_loop_t *loop, ff_scene **scene) {
    ff_request *none = NULL;
    dispose(loop, scene, &none, *scene && ff_scene_size(*scene) > LARGE_SCENE_BYTES);
}

void ff_dispose_request(uv_loop_t *loop, ff_request **request) {
    ff_scene *none = NULL;
    const ff_request *held = *request;
    dispose(loop, &none, request,
            held &&
                (held->view_count > MANY_VIEWS || ff_scene_size(held->scene) > LARGE_SCENE_BYTES));
}
