#include "protocol/environment/studio.h"

#include "protocol/base/embedded.h"

extern const ff_embedded ff_studio_files[];

ff_bytes ff_studio_pack(void) {
    return ff_studio_files[0].bytes;
}
