// farframe render.
#include <unistd.h>

#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/request.h"
#include "clients/cli/commands/turntable.h"
#include "clients/cli/local/draft.h"
#include "clients/cli/local/files.h"
#include "clients/cli/local/formats.h"
#include "clients/cli/local/template.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/frames.h"
#include "protocol/base/map.h"

// The frame's header is written like one more output.
enum { METADATA = FF_OUTPUT_COUNT, FILE_COUNT };

// The first rows are in the order of the outputs.
static const ff_flag output_flags[] = {
    {"output", FF_FLAG_PATH, "FILE", "Colour, or a video; - is standard output (NAME-render.png)",
     .letter = 'o'},
    {"hdr", FF_FLAG_PATH, "FILE", "Linear radiance"},
    {"depth", FF_FLAG_PATH, "FILE", "Metres along the optical axis; millimetres in a PNG"},
    {"distance", FF_FLAG_PATH, "FILE", "Metres along the ray"},
    {"window-depth", FF_FLAG_PATH, "FILE", "OpenGL's depth from 0 to 1; needs --far"},
    {"normal", FF_FLAG_PATH, "FILE", "Normals in the world"},
    {"position", FF_FLAG_PATH, "FILE", "Points in the world; a .ply is a coloured cloud"},
    {"albedo", FF_FLAG_PATH, "FILE", "Base colour"},
    {"id", FF_FLAG_PATH, "FILE", "Object ids"},
    {"class", FF_FLAG_PATH, "FILE", "Class labels"},
    {"material", FF_FLAG_PATH, "FILE", "A number for each material; --metadata names them"},
    {"primitive", FF_FLAG_PATH, "FILE", "Triangle indices"},
    {"flow", FF_FLAG_PATH, "FILE", "Optical flow to the next view"},
    {"ink", FF_FLAG_PATH, "FILE", "The outline alone"},
    {"metadata", FF_FLAG_PATH, "FILE", "The intrinsics, the pose and the objects, as JSON"},
    {"preview", FF_FLAG_SWITCH, NULL, "Write depth and ids in a .png as false colour"},
    {"format", FF_FLAG_CHOICE, "png|jpeg|webp|npy|exr|tiff|ply|raw|zstd|preview|mp4|webm",
     "For names with no known extension"},
    {0}};

typedef struct {
    const ff_arguments *arguments;
    ff_trees trees;
    ff_subject subject;
    const char *names[FILE_COUNT]; // templates from the flags, or NULL
    const char *stem;              // of the other files' names
    size_t view_count;
    bool has_distinct_names; // of views
    bool has_one_video;
    struct {
        const char *first;
        size_t count;
    } written[FILE_COUNT];
    ff_drafts drafts;
} job;

static ff_format format_of_file(const ff_arguments *arguments, const char *path) {
    ff_format format = ff_format_of_path(path);
    const char *given = ff_flag_text(arguments, "format");
    if (format == FF_FORMAT_COUNT && (given || !*ff_path_extension(path))) {
        return given ? ff_format_named(given) : FF_FORMAT_PNG;
    }
    return format;
}

static bool fail_format(ff_output output, const char *path, ff_error *error) {
    ff_buffer extensions = {0};
    for (ff_format format = 0; format < FF_FORMAT_COUNT; format++) {
        if (format == FF_FORMAT_PNG || (format != FF_FORMAT_PREVIEW && format != FF_FORMAT_H264 &&
                                        ff_format_holds(format, output))) {
            ff_buffer_printf(&extensions, " .%s", ff_format_describe(format).extension);
        }
    }
    ff_error_set(error, FF_ERR_BAD_REQUEST, "--%s cannot be written as '%s'; it takes%s",
                 output_flags[output].name, path, extensions.data ? (char *)extensions.data : "");
    ff_buffer_free(&extensions);
    return false;
}

