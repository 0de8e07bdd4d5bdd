// A bare file has no header of ours to carry its view's warnings, so they go in HTTP's.
#pragma once

#include "server/net/exchange.h"
#include "server/reply/piece.h"

// Adds a Farframe-Warning header for `first`, unless it is NULL, and for each of the others. If
// they do not all fit, the last one counts the rest.
void ff_add_warning_headers(ff_exchange *exchange, const char *first, ff_names others);
// The same for a finished view.
void ff_add_view_warning_headers(ff_exchange *exchange, const ff_piece *piece);
