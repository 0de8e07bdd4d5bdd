#include "clients/cli/local/trees.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json/merge.h"
#include "protocol/json/writer.h"

void ff_trees_free(ff_trees *trees) {
    for (size_t i = 0; i < trees->adopted.count; i++) {
        cJSON_Delete(trees->adopted.items[i]);
    }
    free(trees->adopted.items);
    ff_arena_free(&trees->arena);
    *trees = (ff_trees){0};
}

bool ff_trees_check(const ff_trees *trees, ff_error *error) {
    return !trees->failed || ff_fail_memory(error);
}

cJSON *ff_tree_adopt(ff_trees *trees, cJSON *tree) {
    cJSON **slot = tree ? ff_array_push(&trees->adopted) : NULL;
    if (!slot) {
        trees->failed |= tree != NULL;
        cJSON_Delete(tree);
        return NULL;
    }
    return *slot = tree;
}

const cJSON *ff_tree_literal(ff_trees *trees, const char *text) {
    cJSON *tree = ff_tree_adopt(trees, cJSON_Parse(text));
    trees->failed |= !tree;
    return tree;
}

cJSON *ff_tree_copy(ff_trees *trees, const cJSON *tree) {
    cJSON *copy = ff_tree_adopt(trees, cJSON_Duplicate(tree, true));
    trees->failed |= !copy;
    return copy;
}

static cJSON *make_node(ff_trees *trees, cJSON node) {
    cJSON *copy = ff_arena_copy(&trees->arena, &node, sizeof node);
    trees->failed |= !copy;
    return copy;
}

char *ff_tree_check_text(ff_trees *trees, char *text) {
    trees->failed |= !text;
    return text;
}

const cJSON *ff_tree_text(ff_trees *trees, const char *text) {
    trees->failed |= !text;
    return text ? make_node(trees, (cJSON){.type = cJSON_String, .valuestring = (char *)text})
                : NULL;
}

const cJSON *ff_tree_number(ff_trees *trees, double number) {
    return make_node(trees, (cJSON){.type = cJSON_Number, .valuedouble = number});
}

const cJSON *ff_tree_bool(ff_trees *trees, bool value) {
    return make_node(trees, (cJSON){.type = value ? cJSON_True : cJSON_False});
}

cJSON *ff_tree_container(ff_trees *trees, bool is_array) {
    return make_node(trees, (cJSON){.type = is_array ? cJSON_Array : cJSON_Object});
}

void ff_tree_add(ff_trees *trees, cJSON *container, const char *key, const cJSON *value) {
    cJSON *member = container && value ? make_node(trees, *value) : NULL;
    if (!member) {
        return;
    }
    member->string = (char *)key;
    member->next = NULL;
    // As in cJSON, the first member's `prev` is the last one.
    if (container->child) {
        member->prev = container->child->prev;
        member->prev->next = member;
    } else {
        container->child = member;
    }
    container->child->prev = member;
}

void ff_tree_add_number(ff_trees *trees, cJSON *container, const char *key, double number) {
    // Adding 0 turns -0 into 0.
    ff_tree_add(trees, container, key, &(cJSON){.type = cJSON_Number, .valuedouble = number + 0.0});
}

const cJSON *ff_tree_numbers(ff_trees *trees, const double *numbers, size_t count) {
    cJSON *array = ff_tree_container(trees, true);
    for (size_t i = 0; i < count; i++) {
        ff_tree_add_number(trees, array, NULL, numbers[i]);
    }
    return array;
}

const cJSON *ff_tree_matrix(ff_trees *trees, const ff_affine *matrix) {
    cJSON *rows = ff_tree_container(trees, true);
    for (size_t row = 0; row < FF_COUNT(matrix->rows); row++) {
        ff_tree_add(trees, rows, NULL, ff_tree_numbers(trees, matrix->rows[row], 4));
    }
    ff_tree_add(trees, rows, NULL, ff_tree_numbers(trees, (double[]){0, 0, 0, 1}, 4));
    return rows;
}

const cJSON *ff_tree_wrap(ff_trees *trees, const char *pointer, const cJSON *value) {
    char *segments = ff_arena_text(&trees->arena, pointer);
    trees->failed |= !segments;
    for (char *slash; segments && value && (slash = strrchr(segments, '/'));) {
        *slash = '\0';
        cJSON *object = ff_tree_container(trees, false);
        ff_tree_add(trees, object, slash + 1, value);
        value = object;
    }
    return value;
}

