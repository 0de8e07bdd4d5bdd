#include "clients/cli/local/draft.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/cli/local/files.h"
#include "clients/cli/local/trees.h"

static char *name_temporary(const char *path, const char *folder) {
    uint64_t suffix;
    char *name;
    int length = folder ? (int)strlen(folder) : (int)(ff_path_name(path) - path);
    if (getentropy(&suffix, sizeof suffix) != 0 ||
        asprintf(&name, "%.*s%s.farframe-%016llx.part", length, folder ? folder : path,
                 folder ? "/" : "", (unsigned long long)suffix) < 0) {
        return NULL;
    }
    return name;
}

static bool open_stream(ff_draft *draft, const char *path, const char *folder, ff_error *error) {
    struct stat facts;
    bool is_output = strcmp(path, "-") == 0;
    bool exists = !is_output && stat(path, &facts) == 0;
    bool replaces = exists && S_ISREG(facts.st_mode);
    // A link keeps pointing at the file, which is what gets replaced.
    draft->path = replaces && !folder ? realpath(path, NULL) : strdup(path);
    if (!draft->path) {
        return ff_fail_memory(error);
    }
    if (is_output || (exists && !replaces)) {
        draft->stream = is_output ? stdout : fopen(path, "we");
        return draft->stream || ff_fail_file(error, "write", path);
    }
    if (!exists && !ff_make_parents(path, error)) {
        return false;
    }
    draft->temporary = name_temporary(draft->path, folder);
    draft->stream = draft->temporary ? fopen(draft->temporary, "wxe") : NULL;
    if (draft->stream && replaces) {
        fchmod(fileno(draft->stream), facts.st_mode & ACCESSPERMS);
    }
    return draft->stream || ff_fail_file(error, "write", path);
}

bool ff_draft_open(ff_draft *draft, const char *path, const char *folder, ff_error *error) {
    *draft = (ff_draft){0};
    if (!open_stream(draft, path, folder, error)) {
        ff_draft_discard(draft);
        return false;
    }
    return true;
}

static bool close_stream(ff_draft *draft, ff_error *error) {
    FILE *stream = draft->stream;
    if (!stream) {
        return true;
    }
    draft->stream = NULL;
    bool written = !ferror(stream);
    written = (stream == stdout ? fflush(stream) : fclose(stream)) == 0 && written;
    return written || ff_fail_file(error, "write", draft->path);
}

bool ff_draft_commit(ff_draft *draft, ff_error *error) {
    bool ok = close_stream(draft, error);
    if (ok && draft->temporary) {
        ok =
            rename(draft->temporary, draft->path) == 0 || ff_fail_file(error, "write", draft->path);
    }
    if (ok) {
        free(draft->temporary);
        draft->temporary = NULL;
    }
    ff_draft_discard(draft);
    return ok;
}

void ff_draft_discard(ff_draft *draft) {
    if (draft->stream && draft->stream != stdout) {
        fclose(draft->stream);
    }
    if (draft->temporary) {
        unlink(draft->temporary);
    }
    free(draft->temporary);
    free(draft->path);
    *draft = (ff_draft){0};
}

static bool prepare(ff_draft *draft, const char *path, const char *folder, ff_bytes content,
                    ff_error *error) {
    if (!ff_draft_open(draft, path, folder, error)) {
        return false;
    }
    if (content.size) {
        fwrite(content.data, 1, content.size, draft->stream);
    }
    if (!close_stream(draft, error)) {
        ff_draft_discard(draft);
        return false;
    }
    return true;
}

bool ff_write_file(const char *path, const char *folder, ff_bytes content, ff_error *error) {
    ff_draft draft;
    return prepare(&draft, path, folder, content, error) && ff_draft_commit(&draft, error);
}

bool ff_write_buffer(const char *path, const char *folder, ff_buffer *content, ff_error *error) {
    bool ok = path && !content->failed
                  ? ff_write_file(path, folder, ff_buffer_bytes(content), error)
                  : ff_fail_memory(error);
    ff_buffer_free(content);
    return ok;
}

bool ff_write_json(const char *path, const char *folder, const cJSON *tree, ff_error *error) {
    ff_buffer text = {.failed = !tree};
    ff_tree_print(tree, &text);
    return ff_write_buffer(path, folder, &text, error);
}

bool ff_drafts_add(ff_drafts *drafts, const char *path, const char *folder, ff_bytes content,
                   ff_error *error) {
    ff_draft *draft = ff_array_push(drafts);
    return draft ? prepare(draft, path, folder, content, error) : ff_fail_memory(error);
}

bool ff_drafts_commit(ff_drafts *drafts, ff_error *error) {
    for (size_t i = 0; i < drafts->count; i++) {
        if (!ff_draft_commit(&drafts->items[i], error)) {
            return false;
        }
    }
    return true;
}

void ff_drafts_free(ff_drafts *drafts) {
    for (size_t i = 0; i < drafts->count; i++) {
        ff_draft_discard(&drafts->items[i]);
    }
    free(drafts->items);
    *drafts = (ff_drafts){0};
}
