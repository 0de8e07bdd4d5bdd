// The encoders of a request's videos, or of a stream's, which outlast its jobs. Loop thread only.
#pragma once

#include "protocol/document/request.h"

struct ff_queue;
typedef struct ff_videos ff_videos;

// Reserves an encoder for each of the request's videos. `*videos` is NULL for none, and stays if
// it has that many already. Fails, and changes nothing, if the daemon's limit has no room.
bool ff_videos_reserve(struct ff_queue *queue, const ff_request *request, ff_videos **videos,
                       ff_error *error);
// Whether that would succeed now.
bool ff_videos_admit(const struct ff_queue *queue, const ff_request *request, const ff_videos *held,
                     ff_error *error);
// Gives the reservation up, and clears the pointer, which may be NULL.
void ff_videos_give_up(ff_videos **videos);
// The next frame of each will be a key frame. Accepts NULL.
void ff_videos_request_key(ff_videos *videos);
