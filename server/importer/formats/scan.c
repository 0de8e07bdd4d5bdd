#include "server/importer/formats/scan.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

// A double holds integers of this many digits, and these powers of ten, exactly.
enum { EXACT_DIGITS = 15, LONGEST_NUMBER = 400 };
static const double powers_of_ten[EXACT_DIGITS + 1] = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

static bool is_space(uint8_t byte) {
    return byte <= ' ';
}

ff_bytes ff_scan_skip_bom(ff_bytes text) {
    bool marked = text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0;
    return marked ? ff_scan_skip(text, 3) : text;
}

ff_bytes ff_scan_trim(ff_bytes text) {
    while (text.size > 0 && is_space(text.data[0])) {
        text = ff_scan_skip(text, 1);
    }
    return ff_scan_trim_end(text);
}

ff_bytes ff_scan_trim_end(ff_bytes text) {
    while (text.size > 0 && is_space(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

ff_bytes ff_scan_line(ff_bytes *rest) {
    ff_bytes line = {rest->data, 0};
    while (line.size < rest->size && line.data[line.size] != '\n' && line.data[line.size] != '\r') {
        line.size++;
    }
    size_t left = rest->size - line.size;
    size_t ending = left >= 2 && memcmp(line.data + line.size, "\r\n", 2) == 0 ? 2 : left > 0;
    *rest = ff_scan_skip(*rest, line.size + ending);
    return line;
}

ff_bytes ff_scan_word(ff_bytes *rest) {
    size_t start = 0;
    while (start < rest->size && is_space(rest->data[start])) {
        start++;
    }
    size_t end = start;
    while (end < rest->size && !is_space(rest->data[end])) {
        end++;
    }
    ff_bytes word = {rest->data + start, end - start};
    *rest = ff_scan_skip(*rest, end);
    return word;
}

bool ff_scan_equals(ff_bytes word, const char *text) {
    return word.size == strlen(text) && strncasecmp((const char *)word.data, text, word.size) == 0;
}

bool ff_scan_is_among(ff_bytes word, const char *words) {
    ff_bytes rest = {(const uint8_t *)words, strlen(words)};
    while (rest.size > 0) {
        ff_bytes next = ff_scan_word(&rest);
        if (next.size == word.size &&
            strncasecmp((const char *)next.data, (const char *)word.data, word.size) == 0) {
            return true;
        }
    }
    return false;
}

bool ff_scan_holds(ff_bytes content, size_t reach, const char *text) {
    return memmem(content.data, content.size < reach ? content.size : reach, text, strlen(text));
}

// Nearly every number in a large file is like -12.345, for which one exact division is correctly
// rounded and several times quicker than strtod.
static bool scan_plain_decimal(ff_bytes word, double *number) {
    bool negative = word.data[0] == '-';
    uint64_t digits = 0;
    size_t count = 0;
    size_t point = SIZE_MAX;
    for (size_t i = negative; i < word.size; i++) {
        unsigned digit = word.data[i] - (unsigned)'0';
        if (digit <= 9 && count < EXACT_DIGITS) {
            digits = digits * 10 + digit;
            count++;
        } else if (word.data[i] == '.' && point == SIZE_MAX) {
            point = count;
        } else {
            return false;
        }
    }
    double magnitude = (double)digits / powers_of_ten[point == SIZE_MAX ? 0 : count - point];
    *number = negative ? -magnitude : magnitude;
    return count > 0;
}

bool ff_scan_number(ff_bytes word, double *number) {
    if (word.size == 0 || word.size >= LONGEST_NUMBER) {
        return false;
    }
    if (scan_plain_decimal(word, number)) {
        return true;
    }
    char text[LONGEST_NUMBER];
    memcpy(text, word.data, word.size);
    text[word.size] = '\0';
    char *end = NULL;
    *number = strtod(text, &end);
    // Windows prints what is not finite as in "-1.#IND".
    const bool is_lost = *end == '#' && end > text && end[-1] == '.';
    *number = is_lost ? NAN : *number;
    return is_lost || end == text + word.size;
}

bool ff_scan_loose_number(ff_bytes word, double *number) {
    if (ff_scan_number(word, number)) {
        return true;
    }
    uint8_t copy[LONGEST_NUMBER];
    const uint8_t *comma = memchr(word.data, ',', word.size);
    if (!comma || word.size > sizeof copy) {
        return false;
    }
    memcpy(copy, word.data, word.size);
    copy[comma - word.data] = '.';
    return ff_scan_number((ff_bytes){copy, word.size}, number);
}
