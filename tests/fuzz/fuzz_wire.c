// What the daemon does with a worker's bytes, which a faulty driver may have damaged: it splits
// them into messages, reads their records and writes those into a reply.
#include <stdlib.h>

#include "protocol/frame/frame.h"
#include "protocol/json/parse.h"
#include "protocol/record/record.h"
#include "server/reply/error_frame.h"
#include "server/reply/reply.h"
#include "server/wire/message.h"
#include "tests/fuzz/fuzz.h"

static void require_json(const ff_buffer *frame) {
    ff_error error;
    ff_bytes header = {frame->data + FF_FRAME_PREFIX_SIZE, frame->size - FF_FRAME_PREFIX_SIZE};
    cJSON *json = ff_json_parse(header, NULL, &error);
    if (!json) {
        abort();
    }
    cJSON_Delete(json);
}

static const ff_request *request_for_ids(void) {
    static ff_request *request;
    if (!request) {
        cJSON *json = cJSON_Parse("{\"scene\":{},\"outputs\":{\"id\":\"raw\"}}");
        request = ff_request_parse(json, &(ff_sources){&FF_DEFAULT_LIMITS}, &(ff_error){0});
        cJSON_Delete(json);
    }
    return request;
}

static void take_report(const ff_message *message) {
    static const uint32_t id = 1;
    static const ff_pixel pixel;
    static const ff_view view = {.camera = {.width = 1, .height = 1},
                                 .outputs = FF_BIT(FF_OUTPUT_ID),
                                 .picks = {&pixel, 1},
                                 .annotations = {.enabled = true, .split = true, .canvas = true}};
    ff_error error;
    ff_report *report = ff_message_read_report(message, &error);
    ff_finished_view finished = {0, &view, report, {[FF_OUTPUT_ID] = &id}};
    ff_reply_part part = {0};
    if (report && ff_reply_build(&(ff_reply_desc){request_for_ids()}, &finished, &part, &error)) {
        require_json(&part.header);
    }
    ff_reply_part_free(&part);
    free(report);
}

static void take_error(const ff_message *message) {
    ff_error error;
    ff_buffer frame = {0};
    if (ff_message_read_error(message, &error) && ff_write_error_frame(&frame, 0, NULL, &error)) {
        require_json(&frame);
    }
    ff_buffer_free(&frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_inbox inbox = {0};
    ff_buffer_append(&inbox.bytes, data, size);
    for (ff_message message; ff_inbox_next(&inbox, &message);) {
        ff_error error;
        if (message.kind == FF_MESSAGE_VIEW_DONE) {
            take_report(&message);
        } else if (message.kind == FF_MESSAGE_VIEW_MISSING) {
            free(ff_record_read_recipes(message.payload, &error));
        } else {
            take_error(&message);
        }
    }
    ff_inbox_free(&inbox);
    return 0;
}
