#include "clients/cli/capture/variants.h"

#include "clients/cli/capture/subject.h"

typedef struct {
    ff_remote *remote;
    ff_plan *plan;
} finder;

// Only glTF has variants, and only with this extension. An archive or an id may hold anything.
static bool may_have_variants(const char *path) {
    static const char extension[] = "KHR_materials_variants";
    if (!ff_path_has_extension(path, "glb gltf vrm")) {
        return !ff_path_is_file(path) || ff_path_has_extension(path, "zip") ||
               !ff_path_has_extension(path, FF_MODEL_EXTENSIONS);
    }
    ff_file file = {0};
    bool may = ff_file_open(path, &file, &(ff_error){0}) && file.bytes.size &&
               memmem(file.bytes.data, file.bytes.size, extension, strlen(extension));
    ff_file_close(&file);
    return may;
}

// A model that cannot be read has none here, and is reported when its turn comes.
static bool find_names(void *context, const ff_model *model, ff_names *names, ff_error *error) {
    const finder *self = context;
    ff_trees *trees = &self->plan->trees;
    if (!may_have_variants(model->path)) {
        return true;
    }
    ff_subject subject = {self->remote, self->plan, model};
    bool ok = (ff_subject_open(&subject, false, error) && ff_subject_upload(&subject, error)) ||
              ff_is_models_fault(error->code);
    const cJSON *listed = ff_json_member(subject.description, "variants");
    const char **items = FF_NEW(&trees->arena, const char *, cJSON_GetArraySize(listed));
    trees->failed |= !items;
    *names = (ff_names){items};
    FF_JSON_EACH(name, items ? listed : NULL) {
        items[names->count++] = ff_tree_printf(trees, "%s", ff_tree_get_text(name, "", ""));
    }
    ff_subject_close(&subject);
    return ok && ff_trees_check(trees, error);
}

bool ff_find_variants(ff_remote *remote, ff_plan *plan, ff_error *error) {
    return ff_plan_add_variants(plan, find_names, &(finder){remote, plan}, error);
}
