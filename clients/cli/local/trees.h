// JSON trees that are built from one another and released together. Nothing changes a tree once
// it is built. Failure is sticky: a function that runs out of memory returns NULL, the others
// accept NULL, and `failed` is checked once.
#pragma once

#include "protocol/base/maths.h"
#include "protocol/fields/type.h"

// Starts as {0}.
typedef struct {
    ff_arena arena;
    FF_ARRAY(cJSON *) adopted;
    bool failed;
} ff_trees;

void ff_trees_free(ff_trees *trees);
// False, with the error set, if memory has run out.
bool ff_trees_check(const ff_trees *trees, ff_error *error);
// Takes over a tree from malloc. NULL stays NULL, and is for the caller to report.
cJSON *ff_tree_adopt(ff_trees *trees, cJSON *tree);
// From JSON text of our own.
const cJSON *ff_tree_literal(ff_trees *trees, const char *text);
// A deep copy, which may be changed.
cJSON *ff_tree_copy(ff_trees *trees, const cJSON *tree);
// A text that lasts as long as the trees.
#define ff_tree_printf(trees, ...)                                                                 \
    ff_tree_check_text(trees, ff_arena_printf(&(trees)->arena, __VA_ARGS__))
char *ff_tree_check_text(ff_trees *trees, char *text);
// `text` is borrowed.
const cJSON *ff_tree_text(ff_trees *trees, const char *text);
const cJSON *ff_tree_number(ff_trees *trees, double number);
const cJSON *ff_tree_numbers(ff_trees *trees, const double *numbers, size_t count);
// As four rows.
const cJSON *ff_tree_matrix(ff_trees *trees, const ff_affine *matrix);
const cJSON *ff_tree_bool(ff_trees *trees, bool value);

// An empty array or object, and a way to fill it. `key` is borrowed, and NULL in an array.
// A NULL `value` adds nothing.
cJSON *ff_tree_container(ff_trees *trees, bool is_array);
void ff_tree_add(ff_trees *trees, cJSON *container, const char *key, const cJSON *value);
void ff_tree_add_number(ff_trees *trees, cJSON *container, const char *key, double number);

// `value` inside the objects that a pointer names: "/a/b" gives {"a": {"b": value}}.
const cJSON *ff_tree_wrap(ff_trees *trees, const char *pointer, const cJSON *value);
// ff_merge; a NULL `patch` changes nothing, and a NULL `type` knows no alternatives.
const cJSON *ff_tree_merge(ff_trees *trees, const ff_type *type, const cJSON *target,
                           const cJSON *patch);
// Merges `value` in at `pointer`, with no regard for alternatives.
const cJSON *ff_tree_set(ff_trees *trees, const cJSON *target, const char *pointer,
                         const cJSON *value);
// The object with `value`, whole, as its member `key`; without that member if `value` is NULL.
const cJSON *ff_tree_replace(ff_trees *trees, const cJSON *object, const char *key,
                             const cJSON *value);

// The member at a pointer through objects, with no escapes; NULL if it is absent or null.
const cJSON *ff_tree_get(const cJSON *tree, const char *pointer);
// `fallback` unless the member has that type.
double ff_tree_get_number(const cJSON *tree, const char *pointer, double fallback);
const char *ff_tree_get_text(const cJSON *tree, const char *pointer, const char *fallback);
// False unless `array` is an array of exactly `count` numbers.
bool ff_tree_read_numbers(const cJSON *array, double *numbers, size_t count);
// False unless `rows` begins with three rows of four numbers.
bool ff_tree_read_matrix(const cJSON *rows, ff_affine *matrix);

// Compact JSON text, which lasts as long as the trees.
const char *ff_tree_format(ff_trees *trees, const cJSON *tree);
// Appends the tree with an indent of two spaces, and a newline.
void ff_tree_print(const cJSON *tree, ff_buffer *out);
