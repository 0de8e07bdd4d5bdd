// Writes the messages for a slice, with the deltas that bring a worker's worlds to its scenes.
#pragma once

#include "protocol/document/request.h"
#include "server/queue/slots.h"
#include "server/wire/block.h"

typedef struct {
    uint32_t index;
    const ff_view *view;
    ff_plane_places places;
} ff_script_view;

// The caller sets the first group and zeroes the rest. It holds no pointer to the slots, so it may
// be written on another thread whatever becomes of the worker.
typedef struct {
    const ff_request *request;
    uint32_t block;
    const ff_script_view *views; // by ascending index
    size_t view_count;

    uint32_t slot;
    ff_scene *before, *after; // what that slot holds
    ff_buffer messages;
} ff_script;

typedef enum { FF_SCRIPT_WRITTEN, FF_SCRIPT_TOO_LONG, FF_SCRIPT_FAILED } ff_script_result;

void ff_script_choose_slot(ff_script *script, const ff_slots *slots);
// With `briefly`, gives up on work that is too long for the loop; call it again on a thread.
ff_script_result ff_script_write(ff_script *script, bool briefly, ff_error *error);
// `before` may be the last reference to a large scene: take it first if that matters.
void ff_script_free(ff_script *script);
