// farframe batch.
#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/request.h"
#include "clients/cli/commands/stack_files.h"
#include "clients/cli/local/files.h"
#include "clients/cli/local/npy.h"
#include "clients/cli/local/terminal.h"
#include "protocol/pose_table.h"

static const ff_flag flags[] = {
    {"nodes", FF_FLAG_TEXT, "NAME,...", "The nodes that differ; a model alone is named model"},
    {"poses", FF_FLAG_PATH, "FILE", "A .npy of rows x nodes x 7: x, y, z, qx, qy, qz, qw"},
    {"joints", FF_FLAG_LIST, "NODE=JOINT,...", "A robot's joints that differ; may be repeated"},
    {"joint-values", FF_FLAG_PATH, "FILE", "A .npy of rows x joints: radians or metres"},
    {"outputs", FF_FLAG_TEXT, "NAME,...", "Such as color,depth,id (the request's, or color)"},
    {"output", FF_FLAG_PATH, "DIR", "The folder for the .npy files (batch)", .letter = 'o'},
    {0}};

// The poses or the joints' values: some columns of the table.
typedef struct {
    const char *flag, *names_flag;
    size_t columns;
    ff_file file;
    ff_npy_array array;
} table_part;

typedef struct {
    const ff_arguments *arguments;
    ff_trees trees;
    const cJSON *nodes, *joints;
    table_part parts[2];
    size_t rows;
    ff_buffer table;
} job;

// `text` may be NULL.
static const cJSON *split_names(ff_trees *trees, const char *text) {
    cJSON *names = ff_tree_container(trees, true);
    for (char *rest = text ? ff_tree_printf(trees, "%s", text) : NULL; rest;) {
        ff_tree_add(trees, names, NULL, ff_tree_text(trees, strsep(&rest, ",")));
    }
    return names;
}

static bool read_names(job *j, ff_error *error) {
    ff_trees *trees = &j->trees;
    j->nodes = split_names(trees, ff_flag_text(j->arguments, "nodes"));
    j->parts[0].columns = FF_POSE_NUMBERS * (size_t)cJSON_GetArraySize(j->nodes);
    cJSON *robots = ff_tree_container(trees, true);
    FF_JSON_EACH(given, ff_flag_value(j->arguments, "joints")) {
        const char *text = given->valuestring;
        const char *equals = strchr(text, '=');
        if (!equals) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "--joints takes NODE=JOINT,..., not '%s'",
                           text);
        }
        const cJSON *names = split_names(trees, equals + 1);
        const char *node = ff_tree_printf(trees, "%.*s", (int)(equals - text), text);
        ff_tree_add(trees, robots, NULL,
                    ff_tree_replace(trees, ff_tree_wrap(trees, "/names", names), "node",
                                    ff_tree_text(trees, node)));
        j->parts[1].columns += (size_t)cJSON_GetArraySize(names);
    }
    j->joints = robots;
    return ff_trees_check(trees, error);
}

static bool read_part(job *j, table_part *part, ff_error *error) {
    const char *path = ff_flag_text(j->arguments, part->flag);
    if (!path != !part->columns) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "give --%s and --%s together", part->names_flag,
                       part->flag);
    }
    if (!path || !ff_file_open(path, &part->file, error)) {
        return !path;
    }
    if (!ff_npy_read(part->file.bytes, &part->array, error)) {
        return ff_fail_about(error, path);
    }
    size_t rows = part->array.sides[0];
    if (rows == 0 || part->array.count / rows != part->columns) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "%s has %zu rows of %zu numbers, but --%s needs %zu in each", path, rows,
                       part->array.count / FF_MAX(rows, 1), part->names_flag, part->columns);
    }
    if (j->rows && rows != j->rows) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "%s has %zu rows, but the poses have %zu", path,
                       rows, j->rows);
    }
    j->rows = rows;
    return true;
}

