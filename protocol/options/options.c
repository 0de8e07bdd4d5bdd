#include "protocol/options/options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/fields/complain.h"
#include "protocol/options/value.h"

const ff_flag *ff_flag_next(const ff_command *command, ff_flag_cursor *cursor) {
    for (; command->groups[cursor->group].title; cursor->group++, cursor->row = 0) {
        const ff_flag *flag = &command->groups[cursor->group].flags[cursor->row];
        if (flag->name) {
            cursor->row++;
            return flag;
        }
    }
    return NULL;
}

static void name_variable(const ff_flag *flag, char variable[FF_NAME_SIZE]) {
    snprintf(variable, FF_NAME_SIZE, "FARFRAME_%s", flag->name);
    for (; *variable; variable++) {
        *variable = *variable == '-' ? '_' : (char)toupper(*variable);
    }
}

const char *ff_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool store(ff_arguments *arguments, const ff_flag *flag, const char *source,
                  const char *text, ff_error *error) {
    cJSON *value = ff_flag_read(flag, source, text, error);
    if (!value) {
        return false;
    }
    bool stored;
    if (flag->type == FF_FLAG_LIST || flag->type == FF_FLAG_WORDS) {
        cJSON *list = cJSON_GetObjectItemCaseSensitive(arguments->values, flag->name);
        stored = cJSON_AddItemToArray(
            list ? list : cJSON_AddArrayToObject(arguments->values, flag->name), value);
    } else {
        cJSON_DeleteItemFromObjectCaseSensitive(arguments->values, flag->name);
        stored = cJSON_AddItemToObjectCS(arguments->values, flag->name, value);
    }
    if (!stored) {
        cJSON_Delete(value);
    }
    return stored || ff_fail_memory(error);
}

// A list's variable has commas between its items. Words may be empty.
static bool store_each(ff_arguments *arguments, const ff_flag *flag, const char *source,
                       const char *text, bool is_variable, ff_error *error) {
    const char *separators = flag->type == FF_FLAG_WORDS                 ? ", "
                             : flag->type == FF_FLAG_LIST && is_variable ? ","
                                                                         : "";
    char *copy = strdup(text);
    bool ok = copy || ff_fail_memory(error);
    for (char *rest = copy, *item; ok && (item = strsep(&rest, separators));) {
        ok = store(arguments, flag, source, item, error);
    }
    free(copy);
    return ok;
}

static bool read_variable(ff_arguments *arguments, const ff_flag *flag, ff_error *error) {
    char variable[FF_NAME_SIZE];
    name_variable(flag, variable);
    const char *text = ff_variable(variable);
    return !text || ff_flag_value(arguments, flag->name) ||
           store_each(arguments, flag, variable, text, true, error);
}

static const ff_flag *find_flag(const ff_command *command, const char *name, char letter) {
    ff_flag_cursor cursor = {0};
    const ff_flag *flag;
    while ((flag = ff_flag_next(command, &cursor))) {
        if (letter ? flag->letter == letter : strcmp(flag->name, name) == 0) {
            break;
        }
    }
    return flag;
}

static bool fail_unknown_flag(const ff_command *command, const char *spelling, ff_error *error) {
    ff_nearest nearest = {.wanted = spelling + strspn(spelling, "-")};
    ff_flag_cursor cursor = {0};
    for (const ff_flag *flag; (flag = ff_flag_next(command, &cursor));) {
        ff_nearest_offer(&nearest, flag->name);
    }
    return ff_fail(error, FF_ERR_BAD_REQUEST, "%s has no flag %s%s%s", command->name, spelling,
                   nearest.best ? "; the nearest is --" : "", nearest.best ? nearest.best : "");
}

// Reads the flag at `*words`, and leaves `*words` on the last word that it has used.
static bool read_flag(ff_arguments *arguments, char *const **words, ff_error *error) {
    const ff_command *command = arguments->command;
    const char *word = **words;
    size_t length = strcspn(word, "=");
    const char *text = word[length] ? word + length + 1 : NULL;
    char spelling[FF_NAME_SIZE];
    snprintf(spelling, sizeof spelling, "%.*s", (int)length, word);
    const ff_flag *flag = word[1] == '-' ? find_flag(command, spelling + 2, 0)
                          : length == 2  ? find_flag(command, "", word[1])
                                         : NULL;
    if (!flag && !text && strncmp(spelling, "--no-", strlen("--no-")) == 0) {
        flag = find_flag(command, spelling + strlen("--no-"), 0);
        flag = flag && flag->type == FF_FLAG_SWITCH ? flag : NULL;
        text = "false";
    }
    if (!flag) {
        return fail_unknown_flag(command, spelling, error);
    }
    if (!text && flag->type == FF_FLAG_SWITCH) {
        text = "true";
    } else if (!text) {
        const char *next = (*words)[1];
        if (!next || strncmp(next, "--", 2) == 0) {
            return ff_fail_without_value(flag, spelling, error);
        }
        text = *++*words;
    }
    return store_each(arguments, flag, spelling, text, false, error);
}

