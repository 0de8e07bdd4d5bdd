// farframe manual and schema: what the tables say, for other programs to read.
#include <string.h>

#include "clients/cli/commands/commands.h"
#include "clients/cli/local/draft.h"
#include "clients/cli/options/manual.h"
#include "protocol/document/types.h"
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

static bool run_schema(const ff_arguments *arguments, ff_error *error) {
    const char *name = ff_operand(arguments, 0);
    const ff_type *type = strcmp(name, "scene") == 0 ? &ff_scene_type : &ff_request_type;
    ff_buffer text = {0};
    ff_schema_write(&(ff_json_writer){&text}, type);
    ff_buffer_append_text(&text, "\n");
    return ff_write_buffer("-", NULL, &text, error);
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
