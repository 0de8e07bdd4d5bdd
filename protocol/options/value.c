#include "protocol/options/value.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NUMBERS = 2048, LONGEST_SECONDS = 365 * 86400 };

static bool is_among(const char *choices, const char *word,
                     int (*compare)(const char *, const char *, size_t)) {
    size_t length = strlen(word);
    while (*choices) {
        size_t span = strcspn(choices, "|");
        if (span == length && compare(choices, word, span) == 0) {
            return true;
        }
        choices += span + (choices[span] == '|');
    }
    return false;
}

bool ff_choices_include(const char *choices, const char *word) {
    return is_among(choices, word, strncmp);
}

bool ff_fail_without_value(const ff_flag *flag, const char *source, ff_error *error) {
    return ff_fail(error, FF_ERR_BAD_REQUEST, "%s needs a value: %s", source, flag->value);
}

// "64", "64M", "64Mi", "64MB" and "64MiB"; else -1. Counts stay exact as doubles.
static double read_count(const char *text) {
    static const char suffixes[] = FF_SIZE_SUFFIXES;
    char *end;
    errno = 0;
    const uint64_t count = strtoull(text, &end, 10);
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    const unsigned shift = suffix ? 10 * (unsigned)(suffix - suffixes + 1) : 0;
    const bool ends_well = suffix ? is_among("|i|B|iB", end + 1, strncasecmp) : !*end;
    return isdigit((unsigned char)*text) && !errno && ends_well && count <= (1ULL << 53) >> shift
               ? (double)(count << shift)
               : -1;
}

// Likewise.
static double read_seconds(const char *text) {
    char *end;
    const double seconds = strtod(text, &end);
    return !*end && seconds <= LONGEST_SECONDS ? seconds : -1;
}

static bool read_amount(const ff_flag *flag, const char *source, const char *text, cJSON **value,
                        ff_error *error) {
    const bool counts = flag->type == FF_FLAG_COUNT;
    const double amount = counts ? read_count(text) : read_seconds(text);
    if (amount < 0 || (amount == 0 && flag->fallback != 0)) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "%s takes a positive %s, not '%s'", source,
                       counts ? "whole number, with K, M or G if you like" : "number of seconds",
                       text);
    }
    if (flag->most > 0 && amount > flag->most) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "%s takes at most %.0f", source, flag->most);
    }
    *value = cJSON_CreateNumber(amount);
    return true;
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
    if (!*text && flag->type != FF_FLAG_SWITCH && flag->type != FF_FLAG_WORDS) {
        return ff_fail_without_value(flag, source, error);
    }
    switch (flag->type) {
    case FF_FLAG_SWITCH:
        if (!is_among("1|true|yes|on|0|false|no|off", text, strncasecmp)) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "%s is true or false, not '%s'", source,
                           text);
        }
        *value = cJSON_CreateBool(is_among("1|true|yes|on", text, strncasecmp));
        return true;
    case FF_FLAG_COUNT:
    case FF_FLAG_SECONDS:
        return read_amount(flag, source, text, value, error);
    case FF_FLAG_CHOICE:
    case FF_FLAG_TEXT:
    case FF_FLAG_PATH:
    case FF_FLAG_LIST:
    case FF_FLAG_WORDS:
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