// Leaves `formats` alone for outputs that no flag names.
static bool read_output_flags(job *j, ff_format formats[FF_OUTPUT_COUNT], ff_error *error) {
    for (size_t file = 0; file < FILE_COUNT; file++) {
        const char *path = j->names[file] = ff_flag_text(j->arguments, output_flags[file].name);
        for (size_t other = 0; path && other < file; other++) {
            if (j->names[other] && strcmp(j->names[other], path) == 0) {
                return ff_fail(error, FF_ERR_BAD_REQUEST, "--%s and --%s both name '%s'",
                               output_flags[other].name, output_flags[file].name, path);
            }
        }
        if (!path || file == METADATA) {
            continue;
        }
        if (strcmp(path, "-") == 0 && isatty(STDOUT_FILENO)) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "standard output is a terminal; redirect it");
        }
        ff_format format = format_of_file(j->arguments, path);
        bool wants_preview =
            ff_flag_is_on(j->arguments, "preview") && !(FF_BIT(file) & FF_BYTE_OUTPUTS);
        if (format == FF_FORMAT_PNG && (wants_preview || !ff_format_holds(format, file))) {
            format = FF_FORMAT_PREVIEW;
        }
        if (format == FF_FORMAT_COUNT || format == FF_FORMAT_H264 ||
            !ff_format_holds(format, file)) {
            return fail_format(file, path, error);
        }
        formats[file] = format;
    }
    return true;
}

static const char *default_stem(job *j) {
    const ff_subject *subject = &j->subject;
    const char *source = subject->model ? subject->model : subject->path;
    const char *stem = source ? ff_path_stem(&j->trees.arena, source) : subject->scene;
    // Never a name that one of the model's own textures is likely to have.
    return stem && !strchr(".-", *stem) && !strpbrk(stem, "{}/")
               ? ff_arena_printf(&j->trees.arena, "%s-render", stem)
               : "render";
}

// Gives the outputs that flags name the formats of their files. Their other options, such as a
// quality, stay. With `all` they are all there, and no others.
static const cJSON *set_formats(job *j, const cJSON *own, const ff_format *formats, bool all) {
    const cJSON *chosen = all ? NULL : own;
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        const char *name = ff_output_describe(output).name;
        if (j->names[output] && (all || ff_json_member(own, name))) {
            const cJSON *format = ff_tree_text(&j->trees, ff_format_describe(formats[output]).name);
            chosen = ff_tree_replace(
                &j->trees, chosen ? chosen : ff_tree_container(&j->trees, false), name,
                ff_tree_set(&j->trees, ff_json_member(own, name), "/format", format));
        }
    }
    return chosen;
}

static const cJSON *choose_outputs(job *j, const cJSON *request, const ff_format *formats) {
    ff_trees *trees = &j->trees;
    const cJSON *own = ff_json_member(request, "outputs");
    const cJSON *chosen = set_formats(j, own, formats, true);
    const char *format = ff_flag_text(j->arguments, "format");
    if (!chosen && !own && format) {
        chosen = ff_tree_wrap(trees, "/color", ff_tree_text(trees, format));
    }
    request = chosen ? ff_tree_replace(trees, request, "outputs", chosen) : request;
    const cJSON *views = ff_json_member(request, "views");
    if (!cJSON_IsArray(views)) {
        return request;
    }
    cJSON *changed = ff_tree_container(trees, true);
    FF_JSON_EACH(view, views) {
        own = ff_json_member(view, "outputs");
        ff_tree_add(trees, changed, NULL,
                    cJSON_IsObject(own) ? ff_tree_replace(trees, view, "outputs",
                                                          set_formats(j, own, formats, false))
                                        : view);
    }
    return ff_tree_replace(trees, request, "views", changed);
}

