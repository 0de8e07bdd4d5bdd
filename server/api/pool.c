#include "server/api/pool.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_THREADS = 32, STACK_BYTES = 8 << 20 };

// Large JSON has few, since each document takes many times its size in memory.
static const size_t LANE_THREADS[FF_LANE_COUNT] = {
    [FF_LANE_QUICK] = 8, [FF_LANE_BULK] = 2, [FF_LANE_DISK] = 8, [FF_LANE_IMPORT] = MOST_THREADS};

typedef struct {
    ff_task *first, *last;
} task_list;

typedef struct {
    ff_pool *pool;
    pthread_cond_t has_work;
    task_list waiting, finished;
    uv_thread_t threads[MOST_THREADS]; // started as they are needed
    size_t thread_count;
    size_t backlog;
} lane_state;

struct ff_pool {
    uv_async_t signal;
    pthread_mutex_t lock; // guards the lists and `stopping`
    lane_state lanes[FF_LANE_COUNT];
    bool stopping;
};

static void push(task_list *list, ff_task *task) {
    task->next = NULL;
    *(list->first ? &list->last->next : &list->first) = task;
    list->last = task;
}

static void serve(void *argument) {
    lane_state *lane = argument;
    ff_pool *pool = lane->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        ff_task *task = lane->waiting.first;
        if (!task) {
            pthread_cond_wait(&lane->has_work, &pool->lock);
            continue;
        }
        lane->waiting.first = task->next;
        pthread_mutex_unlock(&pool->lock);
        task->work(task->context);
        pthread_mutex_lock(&pool->lock);
        push(&lane->finished, task);
        pthread_mutex_unlock(&pool->lock);
        uv_async_send(&pool->signal);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

static void deliver(uv_async_t *signal) {
    ff_pool *pool = signal->data;
    for (lane_state *lane = pool->lanes; lane < pool->lanes + FF_LANE_COUNT; lane++) {
        pthread_mutex_lock(&pool->lock);
        ff_task *next = lane->finished.first;
        lane->finished.first = NULL;
        pthread_mutex_unlock(&pool->lock);
        while (next) {
            ff_task *task = next;
            next = task->next;
            lane->backlog--;
            task->done(task->context);
        }
    }
}

static bool add_thread(lane_state *lane) {
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};
    bool added =
        uv_thread_create_ex(&lane->threads[lane->thread_count], &options, serve, lane) == 0;
    lane->thread_count += added;
    return added;
}

ff_pool *ff_pool_create(uv_loop_t *loop, ff_error *error) {
    ff_pool *pool = calloc(1, sizeof *pool);
    if (!pool || uv_async_init(loop, &pool->signal, deliver) < 0) {
        free(pool);
        (void)ff_fail_memory(error);
        return NULL;
    }
    pool->signal.data = pool;
    pthread_mutex_init(&pool->lock, NULL);
    bool started = true;
    for (lane_state *lane = pool->lanes; lane < pool->lanes + FF_LANE_COUNT; lane++) {
        lane->pool = pool;
        pthread_cond_init(&lane->has_work, NULL);
        started = started && add_thread(lane);
    }
    if (!started) {
        ff_error_set(error, FF_ERR_INTERNAL, "cannot start a thread");
        ff_pool_destroy(&pool);
    }
    return pool;
}

void ff_pool_run(ff_pool *pool, ff_lane lane, ff_task *task) {
    lane_state *state = &pool->lanes[lane];
    if (++state->backlog > state->thread_count && state->thread_count < LANE_THREADS[lane]) {
        add_thread(state); // if it fails, the others get to the task
    }
    pthread_mutex_lock(&pool->lock);
    push(&state->waiting, task);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&state->has_work);
}

typedef struct {
    ff_task task;
    void (*work)(void *context);
    void *context;
} detached_task;

static void run_detached(void *context) {
    const detached_task *detached = context;
    detached->work(detached->context);
}

void ff_pool_detach(ff_pool *pool, ff_lane lane, void (*work)(void *context), void *context) {
    detached_task *detached = malloc(sizeof *detached);
    if (!detached) {
        work(context);
        return;
    }
    *detached = (detached_task){{run_detached, free, detached}, work, context};
    ff_pool_run(pool, lane, &detached->task);
}

size_t ff_pool_backlog(const ff_pool *pool, ff_lane lane) {
    return pool->lanes[lane].backlog;
}

static void on_closed(uv_handle_t *signal) {
    ff_pool *pool = signal->data;
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void ff_pool_destroy(ff_pool **pool) {
    if (!*pool) {
        return;
    }
    pthread_mutex_lock(&(*pool)->lock);
    (*pool)->stopping = true;
    pthread_mutex_unlock(&(*pool)->lock);
    for (lane_state *lane = (*pool)->lanes; lane < (*pool)->lanes + FF_LANE_COUNT; lane++) {
        pthread_cond_broadcast(&lane->has_work);
        for (size_t i = 0; i < lane->thread_count; i++) {
            uv_thread_join(&lane->threads[i]);
        }
        pthread_cond_destroy(&lane->has_work);
    }
    uv_close((uv_handle_t *)&(*pool)->signal, on_closed);
    *pool = NULL;
}
