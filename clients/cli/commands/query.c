// farframe query.
#include <openssl/evp.h>
#include <stdlib.h>

#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/request.h"
#include "clients/cli/commands/vectors.h"
#include "clients/cli/local/draft.h"
#include "clients/cli/local/files.h"
#include "clients/cli/local/npy.h"
#include "clients/cli/remote/frames.h"

enum { ORIGINS, DIRECTIONS, POINTS, LISTS };
enum { REQUEST_VECTORS = 1 << 17 };

static const char *const columns[] = {"distance", "x", "y", "z", "nx", "ny", "nz", "id", "class"};

// The first rows are in the order of the lists.
static const ff_flag query_flags[] = {
    {"origins", FF_FLAG_PATH, "FILE|X,Y,Z", "Where the rays start; one is for all"},
    {"directions", FF_FLAG_PATH, "FILE|X,Y,Z", "Of the rays; one is for all"},
    {"points", FF_FLAG_PATH, "FILE|X,Y,Z", "In place of rays: find the surface nearest to each"},
    {"near", FF_FLAG_NUMBER, "METRES", "Skip this much of each ray (0)", "/query/near"},
    {"far", FF_FLAG_NUMBER, "METRES", "Look no farther", "/query/far"},
    {"output", FF_FLAG_PATH, "FILE", "A .npy, or else CSV (standard output)", .letter = 'o'},
    {0}};

typedef struct {
    ff_vectors lists[LISTS];
    size_t count, done;
    bool as_array;
    ff_draft draft;
} job;

static bool read_list(const char *given, ff_vectors *list, ff_error *error) {
    if (strchr(given, ',') && given[strspn(given, "0123456789+-.eE, ")] == '\0') {
        return ff_vectors_parse(ff_text_bytes(given), list, error) ||
               ff_fail(error, FF_ERR_BAD_REQUEST, "'%s' is not the numbers X,Y,Z", given);
    }
    ff_file file;
    if (!ff_file_open(given, &file, error)) {
        return false;
    }
    bool sound = ff_vectors_parse(file.bytes, list, error) || ff_fail_about(error, given);
    ff_file_close(&file);
    return sound;
}

static bool read_lists(const ff_arguments *arguments, job *j, ff_error *error) {
    const char *given[LISTS];
    for (size_t list = 0; list < LISTS; list++) {
        given[list] = ff_flag_text(arguments, query_flags[list].name);
    }
    if (!given[ORIGINS] != !given[DIRECTIONS] || !given[ORIGINS] == !given[POINTS]) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "give --origins and --directions, or --points");
    }
    for (size_t list = 0; list < LISTS; list++) {
        if (given[list] && !read_list(given[list], &j->lists[list], error)) {
            return false;
        }
        j->count = FF_MAX(j->count, j->lists[list].count);
    }
    const ff_vectors *directions = &j->lists[DIRECTIONS];
    for (size_t at = 0; at < directions->count; at++) {
        if (!isnormal(ff_length(directions->items[at]))) {
            return ff_fail(error, FF_ERR_INVALID_VALUE, "%s: direction %zu has no length",
                           given[DIRECTIONS], at);
        }
    }
    size_t fewer = FF_MIN(j->lists[ORIGINS].count, directions->count);
    return fewer <= 1 || fewer == j->count ||
           ff_fail(error, FF_ERR_INVALID_VALUE, "there are %zu origins but %zu directions",
                   j->lists[ORIGINS].count, directions->count);
}

static void write_heading(const job *j) {
    FILE *out = j->draft.stream;
    if (!j->as_array) {
        for (size_t at = 0; at < FF_COUNT(columns); at++) {
            fprintf(out, "%s%c", columns[at], at + 1 < FF_COUNT(columns) ? ',' : '\n');
        }
        return;
    }
    char header[FF_NPY_STACK_HEADER_SIZE];
    ff_npy_stack_header("<f8", (size_t[]){j->count, FF_COUNT(columns)}, 2, header);
    fwrite(header, 1, sizeof header, out);
}

static void write_row(const job *j, const double row[FF_COUNT(columns)]) {
    if (j->as_array) {
        fwrite(row, sizeof *row, FF_COUNT(columns), j->draft.stream);
        return;
    }
    fprintf(j->draft.stream, "%.7g,%.12g,%.12g,%.12g,%.7g,%.7g,%.7g,%.0f,%.0f\n", row[0], row[1],
            row[2], row[3], row[4] + 0.0, row[5] + 0.0, row[6] + 0.0, row[7], row[8]);
}