static bool find_command(ff_arguments *arguments, const char *name, ff_error *error) {
    ff_nearest nearest = {.wanted = name};
    for (const ff_command *const *command = arguments->commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            arguments->command = *command;
            return true;
        }
        ff_nearest_offer(&nearest, (*command)->name);
    }
    if (*name == '-') {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "the command comes first, then flags such as %s",
                       name);
    }
    return ff_fail(error, FF_ERR_BAD_REQUEST, "there is no command '%s'%s%s", name,
                   nearest.best ? "; the nearest is " : "", nearest.best ? nearest.best : "");
}

static bool check_operands(const ff_arguments *arguments, ff_error *error) {
    const ff_command *command = arguments->command;
    size_t count = arguments->operands.count;
    if (command->actions &&
        (!count || !ff_choices_include(command->actions, arguments->operands.items[0]))) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "%s needs one of %s", command->name,
                       command->actions);
    }
    if (count > command->most_operands) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "'%s' is one argument too many for %s",
                       arguments->operands.items[command->most_operands], command->name);
    }
    return count >= command->least_operands ||
           ff_fail(error, FF_ERR_BAD_REQUEST, "%s needs %.*s", command->name,
                   (int)strcspn(command->usage, "\n"), command->usage);
}

static bool read_words(ff_arguments *arguments, char *const *words, ff_error *error) {
    for (bool flags_ended = false; *words; words++) {
        const char *word = *words;
        bool is_flag = !flags_ended && word[0] == '-' && word[1];
        bool ok = true;
        if (is_flag ? ff_choices_include("--help|-h", word)
                    : !arguments->command && strcmp(word, "help") == 0) {
            arguments->wants_help = true;
        } else if (is_flag && strcmp(word, "--version") == 0) {
            arguments->wants_version = true;
        } else if (!arguments->command) {
            ok = find_command(arguments, word, error);
        } else if (is_flag && strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (is_flag) {
            ok = read_flag(arguments, &words, error);
        } else if (ff_array_reserve(&arguments->operands, arguments->operands.count + 1)) {
            arguments->operands.items[arguments->operands.count++] = word;
        } else {
            ok = ff_fail_memory(error);
        }
        if (!ok) {
            return false;
        }
    }
    return true;
}

static bool parse(ff_arguments *arguments, char *const *words, ff_error *error) {
    arguments->values = cJSON_CreateObject();
    if (!(arguments->values || ff_fail_memory(error)) || !read_words(arguments, words, error)) {
        return false;
    }
    if (!arguments->command || arguments->wants_help || arguments->wants_version) {
        return true;
    }
    ff_flag_cursor cursor = {0};
    for (const ff_flag *flag; (flag = ff_flag_next(arguments->command, &cursor));) {
        if (!read_variable(arguments, flag, error)) {
            return false;
        }
    }
    return check_operands(arguments, error);
}

bool ff_arguments_parse(const ff_command *const *commands, char *const *words,
                        ff_arguments *arguments, ff_error *error) {
    *arguments = (ff_arguments){.commands = commands};
    return parse(arguments, words, error);
}

bool ff_arguments_parse_for(const ff_command *command, char *const *words, ff_arguments *arguments,
                            ff_error *error) {
    *arguments = (ff_arguments){.command = command};
    return parse(arguments, words, error);
}

void ff_arguments_free(ff_arguments *arguments) {
    cJSON_Delete(arguments->values);
    free(arguments->operands.items);
    *arguments = (ff_arguments){0};
}

const char *ff_operand(const ff_arguments *arguments, size_t index) {
    return index < arguments->operands.count ? arguments->operands.items[index] : NULL;
}

const cJSON *ff_flag_value(const ff_arguments *arguments, const char *name) {
    return ff_json_member(arguments->values, name);
}

const char *ff_flag_text(const ff_arguments *arguments, const char *name) {
    return cJSON_GetStringValue(ff_flag_value(arguments, name));
}

bool ff_flag_is_on(const ff_arguments *arguments, const char *name) {
    return cJSON_IsTrue(ff_flag_value(arguments, name));
}

double ff_flag_number(const ff_arguments *arguments, const char *name, double fallback) {
    const cJSON *value = ff_flag_value(arguments, name);
    return cJSON_IsNumber(value) ? value->valuedouble : fallback;
}