static bool has_distinct_names(const cJSON *views) {
    ff_map seen = {0};
    bool distinct = true;
    FF_JSON_EACH(view, views) {
        const char *name = ff_tree_get_text(view, "/name", "");
        distinct = distinct && *name && !ff_map_get(&seen, FF_KEY(name)) &&
                   ff_map_put(&seen, FF_KEY(name), &seen);
    }
    ff_map_free(&seen);
    return distinct;
}

static bool has_one_video(const cJSON *request) {
    const char *first = NULL;
    FF_JSON_EACH(view, ff_json_member(request, "views")) {
        const char *name = ff_tree_get_text(view, "/name", "");
        if (ff_asks_for_video(request, view)) {
            first = first ? first : name;
            if (strcmp(first, name) != 0) {
                return false;
            }
        }
    }
    return true;
}

static ff_format format_of_plane(const cJSON *header, size_t file) {
    FF_JSON_EACH(plane, ff_json_member(header, "planes")) {
        if (file != METADATA && ff_output_named(ff_tree_get_text(plane, "/name", "")) == file) {
            return ff_format_named(ff_tree_get_text(plane, "/format", ""));
        }
    }
    return FF_FORMAT_COUNT;
}

// For a plane that no flag names.
static const char *default_name(job *j, const cJSON *header, ff_output output) {
    const char *name = ff_output_describe(output).name;
    ff_format format = format_of_plane(header, output);
    bool is_color = output == FF_OUTPUT_COLOR;
    return ff_arena_printf(&j->trees.arena, "%s%s%s%s.%s", j->stem,
                           ff_json_member(header, "name") ? "-{name}" : "", is_color ? "" : ".",
                           is_color ? "" : name,
                           format < FF_FORMAT_COUNT ? ff_format_describe(format).extension : "raw");
}

static const char *name_file(job *j, const char *name, const ff_received_frame *frame, size_t file,
                             ff_error *error) {
    ff_arena *arena = &j->trees.arena;
    bool numbered = ff_template_uses(name, "view");
    bool named = ff_template_uses(name, "name");
    bool is_distinct = ff_format_is_video(format_of_plane(frame->header, file))
                           ? named || j->has_one_video
                           : named && j->has_distinct_names;
    if (j->view_count > 1 && strcmp(name, "-") != 0 && !numbered && !is_distinct) {
        const char *extension = ff_path_extension(name);
        int stem = (int)(extension - name) - (*extension != '\0');
        name = ff_arena_printf(arena, "%.*s-%06zu%s", stem, name, frame->view, name + stem);
    }
    if (!name || !(numbered || named)) {
        return name || ff_fail_memory(error) ? name : NULL;
    }
    const char *own = ff_tree_get_text(frame->header, "/name", "view");
    if (*own == '.' || strchr(own, '/')) {
        ff_error_set(error, FF_ERR_INTERNAL, "the server sent a view's name that is no file's");
        return NULL;
    }
    return ff_template_fill(
        arena, name, (ff_template_field[]){{"view", NULL, frame->view}, {"name", own}, {0}}, error);
}

static bool keep_file(job *j, const ff_received_frame *frame, size_t file, ff_bytes content,
                      ff_error *error) {
    const char *name = j->names[file] ? j->names[file] : default_name(j, frame->header, file);
    const char *path =
        name || ff_fail_memory(error) ? name_file(j, name, frame, file, error) : NULL;
    if (j->written[file].count++ == 0) {
        j->written[file].first = path;
    }
    return path && ff_drafts_add(&j->drafts, path, NULL, content, error);
}

static bool keep_frame(void *context, const ff_received_frame *frame, ff_error *error) {
    job *j = context;
    ff_show_frame_warnings(frame, NULL);
    bool ok = true;
    for (size_t file = 0; ok && file < FF_OUTPUT_COUNT; file++) {
        ok = !frame->planes[file].data || keep_file(j, frame, file, frame->planes[file], error);
    }
    if (ok && j->names[METADATA]) {
        ff_buffer header = {0};
        ff_tree_print(frame->header, &header);
        ok = (!header.failed || ff_fail_memory(error)) &&
             keep_file(j, frame, METADATA, ff_buffer_bytes(&header), error);
        ff_buffer_free(&header);
    }
    return ok;
}

