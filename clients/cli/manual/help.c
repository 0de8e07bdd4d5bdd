// --help.
#include <string.h>

#include "clients/cli/manual/exit_status.h"
#include "clients/cli/manual/manual.h"

enum { LINE_WIDTH = 96, HELP_COLUMN = 30 };

// Continues a line that has reached `indent`, wrapping between words.
static void print_wrapped(const char *text, int indent, FILE *out) {
    int column = indent;
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            column = fprintf(out, "\n%*s", indent, "") - 1;
        }
        column += fprintf(out, "%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n') {
            column = fprintf(out, "\n\n%*s", indent, "") - 2;
        }
        text += *text != '\0';
    }
    fputc('\n', out);
}

static void print_flag(const ff_flag *flag, FILE *out) {
    int column = flag->letter ? fprintf(out, "  -%c, ", flag->letter) : fprintf(out, "      ");
    column += fprintf(out, "--%s", flag->name);
    if (flag->value) {
        column += fprintf(out, " %s", flag->value);
    }
    if (column + 2 > HELP_COLUMN) {
        fputc('\n', out);
        column = 0;
    }
    fprintf(out, "%*s", HELP_COLUMN - column, "");
    print_wrapped(flag->help, HELP_COLUMN, out);
}

void ff_print_help(const ff_command *command, FILE *out) {
    const char *label = "Usage:";
    const char *form = command->usage;
    do {
        int length = (int)strcspn(form, "\n");
        fprintf(out, "%6s farframe %s %.*s%s\n", label, command->name, length, form,
                !command->groups[0].title ? ""
                : length                  ? " [FLAGS]"
                                          : "[FLAGS]");
        form += length + (form[length] == '\n');
        label = "";
    } while (*form);
    fputc('\n', out);
    print_wrapped(command->description, 0, out);
    fputs("\nExamples:\n", out);
    for (const char *const *example = command->examples; *example; example++) {
        fprintf(out, "  farframe %s\n", *example);
    }
    for (const ff_flag_group *group = command->groups; group->title; group++) {
        fprintf(out, "\n%s:\n", group->title);
        for (const ff_flag *flag = group->flags; flag->name; flag++) {
            print_flag(flag, out);
        }
    }
    if (command->groups[0].title) {
        fputc('\n', out);
        print_wrapped(FF_VARIABLES_NOTE, 0, out);
    }
}

void ff_print_overview(const ff_command *const *commands, FILE *out) {
    fputs("farframe: " FF_TAGLINE "\n\nUsage: farframe COMMAND [ARGUMENTS]\n\nCommands:\n", out);
    for (const ff_command *const *command = commands; *command; command++) {
        fprintf(out, "  %-12s%s\n", (*command)->name, (*command)->summary);
    }
    fputs("\nExamples:\n", out);
    for (const ff_command *const *command = commands; *command; command++) {
        if ((*command)->groups[0].title) {
            fprintf(out, "  farframe %s\n", (*command)->examples[0]);
        }
    }
    fputs("\nExit status:\n", out);
#define PRINT_STATUS(name, meaning) fprintf(out, "  %d  %s\n", FF_EXIT_##name, meaning);
    FF_EXIT_STATUSES(PRINT_STATUS)
#undef PRINT_STATUS
    fputs("\nWithout --server, a command starts a private daemon for as long as it runs.\n"
          "'farframe COMMAND --help' lists a command's flags; --version prints the version.\n",
          out);
}
