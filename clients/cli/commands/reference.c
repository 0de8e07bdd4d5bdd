// farframe manual and schema: what the tables say, for other programs to read.
#include <string.h>

#include "clients/cli/capture/script/script.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/local/draft.h"
#include "clients/cli/manual/manual.h"
#include "protocol/document/references.h"
#include "protocol/fields/schema.h"

static bool run_manual(const ff_arguments *arguments, ff_error *error) {
    (void)error;
    const char *form = ff_operand(arguments, 0);
    if (strcmp(form, "man") == 0) {
        ff_print_manual_page(arguments->commands, stdout);
    } else if (strcmp(form, "bash") == 0) {
        ff_print_bash_completion(arguments->commands, stdout);
    } else {
        ff_print_zsh_completion(arguments->commands, stdout);
    }
    return true;
}

const ff_command ff_manual_command = {
    "manual",
    "Print the manual page or a shell's completion script",
    "man|bash|zsh",
    "Prints farframe(1) as roff, or the script that completes commands and flags in that shell.",
    "man|bash|zsh",
    .most_operands = 1,
    .examples = {"manual man | man -l -",
                 "manual bash > ~/.local/share/bash-completion/completions/farframe"},
    .run = run_manual};

// In the files that the client reads, an asset may be a path as well as an id.
static void allow_paths(cJSON *schema) {
    if (strcmp(ff_tree_get_text(schema, "/pattern", ""), ff_model_id_type.pattern) == 0) {
        cJSON_DeleteItemFromObjectCaseSensitive(schema, "pattern");
    }
    for (cJSON *member = schema->child; member; member = member->next) {
        allow_paths(member);
    }
}

static bool run_schema(const ff_arguments *arguments, ff_error *error) {
    const char *name = ff_operand(arguments, 0);
    const ff_type *type = strcmp(name, "capture") == 0 ? &ff_script_type
                          : strcmp(name, "scene") == 0 ? &ff_scene_type
                                                       : &ff_request_type;
    ff_buffer text = {0};
    ff_schema_write(&(ff_json_writer){&text}, type);
    ff_trees trees = {0};
    cJSON *schema = ff_tree_adopt(&trees, ff_json_parse(ff_buffer_bytes(&text), NULL, error));
    if (schema) {
        allow_paths(schema);
    }
    const cJSON *whole =
        ff_tree_set(&trees, schema, "/properties/$schema/type", ff_tree_text(&trees, "string"));
    bool ok = schema && ff_trees_check(&trees, error) && ff_write_json("-", NULL, whole, error);
    ff_trees_free(&trees);
    ff_buffer_free(&text);
    return ok;
}

const ff_command ff_schema_command = {
    "schema",
    "Print the JSON Schema of capture scripts, scenes or requests",
    "capture|scene|request",
    "Prints a JSON Schema (2020-12). Name the saved file in a document's \"$schema\", and editors "
    "complete and check its fields.",
    "capture|scene|request",
    .most_operands = 1,
    .examples = {"schema capture > capture.schema.json"},
    .run = run_schema};
