#include "clients/cli/options/value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBERS = 2048 };

bool ff_choices_include(const char *choices, const char *word) {
    size_t length = strlen(word);
    while (*choices) {
        size_t span = strcspn(choices, "|");
        if (span == length && strncmp(choices, word, span) == 0) {
            return true;
        }
        choices += span + (choices[span] == '|');
    }
    return false;
}

// Returns how many numbers `text` holds, or 0 if it holds anything else.
static int read_numbers(const char *text, const char *separators, double numbers[MAX_NUMBERS]) {
    for (int count = 0; count < MAX_NUMBERS;) {
        char *end;
        numbers[count] = strtod(text, &end);
        bool is_hexadecimal = strcspn(text, "xX") < (size_t)(end - text);
        if (end == text || is_hexadecimal || !isfinite(numbers[count++])) {
            return 0;
        }
        end += strspn(end, " ");
        if (!*end) {
            return count;
        }
        if (!strchr(separators, *end)) {
            return 0;
        }
        text = end + 1;
    }
    return 0;
}

static bool is_whole(double number, double least, double most) {
    return number == floor(number) && number >= least && number <= most;
}

static int count_names(const char *names) {
    int count = 1;
    for (; *names; names++) {
        count += *names == ',';
    }
    return count;
}

// What a number's flag takes in place of one, after a bar; else nothing.
static const char *other_words(const ff_flag *flag) {
    return flag->type == FF_FLAG_NUMBER ? flag->value + strcspn(flag->value, "|") : "";
}

static bool check_numbers(const ff_flag *flag, const char *source, const char *text,
                          double numbers[MAX_NUMBERS], int count, ff_error *error) {
    if (flag->type == FF_FLAG_INTEGER) {
        return (count == 1 && is_whole(numbers[0], flag->least, flag->most)) ||
               ff_fail(error, FF_ERR_BAD_REQUEST,
                       "%s takes a whole number from %.0f to %.0f, not '%s'", source, flag->least,
                       flag->most, text);
    }
    if (flag->type == FF_FLAG_SIZE) {
        return ((count == 1 || count == 2) && is_whole(numbers[0], 1, INT32_MAX) &&
                is_whole(numbers[count - 1], 1, INT32_MAX)) ||
               ff_fail(error, FF_ERR_BAD_REQUEST, "%s takes a size such as 640x480, not '%s'",
                       source, text);
    }
    if (flag->type == FF_FLAG_NUMBERS) {
        return (strstr(flag->value, "...") ? count > 0 : count == count_names(flag->value)) ||
               ff_fail(error, FF_ERR_BAD_REQUEST, "%s takes the numbers %s, not '%s'", source,
                       flag->value, text);
    }
    const char *words = other_words(flag);
    return count == 1 || ff_fail(error, FF_ERR_BAD_REQUEST, "%s takes a number%s%s, not '%s'",
                                 source, *words ? " or " : "", words + (*words != 0), text);
}

static bool read_numeric(const ff_flag *flag, const char *source, const char *text, cJSON **value,
                         ff_error *error) {
    double numbers[MAX_NUMBERS];
    int count = read_numbers(text, flag->type == FF_FLAG_SIZE ? "xX," : ",", numbers);
    if (!check_numbers(flag, source, text, numbers, count, error)) {
        return false;
    }
    if (flag->type == FF_FLAG_SIZE) {
        *value = cJSON_CreateDoubleArray((double[]){numbers[0], numbers[count - 1]}, 2);
    } else if (flag->type == FF_FLAG_NUMBERS) {
        *value = cJSON_CreateDoubleArray(numbers, count);
    } else {
        *value = cJSON_CreateNumber(numbers[0]);
    }
    return true;
}

static bool read_value(const ff_flag *flag, const char *source, const char *text, cJSON **value,
                       ff_error *error) {
    if (!*text && flag->type != FF_FLAG_SWITCH) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "%s needs a value: %s", source, flag->value);
    }
    switch (flag->type) {
    case FF_FLAG_SWITCH:
        if (!ff_choices_include("1|true|yes|on|0|false|no|off", text)) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "%s is true or false, not '%s'", source,
                           text);
        }
        *value = cJSON_CreateBool(ff_choices_include("1|true|yes|on", text));
        return true;
    case FF_FLAG_CHOICE:
    case FF_FLAG_TEXT:
    case FF_FLAG_PATH:
    case FF_FLAG_LIST:
        if (flag->type == FF_FLAG_CHOICE && !ff_choices_include(flag->value, text)) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "%s takes %s, not '%s'", source, flag->value,
                           text);
        }
        *value = cJSON_CreateString(text);
        return true;
    default:
        if (*other_words(flag) && ff_choices_include(other_words(flag) + 1, text)) {
            *value = cJSON_CreateString(text);
            return true;
        }
        return read_numeric(flag, source, text, value, error);
    }
}

cJSON *ff_flag_read(const ff_flag *flag, const char *source, const char *text, ff_error *error) {
    cJSON *value = NULL;
    if (read_value(flag, source, text, &value, error) && !value) {
        ff_error_set(error, FF_ERR_OUT_OF_MEMORY, "out of memory");
    }
    return value;
}
