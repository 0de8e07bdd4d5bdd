// What each view of a request delivers. Views that deliver the same share one ff_delivery.
#pragma once

#include "protocol/document/request_parts.h"

// The maps start as {0}, and are released with ff_map_free.
typedef struct {
    ff_reading *reading;
    ff_request_parts *request;
    ff_map known;
    ff_map first_of_video; // by name, the place of a file's first view
    const ff_delivery *of_request;
} ff_deliveries;

// Chooses among the view's own outputs, the request's and the default, and sets the view's
// `outputs` and `camera_frame`. Its camera or query is read already. On failure it returns NULL,
// with a pointer from the outputs.
const ff_delivery *ff_choose_delivery(ff_deliveries *all, const ff_outputs *own, ff_view *view);

// NULL if there is no memory.
const ff_delivery *ff_delivery_without(ff_deliveries *all, const ff_delivery *delivery,
                                       ff_output output);

// Fails unless the formats can hold a picture of that size.
bool ff_check_sides(ff_reader *reader, const ff_delivery *delivery, const ff_camera *camera);
