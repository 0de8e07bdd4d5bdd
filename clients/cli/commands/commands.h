// The commands. Each is a table of its flags and its help, and a function.
#pragma once

#include "protocol/options/options.h"

extern const ff_command ff_render_command, ff_batch_command, ff_capture_command, ff_query_command,
    ff_view_command, ff_upload_command, ff_asset_command, ff_scene_command, ff_store_command,
    ff_env_command, ff_sign_command, ff_doctor_command, ff_bench_command, ff_schema_command,
    ff_manual_command;

// The last groups of every command that talks to a daemon.
#define FF_REMOTE_GROUPS                                                                           \
    {"Server", ff_server_flags}, {                                                                 \
        "Private daemon", ff_device_flags                                                          \
    }

#define FF_ENTRY_FLAG                                                                              \
    { "entry", FF_FLAG_TEXT, "NAME", "The model to take from a zip of several" }

// Of every command that uploads.
#define FF_ROOT_FLAG                                                                               \
    {                                                                                              \
        "root", FF_FLAG_PATH, "DIR",                                                               \
            "Models may send files under DIR too, not only their own folders'"                     \
    }