static bool read_table(job *j, ff_error *error) {
    if (!read_names(j, error) || !read_part(j, &j->parts[0], error) ||
        !read_part(j, &j->parts[1], error)) {
        return false;
    }
    for (size_t row = 0; row < j->rows; row++) {
        for (const table_part *part = j->parts; part < j->parts + FF_COUNT(j->parts); part++) {
            for (size_t column = 0; column < part->columns; column++) {
                double number = ff_npy_number(&part->array, row * part->columns + column);
                ff_buffer_append(&j->table, &number, sizeof number);
            }
        }
    }
    return (!j->table.failed || ff_fail_memory(error)) &&
           (j->rows > 0 ||
            ff_fail(error, FF_ERR_BAD_REQUEST, "give --poses, --joint-values or both"));
}

static const cJSON *complete_request(job *j, const cJSON *request) {
    ff_trees *trees = &j->trees;
    const char *chosen = ff_flag_text(j->arguments, "outputs");
    if (chosen) {
        cJSON *outputs = ff_tree_container(trees, false);
        FF_JSON_EACH(name, split_names(trees, chosen)) {
            ff_tree_add(trees, outputs, name->valuestring, ff_tree_text(trees, "raw"));
        }
        request = ff_tree_replace(trees, request, "outputs", outputs);
    }
    request = ff_tree_replace(trees, request, "nodes", j->nodes);
    request = ff_tree_replace(trees, request, "joints", j->joints);
    request = ff_tree_replace(trees, request, "dtype", ff_tree_text(trees, "<f8"));
    return ff_tree_replace(trees, request, "rows", ff_tree_number(trees, (double)j->rows));
}

static bool render(job *j, ff_remote *remote, const ff_subject *subject, ff_error *error) {
    const cJSON *request = ff_subject_request(remote, j->arguments, &j->trees, subject, error);
    if (!request) {
        return false;
    }
    request = complete_request(j, request);
    const char *folder = ff_flag_text(j->arguments, "output");
    ff_stack_files files = {folder ? folder : "batch", ff_json_member(request, "views"), j->rows,
                            &j->trees};
    bool ok = ff_trees_check(&j->trees, error) &&
              ff_render_batch(remote, request, ff_buffer_bytes(&j->table), ff_stack_files_add,
                              &files, error) &&
              ff_drafts_commit(&files.drafts, error);
    ff_drafts_free(&files.drafts);
    if (ok) {
        ff_note("wrote %zu rows to %s", j->rows, files.folder);
    }
    return ok;
}

static bool run(const ff_arguments *arguments, ff_error *error) {
    job j = {arguments, .parts = {{"poses", "nodes"}, {"joint-values", "joints"}}};
    ff_subject subject;
    ff_remote *remote =
        ff_subject_read(arguments, &j.trees, &subject, error) && read_table(&j, error)
            ? ff_remote_open(arguments, 0, error)
            : NULL;
    bool ok = remote && render(&j, remote, &subject, error);
    ff_remote_close(&remote);
    for (size_t at = 0; at < FF_COUNT(j.parts); at++) {
        ff_file_close(&j.parts[at].file);
    }
    ff_buffer_free(&j.table);
    ff_trees_free(&j.trees);
    return ok;
}

const ff_command ff_batch_command = {
    "batch",
    "Render a scene once for each row of a table of poses",
    "MODEL\nFILE.json\n--scene NAME",
    "Takes the subjects and flags of render, and NumPy arrays of poses and joints. Writes each "
    "output as one array of all rows, such as color.npy, beside camera_to_world.npy and "
    "intrinsics.npy. If the request has views, each file begins with its view's name or number.",
    .most_operands = 1,
    .groups = {{"Table", flags},
               {"Subject", ff_subject_flags},
               {"Camera", ff_camera_flags},
               {"Look", ff_look_flags},
               FF_REMOTE_GROUPS},
    .examples = {"batch lab.json --nodes cube,head --poses poses.npy --outputs color,depth -o seen",
                 "batch arm.urdf --joints model=shoulder,elbow --joint-values q.npy --size 128"},
    .run = run};
