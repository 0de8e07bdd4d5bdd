// Writes a piece into an HTTP reply that has begun. Loop thread only.
#pragma once

#include "server/net/exchange.h"
#include "server/reply/piece.h"

// Whether it has so large a mapped file that it should not go as one whole reply.
bool ff_piece_goes_in_parts(const ff_piece *piece);
// Takes the piece over. A mapped file's pages leave the daemon's memory as they are written.
void ff_send_piece(ff_exchange *exchange, ff_piece *piece);
