// One view's share of a reply, as buffers to write in order.
#pragma once

#include <uv.h>

#include "protocol/base/buffer.h"
#include "protocol/report.h"

typedef enum {
    FF_REPLY_FRAMES, // a piece is one FFR1 frame
    FF_REPLY_FILES   // one plane in all is that file, in one piece; anything more, a zip
} ff_reply_form;

typedef struct {
    const uv_buf_t *buffers; // never empty; raw planes point into the worker's shared memory
    unsigned buffer_count;
    size_t size;              // of all the buffers
    const char *content_type; // of the whole reply; static
    const char *extension;    // of the whole reply, without the dot; static
    uint32_t view;
    bool last; // nothing follows; if nothing came before, `size` is the reply's length
    const ff_report *report; // NULL in a zip's directory, which follows its last view
    const char *warning;     // from encoding a bare file, which has no header to hold it; or NULL
    ff_bytes mapped;         // the buffer that is a mapped file, if one is
} ff_piece;
