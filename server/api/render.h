// Rendering a call's plan into its HTTP reply. Loop thread only.
#pragma once

#include "server/api/call.h"

// Submits `call->plan` in `call->form`, sends the pieces as they come, and finishes the call.
void ff_call_render(ff_call *call);

// Submits a plan of one view, and calls `then` with its piece in `call->last_piece`, which is
// released with the call. A failure finishes the call instead.
void ff_call_render_piece(ff_call *call, ff_call_step *then);
// Sends that piece as it is, and finishes the call.
void ff_call_send_piece(ff_call *call);

// For a reply that is one file.
void ff_call_name_file(ff_call *call, const char *extension);
