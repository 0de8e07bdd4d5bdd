#include "protocol/json/digits.h"

#include <charconv>
#include <cmath>

template <typename Number> static void write_digits(Number value, char *text) {
    double size = std::fabs(value);
    bool is_plain = size == 0 || (size >= 1e-9 && size <= 1e15);
    auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
    *std::to_chars(text, text + FF_DIGITS_SIZE - 1, value, format).ptr = '\0';
}

void ff_double_digits(double value, char text[FF_DIGITS_SIZE]) {
    write_digits(value, text);
}

void ff_float_digits(float value, char text[FF_DIGITS_SIZE]) {
    write_digits(value, text);
}
