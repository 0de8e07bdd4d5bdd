#include "server/daemon/pages.h"

#include <inttypes.h>
#include <string.h>

#include "protocol/options/roff.h"

enum { HELP_COLUMN = 30, SUFFIX_STEP = 1024 };

static const char SUMMARY[] = "serve farframe's render API and its browser viewer";
static const char VARIABLES[] =
    "Each option has a variable, such as FARFRAME_DATA_DIR for --data-dir, which the option\n"
    "overrides; lists are separated by commas. FARFRAME_TOKEN and FARFRAME_READ_TOKEN hold\n"
    "the tokens themselves. Numbers may end in K, M or G, which are powers of 1024.\n";
static const char EXAMPLES[] =
    "  farframed\n"
    "  farframed --listen 127.0.0.1:8000 --token-file token.txt --require-gpu\n";

static ff_page_printer print_help, print_version, print_manual, print_completion;

static const struct {
    const char *flag, *help;
    ff_page_printer *print;
} PAGES[] = {
    {"--help", "show the options", print_help},
    {"--version", "show the version", print_version},
    {"--manual", "print the manual page, as roff", print_manual},
    {"--completion", "print the completion script for Bash", print_completion},
};

ff_page_printer *ff_page_for_flag(const char *flag) {
    for (size_t i = 0; i < FF_COUNT(PAGES); i++) {
        if (strcmp(PAGES[i].flag, flag) == 0) {
            return PAGES[i].print;
        }
    }
    return strcmp(flag, "-h") == 0 ? print_help : NULL;
}

static void print_version(const ff_flag *flags, FILE *out) {
    (void)flags;
    fputs("farframed " FF_VERSION "\n", out);
}

// Ends the option's line.
static void print_default(FILE *out, const ff_flag *row) {
    static const char suffixes[] = FF_SIZE_SUFFIXES;
    if (row->text) {
        fprintf(out, " (default: %s)", row->text);
    } else if (row->fallback > 0) {
        uint64_t value = (uint64_t)row->fallback;
        size_t steps = 0;
        for (; strstr(row->help, "bytes") && value % SUFFIX_STEP == 0 && suffixes[steps]; steps++) {
            value /= SUFFIX_STEP;
        }
        fprintf(out, " (default: %" PRIu64 "%.*s)", value, steps > 0,
                &suffixes[steps > 0 ? steps - 1 : 0]);
    }
    fputc('\n', out);
}

static void print_help(const ff_flag *flags, FILE *out) {
    fprintf(out, "farframed: %s\n\nUsage: farframed [OPTION]...\n\nOptions:\n", SUMMARY);
    for (const ff_flag *row = flags; row->name; row++) {
        int width = fprintf(out, "  --%s %s", row->name, row->value ? row->value : "");
        fprintf(out, "%*s%s", HELP_COLUMN - width, "", row->help);
        print_default(out, row);
    }
    for (size_t i = 0; i < FF_COUNT(PAGES); i++) {
        fprintf(out, "  %-*s%s\n", HELP_COLUMN - 2, PAGES[i].flag, PAGES[i].help);
    }
    fprintf(out, "\n%s\nExamples:\n%s", VARIABLES, EXAMPLES);
}

static void print_manual(const ff_flag *flags, FILE *out) {
    fprintf(out,
            ".TH FARFRAMED 1 \"\" \"farframe " FF_VERSION "\"\n.SH NAME\nfarframed \\- %s\n"
            ".SH SYNOPSIS\n.B farframed\n[\\fIOPTION\\fR]...\n.SH DESCRIPTION\n"
            "Keeps models and scenes in a data directory, and renders them for clients of HTTP\n"
            "and WebSocket. Once it can render, it prints its address on standard output.\n"
            "It logs JSON lines on standard error.\n.PP\n"
            "SIGTERM or SIGINT lets running work finish; a second one does not wait.\n"
            ".SH OPTIONS\n",
            SUMMARY);
    for (const ff_flag *row = flags; row->name; row++) {
        ff_print_roff_flag(row, out);
        print_default(out, row);
    }
    for (size_t i = 0; i < FF_COUNT(PAGES); i++) {
        ff_print_roff_flag(&(ff_flag){PAGES[i].flag + strlen("--"), .help = PAGES[i].help}, out);
        fputc('\n', out);
    }
    fputs(".SH ENVIRONMENT\n", out);
    ff_print_roff(VARIABLES, "\n", out);
    fputs(".SH EXIT STATUS\n0 after a shutdown, 1 if it cannot start, 2 for a wrong option.\n"
          ".SH EXAMPLES\n.nf\n",
          out);
    ff_print_roff(EXAMPLES, "\n", out);
    fputs(".fi\n.SH SEE ALSO\n.BR farframe (1)\n", out);
}

// compgen's arguments for an option's value.
static const char *candidates(const char *placeholder) {
    static const char *const known[][2] = {{"FILE", "-f"},
                                           {"DIR", "-d"},
                                           {"LEVEL", "-W 'debug info warning error quiet'"},
                                           {"SPEC", "-W software"}};
    for (size_t i = 0; i < FF_COUNT(known); i++) {
        if (strcmp(known[i][0], placeholder) == 0) {
            return known[i][1];
        }
    }
    return "";
}

static void print_completion(const ff_flag *flags, FILE *out) {
    fputs("# Bash completion for farframed.\n_farframed() {\n"
          "    local candidates\n    case $3 in\n",
          out);
    for (const ff_flag *row = flags; row->name; row++) {
        if (row->type != FF_FLAG_SWITCH) {
            fprintf(out, "    --%s) candidates=(%s) ;;\n", row->name, candidates(row->value));
        }
    }
    fputs("    *) candidates=(-W '", out);
    for (const ff_flag *row = flags; row->name; row++) {
        fprintf(out, "--%s ", row->name);
    }
    for (size_t i = 0; i < FF_COUNT(PAGES); i++) {
        fprintf(out, "%s ", PAGES[i].flag);
    }
    fputs("') ;;\n    esac\n"
          "    mapfile -t COMPREPLY < <(compgen \"${candidates[@]}\" -- \"$2\")\n}\n"
          "complete -o filenames -F _farframed farframed\n",
          out);
}
