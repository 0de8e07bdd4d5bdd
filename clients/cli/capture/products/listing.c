#include "clients/cli/capture/products/parts.h"
#include "protocol/json/writer.h"

bool ff_listing_open(ff_listing *listing, const ff_plan *plan, const ff_model *model,
                     const char *name, ff_error *error) {
    *listing = (ff_listing){0};
    ff_arena arena = {0};
    const char *path = ff_path_join(&arena, plan->folder, name);
    bool ok = (path || ff_fail_memory(error)) && ff_ledger_note_product(plan, model, name, error) &&
              ff_draft_open(&listing->draft, path, plan->drafts, error);
    ff_arena_free(&arena);
    return ok;
}

void ff_listing_mark(ff_listing *listing, const char *text) {
    if (listing->draft.stream) {
        fputs(text, listing->draft.stream);
    }
    listing->follows = false;
}

void ff_listing_add(ff_listing *listing, const char *key, const cJSON *item) {
    ff_buffer line = {0};
    ff_buffer_append_text(&line, listing->follows ? ",\n" : "\n");
    ff_json_value(&(ff_json_writer){&line}, key, item);
    listing->failed |= line.failed;
    ff_listing_mark(listing, line.failed ? "" : (char *)line.data);
    listing->follows = true;
    ff_buffer_free(&line);
}

bool ff_listing_close(ff_listing *listing, bool ok, ff_error *error) {
    ok = ok && (!listing->failed || ff_fail_memory(error)) &&
         ff_draft_commit(&listing->draft, error);
    ff_draft_discard(&listing->draft);
    return ok;
}
