// A batch's frame: one of a row's views in consecutive rows, with each output as one stack.
#pragma once

#include "server/reply/reply.h"

// Planes are pointed to, not copied. The piece is not marked as the last.
bool ff_reply_build_stack(const ff_reply_desc *desc, const ff_finished_view *views, size_t rows,
                          ff_reply_part *part, ff_error *error);
