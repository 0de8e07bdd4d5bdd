#include "protocol/options/roff.h"

// A bare dash would be set as a hyphen, which cannot be pasted into a shell.
void ff_print_roff(const char *text, const char *line_break, FILE *out) {
    for (const char *start = text; *text; text++) {
        if (*text == '.' && (text == start || text[-1] == '\n')) {
            fputs("\\&.", out);
        } else if (*text == '\n') {
            fputs(line_break, out);
        } else if (*text == '\\') {
            fputs("\\e", out);
        } else if (*text == '-') {
            fputs("\\-", out);
        } else if (*text == '\'') {
            fputs("\\(aq", out);
        } else {
            fputc(*text, out);
        }
    }
}

void ff_print_roff_flag(const ff_flag *flag, FILE *out) {
    fputs(".TP\n\\fB", out);
    if (flag->letter) {
        fprintf(out, "\\-%c, ", flag->letter);
    }
    fputs("\\-\\-", out);
    ff_print_roff(flag->name, "", out);
    fputs("\\fR \\fI", out);
    ff_print_roff(flag->value ? flag->value : "", "", out);
    fputs("\\fR\n", out);
    ff_print_roff(flag->help, "", out);
}
