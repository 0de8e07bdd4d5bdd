#include "protocol/paths/search.h"

#include <string.h>
#include <strings.h>

#include "protocol/base/buffer.h"
#include "protocol/paths/paths.h"

bool ff_search_for_file(const ff_file_source *source, const char *reference, void **found) {
    static const char scheme[] = "file://";
    if (strncasecmp(reference, scheme, strlen(scheme)) == 0) {
        reference += strlen(scheme);
    }
    ff_arena arena = {0};
    char *spellings[] = {ff_path_unescape(&arena, reference, NULL),
                         ff_arena_text(&arena, reference), ff_path_recode(&arena, reference)};
    bool spelled = true;
    size_t count = 0;
    for (size_t at = 0; spelled && at < FF_COUNT(spellings); at++) {
        spelled = spellings[at] != NULL;
        if (spelled) {
            ff_straighten_slashes(spellings[at]);
            spellings[count] = spellings[at];
            count += count == 0 || strcmp(spellings[count], spellings[count - 1]) != 0;
        }
    }
    *found = NULL;
    for (size_t at = 0; !*found && at < count; at++) {
        *found = source->find_at(source->context, spellings[at]);
    }
    for (size_t at = 0; !*found && source->find_elsewhere && at < count; at++) {
        *found = source->find_elsewhere(source->context, spellings[at]);
    }
    ff_arena_free(&arena);
    return spelled;
}
