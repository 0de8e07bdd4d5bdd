#include "tests/unit/gl/fixture.h"

#include "protocol/record/record.h"
#include "renderer/gl/backend.h"

// It stays open: once Mesa is unloaded, what it keeps for good looks leaked.
static ff_backend *backend;

ff_renderer *open_renderer(void) {
    ff_error error;
    setenv("force_gl_renderer", "A card", true);
    setenv("FARFRAME_GL_DEBUG", "1", true);
    for (uint32_t index = 0; !backend && index < FF_MAX_DEVICES; index++) {
        ff_gl_create(index, &backend, &error);
    }
    ff_renderer *renderer = NULL;
    ff_assert_ok(backend &&
                     ff_renderer_create(&(ff_renderer_desc){backend, "/nonexistent", 1 << 30},
                                        &renderer, &error),
                 error);
    return renderer;
}

static bool put(void *world, ff_entry_kind kind, const char *name, ff_bytes record) {
    (void)kind;
    (void)name;
    ff_error error;
    return ff_world_put(world, ff_record_read_entry(record, &error), &error);
}

ff_world *world_of(ff_renderer *renderer, const ff_request *request) {
    ff_world *world = ff_renderer_create_world(renderer);
    ck_assert(ff_scene_diff(NULL, request->scene, put, world));
    return world;
}
