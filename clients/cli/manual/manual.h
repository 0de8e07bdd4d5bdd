// The option tables, written out for people and for shells. `commands` ends with NULL.
#pragma once

#include <stdio.h>

#include "protocol/options/options.h"

void ff_print_overview(const ff_command *const *commands, FILE *out);
void ff_print_help(const ff_command *command, FILE *out);
// farframe(1), in roff.
void ff_print_manual_page(const ff_command *const *commands, FILE *out);
void ff_print_bash_completion(const ff_command *const *commands, FILE *out);
void ff_print_zsh_completion(const ff_command *const *commands, FILE *out);

#define FF_TAGLINE "render 3D models and scenes to colour, depth and ids"
#define FF_VARIABLES_NOTE                                                                          \
    "Every flag has a variable: --token-file is FARFRAME_TOKEN_FILE. A flag wins over its "        \
    "variable. FARFRAME_TOKEN holds a token itself."
