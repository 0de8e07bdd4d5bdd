#include "clients/cli/capture/trajectory_file.h"

static bool choose_node(ff_plan *plan, ff_error *error) {
    ff_trajectory *trajectory = &plan->script.trajectory;
    if (ff_script_has_models(&plan->script) &&
        (!trajectory->node || strcmp(trajectory->node, FF_MODEL_NODE) == 0)) {
        trajectory->node = FF_MODEL_NODE;
        return true;
    }
    if (!trajectory->node) {
        return ff_fail(error, FF_ERR_MISSING_FIELD,
                       "with no model, \"trajectory\" needs the \"node\" of the robot");
    }
    const cJSON *node = ff_json_member(ff_json_member(plan->scene, "nodes"), trajectory->node);
    return ff_json_member(node, "asset") ||
           ff_fail(error, FF_ERR_UNKNOWN_REFERENCE,
                   "\"trajectory\" names the node \"%.120s\", but the scene has no such node with "
                   "an \"asset\"",
                   trajectory->node);
}

bool ff_load_trajectory(ff_plan *plan, const char *base, const cJSON *json, ff_asset_id digest,
                        ff_error *error) {
    ff_trajectory *trajectory = &plan->script.trajectory;
    ff_arena *arena = &plan->trees.arena;
    const char *path = ff_path_resolve(arena, base, trajectory->file);
    ff_file file;
    if (!choose_node(plan, error) || !(path || ff_fail_memory(error)) ||
        !ff_file_open(path, &file, error)) {
        return false;
    }
    ff_sha256_hex(file.bytes, digest);
    bool ok =
        ff_joint_table_read(&trajectory->desc, file.bytes, arena, &trajectory->table, error) ||
        ff_fail_about(error, path);
    ff_file_close(&file);
    trajectory->fps = trajectory->table.times && ff_json_member(json, "fps") ? plan->script.fps : 0;
    return ok;
}
