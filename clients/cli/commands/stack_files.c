#include "clients/cli/commands/stack_files.h"

#include "clients/cli/local/files.h"
#include "clients/cli/local/npy.h"
#include "clients/cli/remote/frames.h"

static bool fail_plane(ff_error *error) {
    return ff_fail(error, FF_ERR_INTERNAL, "the server sent a plane that makes no sense");
}

static bool is_plain(const char *name) {
    return *name && *name != '.' && !strchr(name, '/');
}

// A view's name stands for its number if no other has it, and if it cannot be taken for a number.
static const char *name_view(const ff_stack_files *files, size_t index) {
    const char *name = ff_tree_get_text(cJSON_GetArrayItem(files->views, (int)index), "/name", "");
    size_t uses = 0;
    FF_JSON_EACH(view, files->views) {
        uses += strcmp(ff_tree_get_text(view, "/name", ""), name) == 0;
    }
    return uses == 1 && is_plain(name) && name[strspn(name, "0123456789")]
               ? ff_tree_printf(files->trees, "%s.", name)
               : ff_tree_printf(files->trees, "%zu.", index);
}

static ff_draft *start_file(ff_stack_files *files, const char *path, const cJSON *plane,
                            ff_error *error) {
    const cJSON *shape = ff_json_member(plane, "shape");
    size_t sides[FF_NPY_MOST_SIDES] = {files->rows};
    size_t side_count = FF_MIN((size_t)cJSON_GetArraySize(shape), FF_NPY_MOST_SIDES);
    for (size_t side = 1; side < side_count; side++) {
        double length = ff_tree_get_number(cJSON_GetArrayItem(shape, (int)side), "", 0);
        sides[side] = (size_t)FF_CLAMP(length, 0, UINT32_MAX);
    }
    char header[FF_NPY_STACK_HEADER_SIZE];
    if (!ff_npy_stack_header(ff_tree_get_text(plane, "/dtype", ""), sides, side_count, header)) {
        fail_plane(error);
        return NULL;
    }
    ff_draft *draft = ff_array_push(&files->drafts);
    if (!draft) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    *draft = (ff_draft){0};
    if (!ff_draft_open(draft, path, NULL, error)) {
        return NULL;
    }
    fwrite(header, 1, sizeof header, draft->stream);
    return draft;
}

static ff_draft *find_file(ff_stack_files *files, size_t view, const cJSON *plane,
                           ff_error *error) {
    const char *name = ff_tree_get_text(plane, "/name", "");
    const char *prefix = files->views ? name_view(files, view) : "";
    const char *path =
        prefix ? ff_tree_printf(files->trees, "%s/%s%s.npy", files->folder, prefix, name) : NULL;
    if (!ff_trees_check(files->trees, error) || !path || !(is_plain(name) || fail_plane(error))) {
        return NULL;
    }
    for (size_t at = 0; at < files->drafts.count; at++) {
        if (strcmp(files->drafts.items[at].path, path) == 0) {
            return &files->drafts.items[at];
        }
    }
    return start_file(files, path, plane, error);
}

bool ff_stack_files_add(void *files, const ff_received_stack *stack, ff_error *error) {
    ff_show_frame_warnings(&(ff_received_frame){.header = stack->header}, NULL);
    FF_JSON_EACH(plane, ff_json_member(stack->header, "planes")) {
        double offset = ff_tree_get_number(plane, "/offset", -1);
        double length = ff_tree_get_number(plane, "/length", -1);
        if (offset < 0 || length < 0 || offset + length > (double)stack->payload.size) {
            return fail_plane(error);
        }
        const ff_draft *draft = find_file(files, stack->view, plane, error);
        if (!draft) {
            return false;
        }
        size_t start = FF_NPY_STACK_HEADER_SIZE + stack->row * ((size_t)length / stack->rows);
        if (fseeko(draft->stream, (off_t)start, SEEK_SET) != 0) {
            return ff_fail_file(error, "write", draft->path);
        }
        fwrite(stack->payload.data + (size_t)offset, 1, (size_t)length, draft->stream);
    }
    return true;
}
