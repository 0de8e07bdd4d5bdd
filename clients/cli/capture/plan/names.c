// The names of a capture's files.
#include "clients/cli/capture/plan/plan.h"
#include "clients/cli/local/formats.h"
#include "clients/cli/local/template.h"
#include "protocol/base/map.h"

static const char *name_of_kind(size_t kind) {
    return kind == FF_FILE_METADATA ? "metadata" : ff_output_describe(kind).name;
}

// `output` is NULL for a file that is no output's.
static const char *fill_frame_name(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                                   size_t frame, const char *pattern, const char *output,
                                   const char *extension, ff_error *error) {
    const ff_template_field fields[] = {
        {"model", model->name},
        {"variant", model->label},
        {"index", NULL, model->index},
        {"frame", NULL, frame},
        {"name", ff_frame_name(&plan->script, &plan->poses, frame), frame},
        {"split", ff_split_name(ff_is_validation(plan, model, frame))},
        {output ? "output" : NULL, output},
        {"ext", extension},
        {0}};
    return pattern || ff_fail_memory(error) ? ff_template_fill(arena, pattern, fields, error)
                                            : NULL;
}

const char *ff_frame_file(const ff_plan *plan, ff_arena *arena, const ff_model *model, size_t frame,
                          size_t kind, ff_error *error) {
    const char *extension = kind == FF_FILE_METADATA
                                ? "json"
                                : ff_format_describe(plan->encodings[kind].format).extension;
    return fill_frame_name(plan, arena, model, frame, plan->names[kind], name_of_kind(kind),
                           extension, error);
}

const char *ff_frame_side_file(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                               size_t frame, const char *pattern, ff_error *error) {
    return fill_frame_name(plan, arena, model, frame, pattern, NULL, NULL, error);
}

const char *ff_model_file(ff_arena *arena, const ff_model *model, const char *pattern,
                          ff_error *error) {
    const ff_template_field fields[] = {
        {"model", model->name}, {"variant", model->label}, {"index", NULL, model->index}, {0}};
    return ff_template_fill(arena, pattern, fields, error);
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

static bool check_extension(const ff_plan *plan, size_t kind, const char *name, ff_error *error) {
    ff_format named = ff_format_of_path(name);
    const char *extension = kind == FF_FILE_METADATA
                                ? "json"
                                : ff_format_describe(plan->encodings[kind].format).extension;
    return named == FF_FORMAT_COUNT ||
           strcmp(ff_format_describe(named).extension, extension) == 0 ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "\"%s\" would name a .%s file of %s; use {ext}, or change \"outputs\"",
                   plan->names[kind], extension, name_of_kind(kind));
}

// With {frame} in a name, a couple of frames tell all; with {name}, the file's names may repeat.
static bool check_kind(const ff_plan *plan, size_t kind, ff_map *taken, ff_error *error) {
    const char *pattern = plan->names[kind];
    size_t count =
        ff_template_uses(pattern, "frame") || !(plan->script.poses.file || plan->script.views.count)
            ? FF_MIN(plan->frame_count, 2)
            : plan->frame_count;
    bool ok =
        check_pattern(plan, pattern, error) &&
        (!plan->script.validation || plan->script.dataset || ff_template_uses(pattern, "split") ||
         ff_fail(error, FF_ERR_INVALID_VALUE, "\"%s\" needs {split}, since there is \"validation\"",
                 pattern));
    for (size_t frame = 0; ok && frame < count; frame++) {
        ff_arena arena = {0};
        const char *name = ff_frame_file(plan, &arena, plan->models.items, frame, kind, error);
        if (name && ff_map_get(taken, FF_KEY(name))) {
            ok = ff_fail(error, FF_ERR_INVALID_VALUE,
                         "\"%s\" gives several files the name %s; use {frame} and {output}",
                         pattern, name);
        } else {
            ok = name && check_extension(plan, kind, name, error) &&
                 (ff_map_put(taken, FF_KEY(name), taken) || ff_fail_memory(error));
        }
        ff_arena_free(&arena);
    }
    return ok;
}

bool ff_plan_check_names(const ff_plan *plan, ff_error *error) {
    ff_map taken = {0};
    bool ok = true;
    for (size_t kind = 0; ok && kind < FF_FILE_KINDS; kind++) {
        ok = !plan->names[kind] || check_kind(plan, kind, &taken, error) ||
             ff_fail_within(error, "files");
    }
    ff_map_free(&taken);
    const ff_animation_file *animation = &plan->script.animation;
    if (ok && animation->enabled) {
        ff_arena arena = {0};
        ok = (check_pattern(plan, animation->file, error) &&
              ff_model_file(&arena, plan->models.items, animation->file, error)) ||
             ff_fail_within(error, "animation");
        ff_arena_free(&arena);
    }
    return ok;
}
