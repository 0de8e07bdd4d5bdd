// The views that a worker has started and not yet reported.
#pragma once

#include "renderer/renderer.h"
#include "server/wire/message.h"

typedef struct {
    ff_view *own_view; // freed with it; NULL for a batch's, which many share
    ff_frame frame;
    bool failed;
    bool flow_target_failed;
    ff_error error;
} ff_started_view;

// Starts as {0}.
typedef struct {
    ff_started_view views[FF_MAX_SLICE_VIEWS];
    size_t count;
    ff_started_view *open; // the one after those, between its BEGIN_VIEW and its DRAW; or NULL
} ff_started_views;

// False if there is no room.
bool ff_started_views_open(ff_started_views *pending);

// These two keep a failure for the open view's report. The first takes the view over.
void ff_started_views_set_flow_target(ff_started_views *pending, ff_renderer *renderer,
                                      ff_world *world, ff_view *view);
// The open view has its planes already. `view` must last until it is finished.
void ff_started_views_draw(ff_started_views *pending, ff_renderer *renderer, ff_world *world,
                           const ff_view *view);

// Completes the views that were drawn and appends a message for each. Fails, with none, if the
// context has been lost.
bool ff_started_views_finish(ff_started_views *pending, ff_renderer *renderer, ff_buffer *messages,
                             ff_error *error);

void ff_started_views_free(ff_started_views *pending);
