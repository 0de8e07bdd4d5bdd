// A connection's bytes give the same requests however they are cut, and any head may be looked at
// in all the ways that the routes do.
#include "server/api/parameters.h"
#include "server/api/routes.h"
#include "server/net/http_reader.h"
#include "tests/fuzz/cuts.h"
#include "tests/fuzz/fuzz.h"

enum { HEAD_LIMIT = 1024 };

static void inspect(const ff_head *head) {
    ff_error error;
    ff_arena arena = {0};
    const char *origin;
    int64_t seconds;
    ff_access open = {.loopback = true};
    ff_access guarded = {.token = "secret"};
    ff_access_check_source(&open, head, &origin, &error);
    ff_access_check_signature(&guarded, head, 0, &seconds, &error);
    ff_access_role(&guarded, ff_bearer_token(head));
    ff_access_role(&guarded, ff_basic_password(head, &arena));
    ff_head_lists(head, "Accept", "image/png");
    ff_head_has_tag(head, "If-None-Match", "abc");
    for (const ff_route *route = ff_routes; route < ff_routes + ff_route_count; route++) {
        ff_bytes arguments[FF_PATH_ARGUMENTS];
        cJSON *tree = NULL;
        if (ff_route_matches(route, head->path, arguments) && route->query) {
            ff_read_parameters(route->query, head->query.items, head->query.count, &tree, &arena,
                               &error);
        }
        cJSON_Delete(tree);
    }
    ff_arena_free(&arena);
}

static void record(ff_buffer *story, const ff_http_reader *reader, ff_http_event event) {
    if (event == FF_HTTP_HEAD) {
        ff_buffer_append_text(story, reader->head.method);
        ff_buffer_append(story, reader->head.text.data, reader->head.text.size);
        inspect(&reader->head);
    } else if (event == FF_HTTP_BODY) {
        ff_buffer_append(story, reader->chunk.data, reader->chunk.size);
    } else if (event != FF_HTTP_NEED_MORE) {
        ff_buffer_append_text(story, event == FF_HTTP_END ? "<end>" : "<error>");
    }
}

static ff_buffer read_in_pieces(const uint8_t *data, size_t size, size_t step) {
    ff_buffer story = {0};
    ff_http_reader reader;
    ff_http_reader_init(&reader, HEAD_LIMIT);
    ff_http_event event = FF_HTTP_NEED_MORE;
    for (size_t at = 0; at < size && event != FF_HTTP_ERROR; at += step) {
        ff_bytes input = {data + at, FF_MIN(step, size - at)};
        do {
            ff_error error;
            event = ff_http_read(&reader, &input, &error);
            record(&story, &reader, event);
        } while (event != FF_HTTP_NEED_MORE && event != FF_HTTP_ERROR);
    }
    ff_http_reader_free(&reader);
    return story;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_require_same_events(read_in_pieces, data, size);
    return 0;
}
