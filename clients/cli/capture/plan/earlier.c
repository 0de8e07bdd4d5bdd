#include "clients/cli/capture/plan/earlier.h"

#include <fcntl.h>
#include <fts.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/cli/capture/plan/ledger.h"
#include "clients/cli/local/terminal.h"

typedef struct {
    const ff_plan *plan;
    ff_arena arena;
    ff_map models; // the plan's, by name and by key
    char *hidden_folder, *report;
    bool has_records;
    const char *file; // one that is still there
    ff_error *error;
} search;

typedef bool record_action(search *s, const char *path, const cJSON *record);

static bool begin_search(search *s) {
    const ff_plan *plan = s->plan;
    s->hidden_folder = ff_path_join(&s->arena, plan->folder, FF_HIDDEN_FOLDER);
    s->report = ff_path_join(&s->arena, plan->folder, FF_REPORT_FILE);
    bool ok = s->hidden_folder && s->report;
    for (size_t i = 0; ok && i < plan->models.count; i++) {
        ok = ff_map_put(&s->models, FF_KEY(plan->models.items[i].name), s) &&
             ff_map_put(&s->models, FF_KEY(plan->models.items[i].key), s);
    }
    return ok || ff_fail_memory(s->error);
}

static void end_search(search *s) {
    ff_map_free(&s->models);
    ff_arena_free(&s->arena);
}

static bool has_own_stamp(const search *s, const cJSON *document) {
    return strcmp(ff_tree_get_text(document, "/stamp", ""), s->plan->stamp) == 0;
}

static bool is_other_model(const search *s, const char *name) {
    return name && ff_script_has_models(&s->plan->script) && !ff_map_get(&s->models, FF_KEY(name));
}

static bool visit_other_records(search *s, record_action *act) {
    FTS *walk = fts_open((char *[]){s->hidden_folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    bool ok = walk || ff_fail_file(s->error, "list", s->hidden_folder);
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F || !ff_path_has_extension(entry->fts_name, "json")) {
            continue;
        }
        cJSON *record = ff_file_read_object(entry->fts_path, &(ff_error){0});
        bool is_other = record && (!has_own_stamp(s, record) ||
                                   is_other_model(s, ff_tree_get_text(record, "/model", NULL)));
        ok = (!is_other || act(s, entry->fts_path, record)) && ff_check_interrupt(s->error);
        cJSON_Delete(record);
    }
    if (walk) {
        fts_close(walk);
    }
    return ok;
}

// The report is all that tells of a capture whose records have been deleted.
static bool has_other_report(const search *s) {
    cJSON *report = ff_file_read_object(s->report, &(ff_error){0});
    const cJSON *models =
        ff_json_member(report, "frames") ? ff_json_member(report, "models") : NULL;
    bool is_other = models && !has_own_stamp(s, report);
    FF_JSON_EACH(model, models) {
        is_other |= !ff_json_member(model, "error") &&
                    is_other_model(s, ff_tree_get_text(model, "/name", NULL));
    }
    cJSON_Delete(report);
    return is_other;
}

static bool look_for_files(search *s, const char *path, const cJSON *record) {
    (void)path;
    s->has_records = true;
    ff_arena arena = {0};
    bool ok = true;
    FF_JSON_EACH(size, s->file ? NULL : ff_json_member(record, "files")) {
        const char *file = ff_recorded_file(s->plan, &arena, size->string);
        if (file && ff_path_is_file(file) &&
            strncmp(size->string, FF_HIDDEN_FOLDER "/", strlen(FF_HIDDEN_FOLDER "/")) != 0) {
            s->file = ff_arena_text(&s->arena, size->string);
            ok = s->file || ff_fail_memory(s->error);
            break;
        }
    }
    ff_arena_free(&arena);
    return ok;
}

bool ff_check_earlier_captures(const ff_plan *plan, bool overwrite, bool *found, ff_error *error) {
    search s = {plan, .error = error};
    bool ok = begin_search(&s) && visit_other_records(&s, look_for_files);
    if (ok && !s.file && has_other_report(&s)) {
        s.file = FF_REPORT_FILE;
    }
    if (ok && s.file && !s.has_records) {
        ok = ff_fail(error, FF_ERR_IN_USE,
                     "%s holds a different capture whose records in " FF_HIDDEN_FOLDER
                     " are gone, so --overwrite cannot tell which files are its own; empty the "
                     "folder, or choose another with --output",
                     plan->folder);
    } else if (ok && s.file && !overwrite) {
        ok = ff_fail(error, FF_ERR_IN_USE,
                     "%s holds files of a different capture, such as %s; remove them with "
                     "--overwrite, or choose another folder with --output",
                     plan->folder, s.file);
    }
    *found = s.has_records;
    end_search(&s);
    return ok;
}

// Removes the folders of a file of the output folder for as long as they are empty.
static void remove_empty_folders(const ff_plan *plan, const char *name) {
    ff_arena arena = {0};
    char *path = ff_recorded_file(plan, &arena, name);
    char *inside = path ? path + strlen(path) - strlen(name) : NULL;
    for (char *slash; inside && (slash = strrchr(inside, '/'));) {
        *slash = '\0';
        if (rmdir(path) != 0) {
            break;
        }
    }
    ff_arena_free(&arena);
}

static bool remove_record(search *s, const char *path, const cJSON *record) {
    if (!ff_remove_recorded_files(s->plan, record, s->error)) {
        return false;
    }
    FF_JSON_EACH(size, ff_json_member(record, "files")) {
        remove_empty_folders(s->plan, size->string);
    }
    return ff_remove_file(path, s->error);
}

// Without the lock, a shard that has read an old record could remove the file of that name which
// a quicker shard has written since. The report goes first, so that it never outlasts the records.
static bool remove_under_lock(search *s) {
    const char *path = ff_path_join(&s->arena, s->hidden_folder, "lock");
    if (!path) {
        return ff_fail_memory(s->error);
    }
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, DEFFILEMODE);
    bool ok = ((lock >= 0 && flock(lock, LOCK_EX) == 0) || ff_fail_file(s->error, "lock", path)) &&
              (!has_other_report(s) || ff_remove_file(s->report, s->error)) &&
              visit_other_records(s, remove_record);
    if (lock >= 0) {
        close(lock);
    }
    return ok;
}

bool ff_remove_earlier_captures(const ff_plan *plan, ff_error *error) {
    search s = {plan, .error = error};
    bool ok = begin_search(&s) && remove_under_lock(&s);
    end_search(&s);
    return ok;
}
