// The first line is a request, which also starts a stream. Each further line updates that stream.
#include "protocol/document/request.h"
#include "tests/fuzz/documents.h"

static ff_scene *make_scene(const char *text) {
    ff_error error;
    cJSON *json = cJSON_Parse(text);
    ff_scene *scene = ff_scene_parse(json, NULL, &error);
    cJSON_Delete(json);
    REQUIRE(scene);
    return scene;
}

static ff_scene *find_scene(void *context, const char *name, ff_error *error) {
    if (strcmp(name, "hall") == 0) {
        return ff_scene_retain(context);
    }
    ff_error_set(error, FF_ERR_NOT_FOUND, "no such scene");
    return NULL;
}

// Every view of a request that was accepted can be had.
static void inspect(const ff_request *request, const ff_error *refusal) {
    if (!request) {
        require_refusal(refusal);
        return;
    }
    for (size_t index = 0; index < request->view_count; index++) {
        ff_error error;
        ff_view *view = ff_request_view(request, index, &error);
        ff_scene *scene = ff_request_scene(request, index, &error);
        REQUIRE(view && scene);
        const ff_camera *camera = &view->camera;
        REQUIRE((uint64_t)camera->width * camera->height <= small_limits.image_pixels);
        REQUIRE(camera->viewport.width > 0 && camera->viewport.height > 0);
        REQUIRE((uint32_t)camera->viewport.x + camera->viewport.width <= camera->width);
        REQUIRE((uint32_t)camera->viewport.y + camera->viewport.height <= camera->height);
        free(view);
        ff_scene_release(&scene);
    }
}

// A stream's patches give the same scene on a new revision that equals the old one.
static void rebase(const ff_request *stream, const char *stored, const ff_sources *sources) {
    ff_error error;
    ff_scene *revision = make_scene(stored);
    ff_request *moved = ff_request_rebase(stream, revision, sources, &error);
    REQUIRE(moved && same_entries(stream->scene, moved->scene));
    ff_request_release(&moved);
    ff_scene_release(&revision);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char stored[] =
        "{\"materials\":{\"red\":{\"color\":\"#ff0000\"}},\"ambient\":[1,1,1],\"nodes\":{"
        "\"a\":{\"shape\":\"box\",\"angles\":[0,9,0],\"material\":{\"roughness\":1}},"
        "\"b\":{\"parent\":\"a\",\"material\":\"red\",\"scale\":2}}}";
    ff_bytes rest = {data, size};
    cJSON *json = size ? take_json(&rest) : NULL;
    if (!json) {
        return 0;
    }
    ff_scene *hall = make_scene(stored);
    const ff_sources sources = {&small_limits, find_any_asset, NULL, find_scene, hall};
    ff_error error;
    ff_request *request = ff_request_parse(json, &sources, &error);
    inspect(request, &error);
    ff_request *stream = ff_request_parse_stream(json, &sources, &error);
    REQUIRE(stream || !request);
    ff_request_release(&request);
    cJSON_Delete(json);
    while (stream && rest.size && (json = take_json(&rest))) {
        ff_request *next = ff_request_update(stream, json, &sources, &error);
        cJSON_Delete(json);
        inspect(next, &error);
        if (next) {
            ff_request_release(&stream);
            stream = next;
        }
    }
    if (stream && stream->scene_name) {
        rebase(stream, stored, &sources);
    }
    ff_request_release(&stream);
    ff_scene_release(&hall);
    return 0;
}
