// The names of a capture's files.
#include "clients/cli/capture/plan/plan.h"
#include "clients/cli/local/formats.h"
#include "clients/cli/local/template.h"
#include "protocol/base/map.h"

static const char *name_of_kind(size_t kind) {
    return kind == FF_FILE_METADATA ? "metadata" : ff_output_describe(kind).name;
}

static const char *extension_of(const ff_camera_files *files, size_t kind) {
    return kind == FF_FILE_METADATA ? "json"
                                    : ff_format_describe(files->encodings[kind].format).extension;
}

// Only a rig has {camera}, so without one this ends a list of fields.
static ff_template_field camera_field(const ff_plan *plan, size_t frame) {
    const ff_rig_camera *own = ff_rig_camera_of(&plan->script, frame);
    return own ? (ff_template_field){"camera", own->name} : (ff_template_field){0};
}

// `output` is NULL for a file that is no output's.
static const char *fill_frame_name(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                                   size_t frame, const char *pattern, const char *output,
                                   const char *extension, ff_error *error) {
    size_t step = ff_step_of(&plan->script, frame);
    const ff_template_field fields[] = {
        {"model", model->name},
        {"variant", model->label},
        {"index", NULL, model->index},
        {"frame", NULL, step},
        {"name", ff_step_name(&plan->script, &plan->poses, step), step},
        {"split", ff_split_name(ff_is_validation(plan, model, frame))},
        {"output", output},
        {"ext", extension},
        camera_field(plan, frame),
        {0}};
    return pattern || ff_fail_memory(error) ? ff_template_fill(arena, pattern, fields, error)
                                            : NULL;
}

const char *ff_frame_file(const ff_plan *plan, ff_arena *arena, const ff_model *model, size_t frame,
                          size_t kind, ff_error *error) {
    const ff_camera_files *files = ff_files_of(plan, frame);
    return fill_frame_name(plan, arena, model, frame, files->names[kind], name_of_kind(kind),
                           extension_of(files, kind), error);
}

char *ff_layout_pattern(const ff_plan *plan, ff_arena *arena, const char *layout) {
    char *pattern = layout ? ff_arena_text(arena, layout) : NULL;
    if (!pattern) {
        return NULL;
    }
    char *end = pattern;
    bool keeps = true;
    for (; *layout; layout++) {
        if (*layout == '[' || *layout == ']') {
            keeps = *layout == ']' || plan->script.rig.count;
        } else if (keeps) {
            *end++ = *layout;
        }
    }
    *end = '\0';
    return pattern;
}

const char *ff_frame_side_file(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                               size_t frame, const char *layout, ff_error *error) {
    return fill_frame_name(plan, arena, model, frame, ff_layout_pattern(plan, arena, layout), NULL,
                           NULL, error);
}

const char *ff_animation_name(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                              size_t camera, ff_error *error) {
    const ff_template_field fields[] = {{"model", model->name},
                                        {"variant", model->label},
                                        {"index", NULL, model->index},
                                        camera_field(plan, camera),
                                        {0}};
    return ff_template_fill(arena, plan->script.animation.file, fields, error);
}

bool ff_stays_inside(const char *name) {
    return *name != '/' && strncmp(name, "../", strlen("../")) != 0 && !strstr(name, "/../") &&
           *ff_path_name(name);
}

static bool check_pattern(const ff_plan *plan, const char *pattern, ff_error *error) {
    if (!ff_stays_inside(pattern)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "\"%s\" must name a file inside the output folder", pattern);
    }
    size_t models = plan->models.items[plan->models.count - 1].number + 1;
    if (ff_template_uses(pattern, "index")) {
        return true;
    }
    return (models == 1 || ff_template_uses(pattern, "model") ||
            ff_fail(error, FF_ERR_INVALID_VALUE,
                    "\"%s\" needs {model} or {index}, since there are several models", pattern)) &&
           (models == plan->models.count || ff_template_uses(pattern, "variant") ||
            ff_fail(error, FF_ERR_INVALID_VALUE,
                    "\"%s\" needs {variant} or {index}, since there are several variants",
                    pattern));
}

static bool check_extension(const ff_camera_files *files, size_t kind, const char *name,
                            ff_error *error) {
    ff_format named = ff_format_of_path(name);
    const char *extension = extension_of(files, kind);
    return named == FF_FORMAT_COUNT ||
           strcmp(ff_format_describe(named).extension, extension) == 0 ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "\"%s\" would name a .%s file of %s; use {ext}, or change \"outputs\"",
                   files->names[kind], extension, name_of_kind(kind));
}

// With {frame} in a name, a couple of steps tell all; with {name}, the file's names may repeat.
static bool check_kind(const ff_plan *plan, size_t camera, size_t kind, ff_map *taken,
                       ff_error *error) {
    const ff_script *script = &plan->script;
    const ff_camera_files *files = &plan->files[camera];
    const char *pattern = files->names[kind];
    size_t count =
        ff_template_uses(pattern, "frame") || !(script->poses.file || script->views.count)
            ? FF_MIN(plan->step_count, 2)
            : plan->step_count;
    bool ok = check_pattern(plan, pattern, error) &&
              (!script->validation || script->dataset || ff_template_uses(pattern, "split") ||
               ff_fail(error, FF_ERR_INVALID_VALUE,
                       "\"%s\" needs {split}, since there is \"validation\"", pattern));
    for (size_t step = 0; ok && step < count; step++) {
        ff_arena arena = {0};
        const char *name = ff_frame_file(plan, &arena, plan->models.items,
                                         ff_frame_at(script, step, camera), kind, error);
        if (name && ff_map_get(taken, FF_KEY(name))) {
            ok = ff_fail(error, FF_ERR_INVALID_VALUE,
                         "\"%s\" gives several files the name %s; use %s{frame} and {output}",
                         pattern, name, script->rig.count ? "{camera}, " : "");
        } else {
            ok = name && check_extension(files, kind, name, error) &&
                 (ff_map_put(taken, FF_KEY(name), taken) || ff_fail_memory(error));
        }
        ff_arena_free(&arena);
    }
    return ok;
}

static bool check_animation(const ff_plan *plan, ff_error *error) {
    const char *pattern = plan->script.animation.file;
    size_t animated = 0;
    for (size_t camera = 0; camera < ff_camera_count(&plan->script); camera++) {
        animated += plan->files[camera].is_animated;
    }
    ff_arena arena = {0};
    bool ok = check_pattern(plan, pattern, error) &&
              ff_animation_name(plan, &arena, plan->models.items, 0, error) &&
              (animated == 1 || ff_template_uses(pattern, "camera") ||
               ff_fail(error, FF_ERR_INVALID_VALUE,
                       "\"%s\" needs {camera}, since there are several cameras", pattern));
    ff_arena_free(&arena);
    return ok;
}

bool ff_plan_check_names(const ff_plan *plan, ff_error *error) {
    ff_map taken = {0};
    bool ok = true;
    for (size_t camera = 0; camera < ff_camera_count(&plan->script); camera++) {
        for (size_t kind = 0; ok && kind < FF_FILE_KINDS; kind++) {
            ok = !plan->files[camera].names[kind] ||
                 check_kind(plan, camera, kind, &taken, error) || ff_fail_within(error, "files");
        }
    }
    ff_map_free(&taken);
    return ok && (!plan->script.animation.enabled || check_animation(plan, error) ||
                  ff_fail_within(error, "animation"));
}
