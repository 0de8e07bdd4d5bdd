#include "clients/cli/capture/poses/colmap.h"

#include <stdlib.h>

#include "clients/cli/capture/poses/lens_models.h"
#include "clients/cli/capture/poses/lines.h"
#include "clients/cli/capture/poses/readers.h"

#define BLANKS " \t"

enum { MOST_PARAMETERS = 16, MODEL_NAME_SIZE = 64, OBSERVATION_SIZE = 24 };

// The numbers that begin an image's line.
enum { IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, IMAGE_NUMBERS };

typedef struct {
    double id;
    const ff_lens_model *model;
    double width, height;
    double parameters[MOST_PARAMETERS + 1];
} camera;

// A camera that cannot be drawn matters only if an image uses it.
typedef struct {
    ff_pose_lens lens;
    const ff_error *fault; // or NULL
} known_camera;

typedef struct {
    const char *subject;
    ff_colmap_cameras *cameras;
    ff_arena *arena;
    ff_error *error;
} camera_reader;

static bool add_camera(const camera_reader *r, const camera *read, const char *model_name) {
    double terms[FF_TERM_COUNT] = {0};
    for (size_t i = 0; read->model && read->model->parameters[i]; i++) {
        static const char letters[] = FF_TERM_LETTERS;
        char letter = read->model->parameters[i];
        if (!isfinite(read->parameters[i])) {
            return ff_fail(r->error, FF_ERR_INVALID_VALUE, "a camera's parameter is not finite");
        }
        if (letter == 'f') {
            terms[FF_TERM_FX] = terms[FF_TERM_FY] = read->parameters[i];
        } else if (letter != '-') {
            terms[strchr(letters, letter) - letters] = read->parameters[i];
        }
    }
    known_camera *known = FF_NEW(r->arena, known_camera, 1);
    if (!known || !ff_map_put(&r->cameras->by_id, &read->id, sizeof read->id, known)) {
        return ff_fail_memory(r->error);
    }
    known->lens = (ff_pose_lens){read->width, read->height};
    ff_error fault;
    if (read->model ? ff_make_lens(read->model, terms, r->subject, &known->lens, &fault)
                    : ff_refuse_lens(model_name, &fault)) {
        return true;
    }
    known->fault = ff_arena_copy(r->arena, &fault, sizeof fault);
    return known->fault || ff_fail_memory(r->error);
}

static bool read_camera_line(const camera_reader *r, const char *line) {
    camera read = {0};
    char name[MODEL_NAME_SIZE] = "";
    double size[2] = {0};
    bool has_id = ff_take_numbers(&line, BLANKS, &read.id, 1) == 1;
    size_t length = strcspn(line, BLANKS);
    memcpy(name, line, FF_MIN(length, sizeof name - 1));
    line += length;
    if (!has_id || ff_take_numbers(&line, BLANKS, size, 2) != 2 || !isfinite(size[0] + size[1])) {
        return ff_fail(r->error, FF_ERR_INVALID_VALUE,
                       "a camera is CAMERA_ID MODEL WIDTH HEIGHT and its parameters");
    }
    read.width = size[0];
    read.height = size[1];
    read.model = ff_lens_model_named(name);
    size_t count = ff_take_numbers(&line, BLANKS, read.parameters, FF_COUNT(read.parameters));
    if (read.model && (*line || count != strlen(read.model->parameters))) {
        return ff_fail(r->error, FF_ERR_INVALID_VALUE, "a %s camera has %zu parameters",
                       read.model->name, strlen(read.model->parameters));
    }
    return add_camera(r, &read, name);
}

// All numbers are little-endian, as this machine's are.
static bool take(ff_bytes *rest, void *value, size_t size, ff_error *error) {
    if (rest->size < size) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "the file is cut short, or is not COLMAP's");
    }
    if (value) {
        memcpy(value, rest->data, size);
    }
    *rest = (ff_bytes){rest->data + size, rest->size - size};
    return true;
}

static bool read_camera_record(const camera_reader *r, ff_bytes *rest) {
    struct {
        uint32_t id, model;
        uint64_t width, height;
    } head;
    if (!take(rest, &head, sizeof head, r->error)) {
        return false;
    }
    camera read = {head.id, ff_lens_model_numbered(head.model), (double)head.width,
                   (double)head.height};
    if (!read.model) {
        return ff_fail(r->error, FF_ERR_UNSUPPORTED, "camera %u has the unknown model number %u",
                       head.id, head.model);
    }
    return take(rest, read.parameters, strlen(read.model->parameters) * sizeof(double), r->error) &&
           add_camera(r, &read, read.model->name);
}

bool ff_read_colmap_cameras(const char *subject, ff_bytes content, bool is_binary,
                            ff_colmap_cameras *cameras, ff_poses *poses, ff_error *error) {
    camera_reader r = {subject, cameras, &poses->arena, error};
    cameras->were_read = true;
    uint64_t count = 0;
    bool ok = !is_binary || take(&content, &count, sizeof count, error);
    for (; ok && count; count--) {
        ok = read_camera_record(&r, &content);
    }
    ff_lines lines = {is_binary ? (ff_bytes){0} : content};
    for (const char *line; ok && (line = ff_next_full_line(&lines));) {
        ok = read_camera_line(&r, line) || ff_fail_at_line(error, lines.number);
    }
    ok = lines.line.failed ? ff_fail_memory(error) : ok;
    ff_buffer_free(&lines.line);
    return ok;
}

typedef struct {
    double numbers[IMAGE_NUMBERS];
    const char *name;
} image;

typedef struct {
    FF_ARRAY(image) list;
    ff_arena names;
    ff_error *error;
} image_reader;

