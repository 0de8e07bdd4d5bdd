#include "clients/cli/capture/plan/warnings.h"

#include <string.h>

#include "clients/cli/local/terminal.h"

enum { MOST_WARNINGS = 200 };

static ff_warnings *collection;
static const char *own_subject;

bool ff_warnings_have(const ff_warnings *warnings, const char *text) {
    FF_JSON_EACH(known, warnings->list) {
        if (strcmp(known->valuestring, text) == 0) {
            return true;
        }
    }
    return false;
}

void ff_warnings_add(ff_warnings *warnings, const char *text) {
    ff_trees *trees = &warnings->trees;
    int count = cJSON_GetArraySize(warnings->list);
    if (!text || count > MOST_WARNINGS || ff_warnings_have(warnings, text)) {
        return;
    }
    warnings->list = warnings->list ? warnings->list : ff_tree_container(trees, true);
    text = count < MOST_WARNINGS ? ff_tree_printf(trees, "%s", text) : "more warnings are left out";
    ff_tree_add(trees, warnings->list, NULL, ff_tree_text(trees, text));
}

static void collect(const char *subject, const char *text) {
    bool is_own = !subject || (own_subject && strcmp(subject, own_subject) == 0);
    ff_warnings_add(collection,
                    is_own ? text : ff_tree_printf(&collection->trees, "%s: %s", subject, text));
}

void ff_warnings_collect(ff_warnings *warnings, const char *own) {
    collection = warnings;
    own_subject = own;
    ff_listen_to_warnings(warnings ? collect : NULL);
}
