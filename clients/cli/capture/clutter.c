#include "clients/cli/capture/clutter.h"

#include "clients/cli/capture/subject.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/assets.h"

// How many times the area's longer side a pile may be high, were its boxes stacked with no gaps.
static const double steepest_pile = 2;
static const double rounding = 1 + 1e-6;

static ff_vec3 measure(const cJSON *node, const ff_box *bounds) {
    ff_vec3 scale;
    if (!ff_tree_read_numbers(ff_json_member(node, "scale"), scale.at, 3)) {
        scale = ff_scale(FF_VEC3(1, 1, 1), ff_tree_get_number(node, "/scale", 1));
    }
    ff_vec3 size = ff_subtract(bounds->max, bounds->min);
    for (int axis = 0; axis < 3; axis++) {
        size.at[axis] *= fabs(scale.at[axis]) * ff_tree_get_number(node, "/unit", 1);
    }
    return size;
}

static bool describe_model(ff_plan *plan, ff_clutter_model *model, const cJSON *description,
                           ff_error *error) {
    static const char *const placement[] = {"position", "rotation", "angles"};
    ff_trees *trees = &plan->trees;
    ff_box bounds;
    if (!ff_tree_get_number(description, "/triangles", 0) ||
        !ff_asset_bounds(description, &bounds) ||
        ff_length(ff_subtract(bounds.max, bounds.min)) == 0) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "it has no triangles, so it cannot be dropped");
    }
    cJSON *kept = ff_tree_container(trees, false);
    ff_tree_add(trees, kept, "id", ff_tree_copy(trees, ff_json_member(description, "id")));
    ff_tree_add(trees, kept, "bounds", ff_tree_copy(trees, ff_json_member(description, "bounds")));
    const cJSON *fields = ff_model_node_fields(trees, plan, &model->model);
    for (size_t i = 0; i < FF_COUNT(placement); i++) {
        fields = ff_tree_replace(trees, fields, placement[i], NULL);
    }
    model->node =
        ff_make_model_node(trees, plan, &model->model, kept, fields, &model->source, error);
    model->size = measure(model->node, &bounds);
    return model->node != NULL;
}

static bool prepare_model(ff_remote *remote, ff_plan *plan, ff_clutter_model *model,
                          ff_error *error) {
    ff_subject subject = {remote, plan, &model->model};
    bool ok = ff_subject_open(&subject, false, error) && ff_subject_upload(&subject, error) &&
              (describe_model(plan, model, subject.description, error) ||
               ff_fail_about(error, model->model.path));
    model->warnings = subject.warnings;
    subject.warnings = (ff_warnings){0};
    ff_subject_close(&subject);
    return ok && ff_check_interrupt(error);
}

// Each model must be able to lie in it.
static bool check_area(const ff_plan *plan, ff_error *error) {
    const ff_clutter *clutter = plan->script.clutter;
    double width = clutter->area[1][0] - clutter->area[0][0];
    double depth = clutter->area[1][1] - clutter->area[0][1];
    double volume = 0;
    for (size_t i = 0; i < plan->clutter.count; i++) {
        ff_vec3 size = plan->clutter.items[i].size;
        double longest = fmax(size.x, fmax(size.y, size.z));
        double middle = size.x + size.y + size.z - longest - fmin(size.x, fmin(size.y, size.z));
        if (longest > fmax(width, depth) * rounding || middle > fmin(width, depth) * rounding) {
            return ff_fail(error, FF_ERR_INVALID_VALUE,
                           "the area of %g by %g m is too small for %s, which measures %g by %g m; "
                           "enlarge it, or scale the models with \"fit\" or the node's \"unit\"",
                           width, depth, plan->clutter.items[i].model.path, longest, middle);
        }
        volume += size.x * size.y * size.z / (double)plan->clutter.count;
    }
    double height = floor(clutter->count.high) * volume / (width * depth);
    return height <= steepest_pile * fmax(width, depth) * rounding ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "the area of %g by %g m is too small for %g objects, which would stand %.3g m "
                   "high; enlarge it, or lower \"count\"",
                   width, depth, floor(clutter->count.high), height);
}

static bool check_node_names(ff_plan *plan, ff_error *error) {
    FF_JSON_EACH(node, ff_json_member(plan->scene, "nodes")) {
        const char *name = node->string;
        size_t prefix = strlen(FF_CLUTTER_NAME "-");
        if (strncmp(name, FF_CLUTTER_NAME "-", prefix) == 0 && name[prefix] &&
            !name[prefix + strspn(name + prefix, "0123456789")]) {
            return ff_fail(error, FF_ERR_INVALID_VALUE,
                           "the scene's node \"%s\" has a name that dropped objects take", name);
        }
    }
    return true;
}

bool ff_prepare_clutter(ff_remote *remote, ff_plan *plan, ff_error *error) {
    bool ok = check_node_names(plan, error);
    for (size_t i = 0; ok && i < plan->clutter.count; i++) {
        ok = prepare_model(remote, plan, &plan->clutter.items[i], error);
    }
    return ok && (check_area(plan, error) || ff_fail_within(error, "area") ||
                  ff_fail_within(error, "clutter"));
}

const cJSON *ff_describe_clutter(ff_trees *trees, const ff_plan *plan) {
    cJSON *models = ff_tree_container(trees, false);
    for (size_t i = 0; i < plan->clutter.count; i++) {
        ff_tree_add(trees, models, plan->clutter.items[i].model.name, plan->clutter.items[i].node);
    }
    return models;
}
