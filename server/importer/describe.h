// What the API tells about an asset.
#pragma once

#include "protocol/pack.h"

// Appends a JSON object. The pack is one that ff_pack_write has accepted.
bool ff_describe_asset(const ff_pack *pack, bool is_z_up, ff_buffer *out, ff_error *error);
