#include <string.h>

#include "clients/cli/manual/exit_status.h"
#include "clients/cli/manual/manual.h"
#include "protocol/options/roff.h"

static void print_group(const ff_flag_group *group, FILE *out) {
    fprintf(out, ".SS %s\n", group->title);
    for (const ff_flag *flag = group->flags; flag->name; flag++) {
        ff_print_roff_flag(flag, out);
        fputc('\n', out);
    }
}

// The first command that has this table of flags.
static const ff_command *find_owner(const ff_command *const *commands, const ff_flag *flags) {
    for (;; commands++) {
        for (const ff_flag_group *group = (*commands)->groups; group->title; group++) {
            if (group->flags == flags) {
                return *commands;
            }
        }
    }
}

static void print_command(const ff_command *const *commands, const ff_command *command, FILE *out) {
    char line_break[FF_NAME_SIZE];
    snprintf(line_break, sizeof line_break, "\n.br\n\\fBfarframe %s\\fR ", command->name);
    fprintf(out, ".SH \"farframe %s\"\n\\fBfarframe %s\\fR ", command->name, command->name);
    ff_print_roff(command->usage, line_break, out);
    fputs("\n.PP\n", out);
    ff_print_roff(command->description, "\n.PP\n", out);
    fputs("\n.PP\n.RS\n", out);
    for (const char *const *example = command->examples; *example; example++) {
        fputs("farframe ", out);
        ff_print_roff(*example, "", out);
        fputs("\n.br\n", out);
    }
    fputs(".RE\n", out);
    for (const ff_flag_group *group = command->groups; group->title; group++) {
        const ff_command *owner = find_owner(commands, group->flags);
        if (owner == command) {
            print_group(group, out);
        } else {
            fprintf(out, ".SS %s\nAs for \\fBfarframe %s\\fR.\n", group->title, owner->name);
        }
    }
}

void ff_print_manual_page(const ff_command *const *commands, FILE *out) {
    fputs(".TH FARFRAME 1 \"\" \"farframe " FF_VERSION "\" \"User Commands\"\n.ad l\n.nh\n"
          ".SH NAME\nfarframe \\- " FF_TAGLINE "\n"
          ".SH SYNOPSIS\n\\fBfarframe\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR]\n"
          ".SH DESCRIPTION\n\\fBfarframe\\fR is the client of \\fBfarframed\\fR, a render service."
          " Without \\fB\\-\\-server\\fR it starts a private daemon for as long as it runs.\n",
          out);
    for (const ff_command *const *command = commands; *command; command++) {
        fprintf(out, ".TP\n.B %s\n%s\n", (*command)->name, (*command)->summary);
    }
    for (const ff_command *const *command = commands; *command; command++) {
        print_command(commands, *command, out);
    }
    fputs(".SH ENVIRONMENT\n", out);
    ff_print_roff(FF_VARIABLES_NOTE, "", out);
    fputs("\n.SH \"EXIT STATUS\"\n", out);
#define PRINT_STATUS(name, meaning) fprintf(out, ".TP\n.B %d\n%s\n", FF_EXIT_##name, meaning);
    FF_EXIT_STATUSES(PRINT_STATUS)
#undef PRINT_STATUS
    fputs(".SH \"SEE ALSO\"\n.B farframed \\-\\-help\n", out);
}
