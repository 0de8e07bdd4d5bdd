// farframe capture.
#include "clients/cli/capture/capture.h"

#include <stdlib.h>

#include "clients/cli/commands/commands.h"

enum { MOST_SHARDS = 1000000 };

static const ff_flag flags[] = {
    {"output", FF_FLAG_PATH, "FOLDER", "Where the files go (the script's, or SCRIPT-frames)",
     .letter = 'o'},
    {"resume", FF_FLAG_SWITCH, NULL, "Keep the frames that this script has finished before"},
    {"overwrite", FF_FLAG_SWITCH, NULL, "Remove the files of a different capture from the folder"},
    {"shard", FF_FLAG_TEXT, "I/N", "Render only part I of N, counted from 0"},
    {"model", FF_FLAG_PATH, "PATH", "A model or a folder of models, in place of the script's"},
    FF_ROOT_FLAG,
    {"seed", FF_FLAG_INTEGER, "N", "In place of the script's", .most = UINT32_MAX},
    {"dry-run", FF_FLAG_SWITCH, NULL, "Print each frame's view as a line of JSON; write nothing"},
    {0}};

static bool read_shard(const char *text, ff_capture_desc *desc, ff_error *error) {
    char *slash;
    char *end = NULL;
    desc->shard = strtoul(text, &slash, 10);
    desc->shard_count = slash > text && *slash == '/' ? strtoul(slash + 1, &end, 10) : 0;
    return (end && !*end && desc->shard < desc->shard_count && desc->shard_count <= MOST_SHARDS) ||
           ff_fail(error, FF_ERR_BAD_REQUEST,
                   "--shard takes I/N with I from 0 to N-1, such as 0/4, not '%s'", text);
}

static bool run(const ff_arguments *arguments, ff_error *error) {
    ff_capture_desc desc = {.script = ff_operand(arguments, 0),
                            .resume = ff_flag_is_on(arguments, "resume"),
                            .overwrite = ff_flag_is_on(arguments, "overwrite"),
                            .dry_run = ff_flag_is_on(arguments, "dry-run"),
                            .folder = ff_flag_text(arguments, "output"),
                            .models = ff_flag_text(arguments, "model"),
                            .seed = ff_flag_value(arguments, "seed")};
    const char *shard = ff_flag_text(arguments, "shard");
    if (!read_shard(shard ? shard : "0/1", &desc, error)) {
        return false;
    }
    ff_remote *remote = ff_remote_open(arguments, desc.dry_run ? 1 : 0, error);
    ff_plan plan = {0};
    bool ok = remote && ff_capture_plan(remote, &desc, &plan, error) &&
              ff_capture_run(remote, &desc, &plan, error);
    ff_plan_free(&plan);
    ff_remote_close(&remote);
    return ok;
}

const ff_command ff_capture_command = {
    "capture",
    "Render turntables, camera paths and datasets from a script",
    "SCRIPT.json",
    "Renders the views that a script describes: a turntable, a keyframed path, a pose file (CSV, "
    "TUM, COLMAP or NeRF) or seeded random poses, lights and materials, of a scene, a model, a "
    "folder of models or piles of them. It writes plain files, a video, an animated WebP, or a "
    "BOP, COCO, "
    "YOLO or NeRF dataset. The smallest "
    "script is {\"model\": \"chair.glb\", \"turntable\": {\"frames\": 36}}; 'farframe schema "
    "capture' "
    "lists every field.\n"
    "No file is ever half written. A model that cannot be read is reported and left out.",
    .least_operands = 1,
    .most_operands = 1,
    .groups = {{"Capture", flags}, FF_REMOTE_GROUPS},
    .examples = {"capture turntable.json -o frames",
                 "capture dataset.json --resume --shard 0/4 --server https://render.example",
                 "capture thumbnails.json --model downloads/"},
    .run = run};
