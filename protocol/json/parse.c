// cJSON builds the tree. A pass before it and a pass after it refuse what it would let through.
#include "protocol/json/parse.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/map.h"
#include "protocol/base/utf8.h"

enum {
    LONGEST_NUMBER = 63, // cJSON's buffer
    EXACT_DIGITS = 15,
    FEW_MEMBERS = 16 // up to here, comparing all pairs of keys beats hashing them
};

typedef struct {
    size_t ordinal; // among the text's numbers
    const char *text;
    size_t length;
} long_integer;

typedef struct {
    const char *start, *at, *end;
    size_t numbers;
    FF_ARRAY(long_integer) long_integers;
    size_t next_long_integer;
    ff_error *error;
} scanner;

static bool refuse(const scanner *scan, const char *where, const char *cause) {
    size_t line = 1;
    size_t column = 1;
    for (const char *at = scan->start; at < where; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xC0) != 0x80);
    }
    return ff_fail(scan->error, FF_ERR_INVALID_JSON, "invalid JSON at line %zu, column %zu: %s",
                   line, column, cause);
}

static bool is_space(char letter) {
    return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

static bool skip_one(scanner *scan, char letter) {
    bool found = scan->at < scan->end && *scan->at == letter;
    scan->at += found;
    return found;
}

static size_t skip_digits(scanner *scan) {
    const char *first = scan->at;
    while (scan->at < scan->end && *scan->at >= '0' && *scan->at <= '9') {
        scan->at++;
    }
    return (size_t)(scan->at - first);
}

static bool scan_unicode_escape(scanner *scan) {
    char digits[5] = {0};
    if (scan->end - scan->at >= 4) {
        memcpy(digits, scan->at, 4);
    }
    if (strspn(digits, "0123456789abcdefABCDEF") != 4) {
        return refuse(scan, scan->at - 2, "\\u needs four hex digits");
    }
    return strcmp(digits, "0000") != 0 || refuse(scan, scan->at - 2, "text cannot hold \\u0000");
}

static bool scan_string(scanner *scan) {
    const char *first = scan->at++;
    while (scan->at < scan->end) {
        unsigned char letter = (unsigned char)*scan->at++;
        if (letter == '"') {
            return true;
        }
        if (letter < ' ') {
            return refuse(scan, scan->at - 1, "a line break or control character inside a string");
        }
        if (letter == '\\' && scan->at < scan->end) {
            char escaped = *scan->at++;
            if (!escaped || !strchr("\"\\/bfnrtu", escaped)) {
                return refuse(scan, scan->at - 2, "an unknown escape; write a backslash as \\\\");
            }
            if (escaped == 'u' && !scan_unicode_escape(scan)) {
                return false;
            }
        }
    }
    return refuse(scan, first, "this string is never closed");
}

static bool scan_number(scanner *scan) {
    const char *first = scan->at;
    skip_one(scan, '-');
    size_t digits = skip_digits(scan);
    bool sound = digits == 1 || (digits > 1 && *(scan->at - digits) != '0');
    const char *integer_end = scan->at;
    if (skip_one(scan, '.')) {
        sound &= skip_digits(scan) > 0;
    }
    if (skip_one(scan, 'e') || skip_one(scan, 'E')) {
        if (!skip_one(scan, '+')) {
            skip_one(scan, '-');
        }
        sound &= skip_digits(scan) > 0;
    }
    size_t length = (size_t)(scan->at - first);
    if (!sound || length > LONGEST_NUMBER) {
        return refuse(scan, first, sound ? "a number of over 63 characters" : "a malformed number");
    }
    if (digits > EXACT_DIGITS && scan->at == integer_end) {
        long_integer *noted = ff_array_push(&scan->long_integers);
        if (!noted) {
            return ff_fail_memory(scan->error);
        }
        *noted = (long_integer){scan->numbers, first, length};
    }
    scan->numbers++;
    return true;
}

static bool scan_word(scanner *scan) {
    static const char *const words[] = {"true", "false", "null"};
    size_t left = (size_t)(scan->end - scan->at);
    for (size_t index = 0; index < FF_COUNT(words); index++) {
        size_t length = strlen(words[index]);
        if (length <= left && memcmp(scan->at, words[index], length) == 0) {
            scan->at += length;
            return true;
        }
    }
    return refuse(scan, scan->at,
                  "expected a string in double quotes, a finite number, true, false or null");
}

static bool scan_scalar(scanner *scan) {
    char letter = *scan->at;
    if (letter == '"') {
        return scan_string(scan);
    }
    return letter == '-' || (letter >= '0' && letter <= '9') ? scan_number(scan) : scan_word(scan);
}

// Checks each token, and measures the depth and the count of values.
static bool scan_tokens(scanner *scan, uint64_t most_depth, uint64_t most_values) {
    int64_t depth = 0;
    int64_t values = 0;
    char previous = 0;
    while (scan->at < scan->end) {
        char letter = *scan->at;
        if (is_space(letter)) {
            scan->at++;
            continue;
        }
        if (letter == ']' || letter == '}') {
            if (previous == ',' || --depth < 0) {
                return refuse(scan, scan->at, depth < 0 ? "nothing to close" : "a trailing comma");
            }
            scan->at++;
        } else if (letter == '[' || letter == '{') {
            if ((uint64_t)++depth > most_depth) {
                return ff_fail(scan->error, FF_ERR_OVER_LIMIT,
                               "the JSON is nested more than %" PRIu64 " levels deep", most_depth);
            }
            values++;
            scan->at++;
        } else if (letter == ',' || letter == ':') {
            values -= letter == ':' && previous == '"'; // that string was a key
            scan->at++;
        } else if (scan_scalar(scan)) {
            values++;
        } else {
            return false;
        }
        previous = letter;
    }
    if ((uint64_t)values > most_values) {
        return ff_fail(scan->error, FF_ERR_OVER_LIMIT, "the JSON has more than %" PRIu64 " values",
                       most_values);
    }
    return (depth == 0 && previous) || refuse(scan, scan->end, "the text ends too soon");
}

static bool refuse_repeat(const cJSON *member, ff_error *error) {
    ff_error_set(error, FF_ERR_REPEATED_FIELD, "\"%s\" is given twice", member->string);
    return ff_fail_within(error, "%s", member->string);
}

static bool check_many_keys(const cJSON *object, ff_error *error) {
    ff_map seen = {0};
    bool sound = true;
    for (cJSON *member = object->child; sound && member; member = member->next) {
        size_t before = seen.count;
        sound = (ff_map_put(&seen, FF_KEY(member->string), member) || ff_fail_memory(error)) &&
                (seen.count > before || refuse_repeat(member, error));
    }
    ff_map_free(&seen);
    return sound;
}

static bool check_keys(const cJSON *object, ff_error *error) {
    size_t count = 0;
    FF_JSON_EACH(member, object) {
        if (++count > FEW_MEMBERS) {
            return check_many_keys(object, error);
        }
        for (const cJSON *other = object->child; other != member; other = other->next) {
            if (*other->string == *member->string && strcmp(other->string, member->string) == 0) {
                return refuse_repeat(member, error);
            }
        }
    }
    return true;
}

static bool check_number(scanner *scan, cJSON *number) {
    size_t ordinal = scan->numbers++;
    if (scan->next_long_integer < scan->long_integers.count &&
        scan->long_integers.items[scan->next_long_integer].ordinal == ordinal) {
        const long_integer *noted = &scan->long_integers.items[scan->next_long_integer++];
        number->valuestring = strndup(noted->text, noted->length);
        return number->valuestring || ff_fail_memory(scan->error);
    }
    return isfinite(number->valuedouble) ||
           ff_fail(scan->error, FF_ERR_INVALID_VALUE, "a number is too large to be finite");
}

static bool check_tree(scanner *scan, cJSON *value) {
    if (value->type == cJSON_Number) {
        return check_number(scan, value);
    }
    if (value->type == cJSON_Object && !check_keys(value, scan->error)) {
        return false;
    }
    size_t index = 0;
    for (cJSON *child = value->child; child; child = child->next, index++) {
        if (!check_tree(scan, child)) {
            return child->string ? ff_fail_within(scan->error, "%s", child->string)
                                 : ff_fail_within(scan->error, "%zu", index);
        }
    }
    return true;
}

static bool build_tree(scanner *scan, cJSON **root) {
    const char *stop = scan->start;
    errno = 0;
    *root = cJSON_ParseWithLengthOpts(scan->start, (size_t)(scan->end - scan->start), &stop, false);
    if (!*root && errno == ENOMEM) {
        return ff_fail_memory(scan->error);
    }
    if (!*root) {
        return refuse(scan, stop, "a missing or stray comma, colon or bracket, or a bad escape");
    }
    while (stop < scan->end && is_space(*stop)) {
        stop++;
    }
    scan->numbers = 0;
    return stop == scan->end ? check_tree(scan, *root)
                             : refuse(scan, stop, "more text follows the value");
}

cJSON *ff_json_parse(ff_bytes text, const ff_limits *limits, ff_error *error) {
    static const char mark[] = "\xEF\xBB\xBF";
    if (limits && text.size > limits->json_bytes) {
        ff_error_set(error, FF_ERR_TOO_LARGE, "the JSON has more than %" PRIu64 " bytes",
                     limits->json_bytes);
        return NULL;
    }
    const char *start = text.data ? (const char *)text.data : "";
    const char *end = start + text.size;
    if (text.size >= strlen(mark) && memcmp(start, mark, strlen(mark)) == 0) {
        start += strlen(mark);
    }
    scanner scan = {.start = start, .at = start, .end = end, .error = error};
    const char *valid_end = start + ff_utf8_valid_prefix(start, (size_t)(end - start));
    uint64_t depth = limits && limits->json_depth < CJSON_NESTING_LIMIT ? limits->json_depth
                                                                        : CJSON_NESTING_LIMIT;
    cJSON *root = NULL;
    bool sound = (valid_end == end || refuse(&scan, valid_end, "the text is not UTF-8")) &&
                 scan_tokens(&scan, depth, limits ? limits->json_values : UINT64_MAX) &&
                 build_tree(&scan, &root);
    free(scan.long_integers.items);
    if (!sound) {
        cJSON_Delete(root);
        return NULL;
    }
    return root;
}

const cJSON *ff_json_member(const cJSON *object, const char *key) {
    FF_JSON_EACH(member, object) {
        if (member->string && *member->string == *key && strcmp(member->string, key) == 0) {
            return cJSON_IsNull(member) ? NULL : member;
        }
    }
    return NULL;
}
