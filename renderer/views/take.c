#include "renderer/views/take.h"

bool ff_take_keep_name(ff_take *take, const char **name, ff_error *error) {
    enum { MOST_MEBIBYTES = 64 };
    if (!*name) {
        return true;
    }
    take->name_bytes += strlen(*name);
    if (take->name_bytes > (size_t)MOST_MEBIBYTES << 20) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "the names of the view's objects and picks take over %d MiB",
                       MOST_MEBIBYTES);
    }
    *name = ff_arena_text(&take->frame->arena, *name);
    return *name || ff_fail_memory(error);
}
