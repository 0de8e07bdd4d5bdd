// A live stream: a request that is drawn again whenever it or its scene has changed and the
// client's window has room. Loop thread only.
#pragma once

#include "server/api/rpc.h"

struct ff_stream {
    ff_session *session;
    uint32_t number;
    ff_plan plan;     // the newest state; its revision is the last one that was tried
    ff_error problem; // why that revision cannot be drawn, or FF_OK
    bool unsent;      // the newest state is yet to be drawn
    bool suspect;     // its scene may have changed
    bool heavy;       // too large to be updated on the loop
    uint64_t updates, seq, acknowledged;

    ff_job *job;       // one state is drawn at a time
    ff_videos *videos; // for the newest state
    ff_request *drawing, *shown;
    uint64_t drawn_updates;
    uint32_t samples, final_samples; // of a traced state: in its latest picture, and in its last
    LIST_ENTRY(ff_stream) link;
};

// Sets the call's stream to the one that its parameters name, or to the socket's only one.
bool ff_stream_find(ff_rpc *rpc);
// Looks at a suspect scene and draws an unsent state, if the window has room.
void ff_stream_advance(ff_stream *stream);
void ff_stream_destroy(ff_stream *stream);
