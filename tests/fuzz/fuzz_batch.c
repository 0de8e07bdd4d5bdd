// A batch's body. Without its prefix, the first line is the header and the rest is the table.
#include "protocol/document/request.h"
#include "protocol/frame/frame.h"
#include "tests/fuzz/documents.h"

// What was accepted is whole and finite, and reaches a worker unchanged.
static void inspect(const ff_request *batch) {
    const ff_pose_table *table = batch->table;
    REQUIRE(batch->view_count == table->rows * batch->row_views && ff_request_is_raw(batch));
    REQUIRE(batch->view_count >= 1 && batch->view_count <= small_limits.views);
    REQUIRE(table->numbers.count == table->rows * ff_pose_table_columns(table));
    ff_error error;
    ff_buffer record = {0};
    ff_record_write_table(&record, table);
    ff_pose_table *copy = ff_record_read_table(ff_buffer_bytes(&record), &error);
    REQUIRE(copy && ff_pose_table_columns(copy) == ff_pose_table_columns(table));
    for (size_t at = 0; at < table->numbers.count; at++) {
        REQUIRE(isfinite(copy->numbers.items[at]));
        REQUIRE(copy->numbers.items[at] == table->numbers.items[at]);
    }
    ff_view *last = ff_request_view(batch, batch->view_count - 1, &error);
    REQUIRE(last);
    free(last);
    free(copy);
    ff_buffer_free(&record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_error error;
    ff_frame_parts parts = {.payload = {data, size}};
    cJSON *json = NULL;
    if (ff_frame_split(parts.payload, &parts, &error)) {
        json = ff_json_parse(parts.header, &small_limits, &error);
    } else if (size > 0) {
        require_refusal(&error);
        json = take_json(&parts.payload);
    }
    if (!json) {
        return 0;
    }
    const ff_sources sources = {&small_limits, find_any_asset};
    ff_request *batch = ff_request_parse_batch(json, parts.payload, &sources, &error);
    cJSON_Delete(json);
    if (batch) {
        inspect(batch);
    } else {
        require_refusal(&error);
    }
    ff_request_release(&batch);
    return 0;
}
