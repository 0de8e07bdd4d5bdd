// Completion scripts for bash and zsh.
#include <string.h>

#include "clients/cli/manual/manual.h"

// "get|put" as "get put".
static void print_words(const char *choices, FILE *out) {
    for (; *choices; choices++) {
        fputc(*choices == '|' ? ' ' : *choices, out);
    }
}

static void print_bash_command(const ff_command *command, FILE *out) {
    fprintf(out, "    %s)\n        case $previous in\n", command->name);
    ff_flag_cursor cursor = {0};
    for (const ff_flag *flag; (flag = ff_flag_next(command, &cursor));) {
        if (flag->type == FF_FLAG_CHOICE) {
            fprintf(out, "        --%s) words='", flag->name);
            print_words(flag->value, out);
            fputs("' ;;\n", out);
        }
    }
    if (command->actions) {
        fprintf(out, "        %s) words='", command->name);
        print_words(command->actions, out);
        fputs("' ;;\n", out);
    }
    fputs("        esac\n        [[ $current == -* ]] && words='--help", out);
    cursor = (ff_flag_cursor){0};
    for (const ff_flag *flag; (flag = ff_flag_next(command, &cursor));) {
        fprintf(out, " --%s", flag->name);
    }
    fputs("'\n        ;;\n", out);
}

void ff_print_bash_completion(const ff_command *const *commands, FILE *out) {
    fputs("_farframe() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    local words=\n    case ${COMP_WORDS[1]} in\n",
          out);
    for (const ff_command *const *command = commands; *command; command++) {
        print_bash_command(*command, out);
    }
    fputs("    esac\n    ((COMP_CWORD == 1)) && words='--help --version", out);
    for (const ff_command *const *command = commands; *command; command++) {
        fprintf(out, " %s", (*command)->name);
    }
    fputs("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
          "complete -o default -F _farframe farframe\n",
          out);
}

// Inside single quotes and inside an _arguments description.
static void print_zsh_text(const char *text, FILE *out) {
    for (; *text; text++) {
        if (*text == '\'') {
            fputs("'\\''", out);
        } else {
            fprintf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
        }
    }
}

static void print_zsh_flag(const ff_flag *flag, FILE *out) {
    const char *repeats = flag->type == FF_FLAG_LIST ? "'*'" : "";
    const char *takes_value = flag->type == FF_FLAG_SWITCH ? "" : "=";
    if (flag->letter) {
        fprintf(out, "            %s{-%c,--%s%s}'[", repeats, flag->letter, flag->name,
                takes_value);
    } else {
        fprintf(out, "            %s'--%s%s[", repeats, flag->name, takes_value);
    }
    print_zsh_text(flag->help, out);
    fputc(']', out);
    if (flag->type == FF_FLAG_CHOICE) {
        fputs(":choice:(", out);
        print_words(flag->value, out);
        fputc(')', out);
    } else if (flag->type != FF_FLAG_SWITCH) {
        fputc(':', out);
        print_zsh_text(flag->value, out);
        fputs(flag->type == FF_FLAG_PATH ? ":_files" : ": ", out);
    }
    fputs("' \\\n", out);
}

void ff_print_zsh_completion(const ff_command *const *commands, FILE *out) {
    fputs("#compdef farframe\n\nif ((CURRENT == 2)); then\n    local -a names=(\n", out);
    for (const ff_command *const *command = commands; *command; command++) {
        fprintf(out, "        '%s:", (*command)->name);
        print_zsh_text((*command)->summary, out);
        fputs("'\n", out);
    }
    fputs("    )\n    _describe command names\nelse\n    shift words\n    ((CURRENT--))\n"
          "    case $words[1] in\n",
          out);
    for (const ff_command *const *command = commands; *command; command++) {
        fprintf(out, "    %s)\n        _arguments '--help[Show help]' \\\n", (*command)->name);
        ff_flag_cursor cursor = {0};
        for (const ff_flag *flag; (flag = ff_flag_next(*command, &cursor));) {
            print_zsh_flag(flag, out);
        }
        if ((*command)->actions) {
            fputs("            '1:action:(", out);
            print_words((*command)->actions, out);
            fputs(")' \\\n", out);
        }
        fputs("            '*:file:_files'\n        ;;\n", out);
    }
    fputs("    esac\nfi\n", out);
}
