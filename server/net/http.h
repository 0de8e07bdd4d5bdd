// Inside server/net: what a connection's HTTP state and its current exchange ask of each other.
#pragma once

#include "server/net/exchange.h"
#include "server/net/link.h"

// Takes the head. NULL if there is no memory.
ff_exchange *ff_exchange_create(ff_link *link, ff_head *head);
void ff_exchange_take_chunk(ff_exchange *exchange, ff_bytes chunk);
// Tells the reader, if there is one, that the body has ended or failed. False if there is none.
bool ff_exchange_end_body(ff_exchange *exchange, const ff_error *error);
// Sends "101 Switching Protocols", finishes the exchange and frees the link's HTTP state.
void ff_exchange_switch(ff_exchange *exchange);

// The exchange wants its body now, or no longer.
void ff_http_pace_body(ff_link *link, bool wanted);
// The exchange is finished.
void ff_http_finish(ff_link *link, bool closes);
