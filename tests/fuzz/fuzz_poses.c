// Any bytes as each kind of pose file. A pose's name must be safe as part of a file's name.
#include <stdlib.h>
#include <string.h>

#include "clients/cli/capture/poses/colmap.h"
#include "tests/fuzz/fuzz.h"

static void check_names(ff_poses *poses) {
    for (size_t at = 0; at < poses->list.count; at++) {
        const char *name = poses->list.items[at].name;
        if (name && (!*name || *name == '.' || strchr(name, '/'))) {
            abort();
        }
    }
    ff_poses_free(poses);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const ff_pose_format formats[] = {FF_POSES_TUM, FF_POSES_NERF};
    ff_bytes bytes = {data, size};
    ff_poses poses = {0};
    ff_error error;
    for (size_t i = 0; i < FF_COUNT(formats); i++) {
        ff_poses_read(&(ff_pose_source){"poses", formats[i], .keeps_lens = true}, bytes, &poses,
                      &error);
        check_names(&poses);
    }
    ff_looks_like_colmap(bytes);
    for (int is_binary = 0; is_binary <= 1; is_binary++) {
        ff_colmap_cameras cameras = {0};
        ff_read_colmap_cameras("cameras", bytes, is_binary, &cameras, &poses, &error);
        cameras.were_read = false;
        ff_read_colmap_images(bytes, is_binary, &cameras, &poses, &error);
        ff_map_free(&cameras.by_id);
        check_names(&poses);
    }
    return 0;
}
