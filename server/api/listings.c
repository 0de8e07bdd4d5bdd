// GET /v1/assets and GET /v1/scenes.
#include "server/api/call.h"
#include "server/store/assets.h"

typedef struct {
    const char *after;
    uint32_t limit;
} page_query;

static const ff_field page_fields[] = {
    {"after", FF_AT(page_query, after), &ff_text_type, "The `next` of the page before"},
    {"limit", FF_AT(page_query, limit), FF_INTEGER(FF_RANGE(1, 1000)), "The most items to list"},
};
const ff_type ff_page_query = {FF_STRUCT(page_query, page_fields), .name = "PageQuery",
                               .defaults = &(const page_query){.limit = 100}};

static ff_page page_of(const ff_call *call) {
    const page_query *query = call->query;
    return (ff_page){query->after, query->limit};
}

static bool list_assets(ff_call *call) {
    return ff_store_list_assets(call->api->store, page_of(call), &call->reply, &call->error);
}

void ff_handle_list_assets(ff_call *call) {
    ff_call_run(call, FF_LANE_BULK, list_assets, ff_call_reply);
}

static bool list_scenes(ff_call *call) {
    return ff_store_list_scenes(call->api->store, page_of(call), &call->reply, &call->error);
}

void ff_handle_list_scenes(ff_call *call) {
    ff_call_run(call, FF_LANE_BULK, list_scenes, ff_call_reply);
}
