// The frame that ends a reply which fails after its first frame.
#pragma once

#include "protocol/base/buffer.h"

// Writes it into an empty buffer. `members` is as in ff_job_desc. False if there is no memory.
bool ff_write_error_frame(ff_buffer *frame, uint32_t view, const char *members,
                          const ff_error *problem);