static bool keep_answers(void *context, const ff_received_frame *frame, ff_error *error) {
    job *j = context;
    const float *distances = ff_raw_samples(frame, FF_OUTPUT_DISTANCE, error);
    const float *offsets = ff_raw_samples(frame, FF_OUTPUT_POSITION, error);
    const float *normals = ff_raw_samples(frame, FF_OUTPUT_NORMAL, error);
    const uint32_t *ids = ff_raw_samples(frame, FF_OUTPUT_ID, error);
    const uint32_t *classes = ff_raw_samples(frame, FF_OUTPUT_CLASS, error);
    if (!distances || !offsets || !normals || !ids || !classes) {
        return false;
    }
    if (frame->width != FF_MIN(j->count - j->done, REQUEST_VECTORS)) {
        return ff_fail(error, FF_ERR_INTERNAL, "the server sent the wrong number of answers");
    }
    if (j->done == 0) {
        ff_show_frame_warnings(frame, NULL);
        write_heading(j);
    }
    const ff_vectors *from = &j->lists[j->lists[POINTS].count ? POINTS : ORIGINS];
    for (size_t at = 0; at < frame->width; at++, j->done++) {
        ff_vec3 point =
            ff_add(from->items[from->count > 1 ? j->done : 0], ff_vec3_of(&offsets[3 * at]));
        point = isfinite(distances[at]) ? point : FF_VEC3(NAN, NAN, NAN);
        const float *normal = &normals[3 * at];
        write_row(j, (double[]){distances[at], point.x, point.y, point.z, normal[0], normal[1],
                                normal[2], ids[at], classes[at]});
    }
    return true;
}

// The next request's share of a list.
static const cJSON *pack(const job *j, const ff_vectors *list, ff_trees *trees) {
    size_t first = list->count > 1 ? j->done : 0;
    size_t size = FF_MIN(list->count - first, REQUEST_VECTORS) * sizeof(ff_vec3);
    char *text = ff_tree_check_text(trees, FF_NEW(&trees->arena, char, size / 3 * 4 + 1));
    if (text) {
        EVP_EncodeBlock((uint8_t *)text, (const uint8_t *)&list->items[first], (int)size);
    }
    return ff_tree_wrap(trees, "/float64", ff_tree_text(trees, text));
}

static bool ask(job *j, ff_remote *remote, const cJSON *request, ff_error *error) {
    static const char outputs[] =
        "{\"distance\":\"raw\",\"position\":{\"format\":\"raw\",\"frame\":\"camera\"},"
        "\"normal\":\"raw\",\"id\":\"raw\",\"class\":\"raw\"}";
    ff_trees trees = {0};
    const cJSON *query = ff_tree_container(&trees, false);
    query = ff_tree_set(&trees, query, "/near", ff_tree_get(request, "/query/near"));
    query = ff_tree_set(&trees, query, "/far", ff_tree_get(request, "/query/far"));
    for (size_t list = 0; list < LISTS; list++) {
        if (j->lists[list].count > 0) {
            query = ff_tree_replace(&trees, query, query_flags[list].name,
                                    pack(j, &j->lists[list], &trees));
        }
    }
    request = ff_tree_replace(&trees, request, "camera", NULL);
    request = ff_tree_replace(&trees, request, "views", NULL);
    request = ff_tree_replace(&trees, request, "query", query);
    request = ff_tree_replace(&trees, request, "outputs", ff_tree_literal(&trees, outputs));
    bool ok =
        ff_trees_check(&trees, error) && ff_render_frames(remote, request, keep_answers, j, error);
    ff_trees_free(&trees);
    return ok;
}

static bool run(const ff_arguments *arguments, ff_error *error) {
    const char *path = ff_flag_text(arguments, "output");
    job j = {.as_array = path && ff_path_has_extension(path, "npy")};
    ff_trees trees = {0};
    ff_subject subject;
    ff_remote *remote =
        ff_subject_read(arguments, &trees, &subject, error) && read_lists(arguments, &j, error)
            ? ff_remote_open(arguments, 1, error)
            : NULL;
    const cJSON *request =
        remote ? ff_subject_request(remote, arguments, &trees, &subject, error) : NULL;
    bool ok = request && ff_draft_open(&j.draft, path ? path : "-", NULL, error);
    while (ok && j.done < j.count) {
        ok = ask(&j, remote, request, error);
    }
    ok = ok && ff_draft_commit(&j.draft, error);
    ff_draft_discard(&j.draft);
    ff_remote_close(&remote);
    ff_trees_free(&trees);
    for (size_t list = 0; list < LISTS; list++) {
        free(j.lists[list].items);
    }
    return ok;
}

const ff_command ff_query_command = {
    "query",
    "Cast rays into a scene, or find its nearest surfaces",
    "MODEL\nFILE.json\n--scene NAME",
    "Takes its subject as render does. A file of vectors is a .npy of N x 3 numbers, or a text "
    "with "
    "three numbers a row; - is standard input.\n"
    "Each ray or point gets a row: the distance, the surface's point and normal, its id and its "
    "class. Where nothing is found the distance is inf and the point nan.",
    .most_operands = 1,
    .groups = {{"Query", query_flags}, {"Subject", ff_subject_flags}, FF_REMOTE_GROUPS},
    .examples = {"query hall.glb --origins 0,1.6,0 --directions 0,-1,0",
                 "query hall.glb --points path.csv --far 2 -o clearance.npy"},
    .run = run};