static bool add_image(image_reader *r, image read) {
    read.name = ff_arena_text(&r->names, read.name);
    image *added = read.name ? ff_array_push(&r->list) : NULL;
    if (added) {
        *added = read;
    }
    return added || ff_fail_memory(r->error);
}

// Its name may have blanks in it.
static bool parse_image_line(const char *line, image *read) {
    bool has_numbers =
        ff_take_numbers(&line, BLANKS, read->numbers, IMAGE_NUMBERS) == IMAGE_NUMBERS;
    read->name = line;
    return has_numbers && *line;
}

// Threes of numbers, or nothing.
static bool is_observations(const char *line) {
    double numbers[3];
    size_t count;
    while ((count = ff_take_numbers(&line, BLANKS, numbers, FF_COUNT(numbers))) ==
           FF_COUNT(numbers)) {
    }
    return !count && !*line;
}

bool ff_looks_like_colmap(ff_bytes text) {
    ff_lines lines = {text};
    const char *line;
    bool has_header = false;
    while ((line = ff_next_line(&lines)) && strchr("#", line[strspn(line, BLANKS)])) {
        has_header |= strstr(line, "IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID") != NULL;
    }
    image read;
    double number;
    bool looks =
        has_header ||
        (line && parse_image_line(line, &read) && fmod(read.numbers[IMAGE_ID], 1) == 0 &&
         fmod(read.numbers[CAMERA_ID], 1) == 0 &&
         !ff_take_numbers(&read.name, BLANKS, &number, 1) && !ff_has_commented_header(text));
    ff_buffer_free(&lines.line);
    return looks;
}

// Each image's line is followed by one of its observations, which editors drop if it is empty.
static bool read_image_lines(image_reader *r, ff_bytes content) {
    ff_lines lines = {content};
    bool ok = true;
    bool follows_image = false;
    for (const char *line; ok && (line = ff_next_full_line(&lines));) {
        image read;
        if (follows_image && is_observations(line)) {
            follows_image = false;
            continue;
        }
        while (lines.line.size && strchr(BLANKS, line[lines.line.size - 1])) {
            ff_buffer_truncate(&lines.line, lines.line.size - 1);
        }
        follows_image = true;
        ok = (parse_image_line(line, &read)
                  ? add_image(r, read)
                  : ff_fail(r->error, FF_ERR_INVALID_VALUE,
                            "an image is IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME")) ||
             ff_fail_at_line(r->error, lines.number);
    }
    ok = lines.line.failed ? ff_fail_memory(r->error) : ok;
    ff_buffer_free(&lines.line);
    return ok;
}

static bool read_image_record(image_reader *r, ff_bytes *rest) {
    image read = {0};
    uint32_t ids[2] = {0};
    uint64_t observations = 0;
    bool ok = take(rest, &ids[0], sizeof *ids, r->error) &&
              take(rest, &read.numbers[QW], (CAMERA_ID - QW) * sizeof(double), r->error) &&
              take(rest, &ids[1], sizeof *ids, r->error);
    read.numbers[IMAGE_ID] = ids[0];
    read.numbers[CAMERA_ID] = ids[1];
    read.name = (const char *)rest->data;
    return ok && take(rest, NULL, strnlen(read.name, rest->size) + 1, r->error) &&
           take(rest, &observations, sizeof observations, r->error) &&
           take(rest, NULL, FF_MIN(observations, rest->size + 1) * OBSERVATION_SIZE, r->error) &&
           add_image(r, read);
}

static bool add_pose(const image *read, const ff_colmap_cameras *cameras, ff_poses *poses,
                     ff_error *error) {
    const double *at = read->numbers;
    const known_camera *known = ff_map_get(&cameras->by_id, &at[CAMERA_ID], sizeof *at);
    if (cameras->were_read && (!known || known->fault)) {
        return known ? ff_fail(error, known->fault->code, "%s", known->fault->detail)
                     : ff_fail(error, FF_ERR_UNKNOWN_REFERENCE, "there is no camera %g",
                               at[CAMERA_ID]);
    }
    ff_pose pose = {read->name, known ? &known->lens : NULL, FF_POSE_CAMERA_TO_WORLD};
    return ff_turn_by_quaternion(FF_VEC3(at[TX], at[TY], at[TZ]),
                                 (double[]){at[QX], at[QY], at[QZ], at[QW]}, &pose.matrix, error) &&
           ff_poses_add(poses, pose, error);
}

static int compare_images(const void *left, const void *right) {
    const image *a = left;
    const image *b = right;
    int order = strverscmp(a->name, b->name);
    return order ? order
                 : (a->numbers[IMAGE_ID] > b->numbers[IMAGE_ID]) -
                       (a->numbers[IMAGE_ID] < b->numbers[IMAGE_ID]);
}

bool ff_read_colmap_images(ff_bytes content, bool is_binary, const ff_colmap_cameras *cameras,
                           ff_poses *poses, ff_error *error) {
    image_reader r = {.error = error};
    uint64_t count = 0;
    bool ok =
        is_binary ? take(&content, &count, sizeof count, error) : read_image_lines(&r, content);
    for (; ok && count; count--) {
        ok = read_image_record(&r, &content);
    }
    if (ok && r.list.count) {
        qsort(r.list.items, r.list.count, sizeof(image), compare_images);
    }
    for (size_t i = 0; ok && i < r.list.count; i++) {
        ok = add_pose(&r.list.items[i], cameras, poses, error) ||
             ff_fail(error, error->code, "the image %.120s: %s", r.list.items[i].name,
                     error->detail);
    }
    free(r.list.items);
    ff_arena_free(&r.names);
    return ok;
}