static void list_files(const job *j) {
    for (size_t file = 0; file < FILE_COUNT; file++) {
        const char *first = j->written[file].first;
        if (j->written[file].count > 1) {
            ff_note("wrote %s and %zu more", first, j->written[file].count - 1);
        } else if (first && strcmp(first, "-") != 0) {
            ff_note("wrote %s", first);
        }
    }
}

static bool render(job *j, ff_remote *remote, const ff_format *formats, ff_error *error) {
    const cJSON *request = ff_subject_request(remote, j->arguments, &j->trees, &j->subject, error);
    request = request ? ff_apply_video_flags(j->arguments, &j->trees,
                                             choose_outputs(j, request, formats), error)
                      : NULL;
    if (!request) {
        return false;
    }
    j->has_one_video = has_one_video(request);
    j->view_count = (size_t)cJSON_GetArraySize(ff_json_member(request, "views"));
    j->has_distinct_names = has_distinct_names(ff_json_member(request, "views"));
    j->stem = ff_tree_check_text(&j->trees, (char *)default_stem(j));
    if (!ff_trees_check(&j->trees, error) ||
        !ff_render_frames(remote, request, keep_frame, j, error) ||
        !ff_drafts_commit(&j->drafts, error)) {
        return false;
    }
    list_files(j);
    return true;
}

static bool run(const ff_arguments *arguments, ff_error *error) {
    job j = {arguments};
    ff_format formats[FF_OUTPUT_COUNT] = {0};
    ff_remote *remote = NULL;
    if (read_output_flags(&j, formats, error) &&
        ff_subject_read(arguments, &j.trees, &j.subject, error)) {
        bool has_many = cJSON_GetArraySize(ff_json_member(j.subject.document, "views")) > 1 ||
                        ff_format_is_video(formats[FF_OUTPUT_COLOR]);
        remote = ff_remote_open(arguments, has_many ? 0 : 1, error);
    }
    bool ok = remote && render(&j, remote, formats, error);
    ff_remote_close(&remote);
    ff_drafts_free(&j.drafts);
    ff_trees_free(&j.trees);
    return ok;
}

const ff_command ff_render_command = {
    "render",
    "Render a model, a scene or a request to files",
    "MODEL\nFILE.json\n--scene NAME",
    "Renders a model (glTF, OBJ, PLY, STL, FBX, Collada, 3MF, URDF, Gaussian splats, a zip, a "
    "folder or an asset's id), "
    "or a "
    "JSON file that holds a scene or a render request; - reads the JSON from standard input. A "
    "model's textures and buffers go with it. In a JSON file, assets may be paths from that file.\n"
    "A file's extension chooses its format: png, jpg, webp, npy, exr, tiff, ply, raw or zst. With "
    "several views, {view} in a name is the view's number and {name} its name. Where those do not "
    "tell the views apart, the number is added.\n"
    "With mp4 or webm, the views become one video; if there are none, it is a turntable.",
    .most_operands = 1,
    .groups = {{"Files to write", output_flags},
               {"Subject", ff_subject_flags},
               {"Camera", ff_camera_flags},
               {"Look", ff_look_flags},
               {"Video", ff_video_flags},
               FF_REMOTE_GROUPS},
    .examples = {"render chair.glb -o chair.png --depth chair.npy --size 640x480",
                 "render chair.glb --environment sky.hdr --ground-shadow --quality best",
                 "render chair.glb -o spin.mp4 --size 1280x720 --fit turntable",
                 "render hall.gltf --eye 0,1.6,4 --target 0,1.6,0 --depth hall.png --preview",
                 "render request.json -o 'shots/{view:03}.webp' --server https://render.example"},
    .run = run};
