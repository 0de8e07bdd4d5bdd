// A scene's file. A line that begins with "{" is first made a sound record, so that what lies
// behind the checksums is reached too.
#include <inttypes.h>
#include <xxhash.h>

#include "server/store/scene_log.h"
#include "tests/fuzz/documents.h"

static void seal_lines(ff_bytes rest, ff_buffer *file) {
    while (rest.size) {
        const uint8_t *end = memchr(rest.data, '\n', rest.size);
        size_t length = end ? (size_t)(end - rest.data) : rest.size;
        if (*rest.data == '{') {
            ff_buffer summed = {0};
            ff_buffer_printf(&summed, "%0*zx ", FF_REVISION_LENGTH, file->size);
            size_t revision_size = summed.size;
            ff_buffer_append(&summed, rest.data, length);
            ff_buffer_printf(file, "%016" PRIx64 " ", (uint64_t)XXH64(summed.data, summed.size, 0));
            ff_buffer_append(file, summed.data, revision_size);
            ff_buffer_free(&summed);
        }
        length += end != NULL;
        ff_buffer_append(file, rest.data, length);
        rest = (ff_bytes){rest.data + length, rest.size - length};
    }
}

// A daemon that had read the file's first half catches up to the same state.
static void require_catching_up(ff_bytes file, const ff_scene_state *whole) {
    ff_scene_state state = {0};
    ff_error error;
    size_t half = FF_MAX(file.size / 2, whole->snapshot_size);
    REQUIRE(ff_scene_log_replay(&state, (ff_bytes){file.data, half}, &error));
    ff_bytes rest = {file.data + state.size, file.size - state.size};
    REQUIRE(ff_scene_log_replay(&state, rest, &error));
    REQUIRE(state.size == whole->size && strcmp(state.revision.text, whole->revision.text) == 0);
    REQUIRE(same_text(state.scene, whole->scene));
    ff_scene_release(&state.scene);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_buffer file = {0};
    seal_lines((ff_bytes){data, size}, &file);
    ff_scene_state state = {0};
    ff_error error;
    if (ff_scene_log_replay(&state, ff_buffer_bytes(&file), &error)) {
        REQUIRE(state.scene && file.data && state.size <= file.size);
        REQUIRE(file.data[state.size - 1] == '\n');
        require_catching_up(ff_buffer_bytes(&file), &state);
        require_round_trip(state.scene, NULL);
    } else {
        REQUIRE(error.code == FF_ERR_INTERNAL);
    }
    ff_scene_release(&state.scene);
    ff_buffer_free(&file);
    return 0;
}
