// Any bytes as each kind of pose file. A pose's name must be safe as part of a file's name.
#include <stdlib.h>
#include <string.h>

#include "clients/cli/capture/poses/poses.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const ff_pose_format formats[] = {FF_POSES_TUM, FF_POSES_NERF};
    for (size_t i = 0; i < FF_COUNT(formats); i++) {
        ff_pose_source source = {"poses", formats[i], .keeps_lens = true};
        ff_poses poses = {0};
        ff_error error;
        bool was_read = ff_poses_read(&source, (ff_bytes){data, size}, &poses, &error);
        for (size_t at = 0; was_read && at < poses.list.count; at++) {
            const char *name = poses.list.items[at].name;
            if (name && (!*name || *name == '.' || strchr(name, '/'))) {
                abort();
            }
        }
        ff_poses_free(&poses);
    }
    return 0;
}
