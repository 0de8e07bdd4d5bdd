#include "protocol/document/moves.h"

#include "protocol/document/scene_parts.h"
#include "protocol/document/tables.h"

// A null would remove a member.
static bool read_move(const ff_scene *scene, const cJSON *member, ff_arena *arena,
                      ff_node_move *move) {
    FF_JSON_EACH(part, member) {
        if (cJSON_IsNull(part)) {
            return false;
        }
    }
    ff_error ignored;
    bool is_move = ff_trie_find(scene->entries, ff_key_of(FF_ENTRY_NODE, member->string)) &&
                   ff_read(&(ff_reader){arena, &ignored}, &ff_node_move_type, member, move);
    move->node = member->string;
    return is_move;
}

bool ff_patch_as_moves(const ff_scene *scene, const cJSON *patch, ff_arena *arena,
                       ff_node_moves *moves) {
    const cJSON *nodes = ff_json_member(patch, "nodes");
    if (!cJSON_IsObject(nodes) || patch->child->next) {
        return false;
    }
    ff_node_move *items = FF_NEW(arena, ff_node_move, (size_t)cJSON_GetArraySize(nodes));
    *moves = (ff_node_moves){items};
    FF_JSON_EACH(member, nodes) {
        if (!items || !read_move(scene, member, arena, &items[moves->count++])) {
            return false;
        }
    }
    return true;
}
