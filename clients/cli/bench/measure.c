#include "clients/cli/bench/measure.h"

#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/frames.h"

// The first rounds compile shaders and load assets on every worker.
enum { WARM_UP_ROUNDS = 2, MOST_ROUNDS = 4096 };

static bool drop_frame(void *context, const ff_received_frame *frame, ff_error *error) {
    (void)error;
    ff_show_frame_warnings(frame, context);
    return true;
}

static bool time_rounds(ff_remote *remote, const ff_bench_subject *subject, const cJSON *request,
                        size_t rounds, double *seconds, ff_error *error) {
    ff_trees trees = {0};
    cJSON *views = ff_tree_container(&trees, true);
    for (size_t i = 0; i < rounds * FF_BENCH_POSES; i++) {
        ff_tree_add(&trees, views, NULL, ff_bench_view(&trees, subject, i));
    }
    request = ff_tree_replace(&trees, request, "views", views);
    double start = ff_now();
    bool ok = ff_trees_check(&trees, error) &&
              ff_render_frames(remote, request, drop_frame, (void *)subject->name, error);
    *seconds = ff_now() - start;
    ff_trees_free(&trees);
    return ok;
}

bool ff_measure_frames(ff_remote *remote, const ff_bench_subject *subject, const cJSON *request,
                       double seconds, double *rate, ff_error *error) {
    double taken = 0;
    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        if (!time_rounds(remote, subject, request, 1, &taken, error)) {
            return false;
        }
    }
    *rate = FF_BENCH_POSES / taken;
    double frames = 0;
    for (double spent = 0; spent < seconds;) {
        size_t rounds = (size_t)fmin(ceil((seconds - spent) * *rate / FF_BENCH_POSES), MOST_ROUNDS);
        if (!time_rounds(remote, subject, request, rounds, &taken, error)) {
            return false;
        }
        spent += taken;
        frames += (double)(rounds * FF_BENCH_POSES);
        *rate = frames / spent;
    }
    return true;
}

static bool call_for(ff_remote *remote, const ff_call *call, double seconds, double *rate,
                     ff_error *error) {
    double start = ff_now();
    for (size_t count = 1;; count++) {
        ff_answer answer;
        bool ok = ff_remote_call(remote, call, &answer, error);
        ff_buffer_free(&answer.body);
        double spent = ff_now() - start;
        if (!ok || spent >= seconds) {
            *rate = (double)count / spent;
            return ok;
        }
    }
}

bool ff_measure_calls(ff_remote *remote, const ff_call *call, double seconds, double *rate,
                      ff_error *error) {
    return call_for(remote, call, seconds / 4, rate, error) &&
           call_for(remote, call, seconds, rate, error);
}