const cJSON *ff_tree_merge(ff_trees *trees, const ff_type *type, const cJSON *target,
                           const cJSON *patch) {
    if (!patch) {
        return target;
    }
    const cJSON *merged = type ? ff_merge(&trees->arena, type, target, patch)
                               : ff_json_merge(&trees->arena, target, patch, NULL, NULL);
    trees->failed |= !merged;
    return merged;
}

const cJSON *ff_tree_set(ff_trees *trees, const cJSON *target, const char *pointer,
                         const cJSON *value) {
    return ff_tree_merge(trees, NULL, target, ff_tree_wrap(trees, pointer, value));
}

const cJSON *ff_tree_replace(ff_trees *trees, const cJSON *object, const char *key,
                             const cJSON *value) {
    cJSON *result = ff_tree_container(trees, false);
    FF_JSON_EACH(member, object) {
        ff_tree_add(trees, result, member->string,
                    strcmp(member->string, key) != 0 ? member : NULL);
    }
    ff_tree_add(trees, result, key, value);
    return result;
}

const cJSON *ff_tree_get(const cJSON *tree, const char *pointer) {
    while (tree && *pointer++ == '/') {
        size_t length = strcspn(pointer, "/");
        const cJSON *member = cJSON_IsObject(tree) ? tree->child : NULL;
        while (member &&
               (strncmp(member->string, pointer, length) != 0 || member->string[length])) {
            member = member->next;
        }
        tree = member;
        pointer += length;
    }
    return cJSON_IsNull(tree) ? NULL : tree;
}

double ff_tree_get_number(const cJSON *tree, const char *pointer, double fallback) {
    const cJSON *value = ff_tree_get(tree, pointer);
    return cJSON_IsNumber(value) ? value->valuedouble : fallback;
}

const char *ff_tree_get_text(const cJSON *tree, const char *pointer, const char *fallback) {
    const cJSON *value = ff_tree_get(tree, pointer);
    return cJSON_IsString(value) ? value->valuestring : fallback;
}

bool ff_tree_read_numbers(const cJSON *array, double *numbers, size_t count) {
    size_t at = 0;
    FF_JSON_EACH(item, array) {
        if (at == count || !cJSON_IsNumber(item)) {
            return false;
        }
        numbers[at++] = item->valuedouble;
    }
    return cJSON_IsArray(array) && at == count;
}

bool ff_tree_read_matrix(const cJSON *rows, ff_affine *matrix) {
    bool ok = true;
    for (int row = 0; row < 3; row++) {
        ok &= ff_tree_read_numbers(cJSON_GetArrayItem(rows, row), matrix->rows[row], 4);
    }
    return ok;
}

static bool holds_object(const cJSON *array) {
    FF_JSON_EACH(item, array) {
        if (cJSON_IsObject(item)) {
            return true;
        }
    }
    return false;
}

static void print_indented(const cJSON *tree, int indent, ff_buffer *out) {
    bool is_object = cJSON_IsObject(tree);
    if (!tree || !tree->child || (!is_object && !holds_object(tree))) {
        ff_json_value(&(ff_json_writer){out}, NULL, tree);
        return;
    }
    ff_buffer_append_text(out, is_object ? "{" : "[");
    FF_JSON_EACH(member, tree) {
        ff_buffer_printf(out, "%s\n%*s", member == tree->child ? "" : ",", indent + 2, "");
        if (is_object) {
            ff_json_string(&(ff_json_writer){out}, NULL, member->string);
            ff_buffer_append_text(out, ": ");
        }
        print_indented(member, indent + 2, out);
    }
    ff_buffer_printf(out, "\n%*s%s", indent, "", is_object ? "}" : "]");
}

void ff_tree_print(const cJSON *tree, ff_buffer *out) {
    print_indented(tree, 0, out);
    ff_buffer_append_text(out, "\n");
}

const char *ff_tree_format(ff_trees *trees, const cJSON *tree) {
    ff_buffer text = {0};
    ff_json_value(&(ff_json_writer){&text}, NULL, tree);
    const char *copy = text.failed ? NULL : ff_arena_text(&trees->arena, (char *)text.data);
    ff_buffer_free(&text);
    trees->failed |= !copy;
    return copy;
}
