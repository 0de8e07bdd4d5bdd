#include "server/store/description.h"

#include <string.h>

#include "server/store/internal.h"
#include "server/system/log.h"

// The report is parsed and written anew, so that nothing but JSON reaches clients.
bool ff_description_write(const char *id, ff_bytes report, ff_buffer *description,
                          ff_error *error) {
    const ff_limits limits = {.json_bytes = report.size,
                              .json_depth = FF_DEFAULT_LIMITS.json_depth,
                              .json_values = FF_DEFAULT_LIMITS.json_values};
    cJSON *members = ff_json_parse(report, &limits, error);
    if (!cJSON_IsString(ff_json_member(members, "kind"))) {
        bool starved = !members && error->code == FF_ERR_OUT_OF_MEMORY;
        cJSON_Delete(members);
        return starved ? false
                       : ff_fail(error, FF_ERR_BAD_ASSET, "the importer cannot describe the file");
    }
    ff_json_writer json = {description};
    ff_json_begin_object(&json, NULL);
    ff_json_string(&json, "id", id);
    FF_JSON_EACH(member, members) {
        if (strcmp(member->string, "id") != 0) {
            ff_json_value(&json, member->string, member);
        }
    }
    ff_json_end_object(&json);
    cJSON_Delete(members);
    return !description->failed || ff_fail_memory(error);
}

void ff_description_renew(ff_store *store, const char *id, ff_bytes stored, ff_bytes report) {
    ff_buffer renewed = {0};
    ff_error error;
    bool done = ff_description_write(id, report, &renewed, &error);
    if (done &&
        (renewed.size != stored.size || memcmp(renewed.data, stored.data, stored.size) != 0)) {
        done =
            ff_storage_of(store, id)->describe_asset(store, id, ff_buffer_bytes(&renewed), &error);
        ff_facts_forget(&store->facts, id);
    }
    if (!done) {
        ff_log(FF_LOG_WARNING, "cannot renew a description", FF_LOG_TEXT("asset", id),
               FF_LOG_FAILURE(&error));
    }
    ff_buffer_free(&renewed);
}
