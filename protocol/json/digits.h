// The C++ library's conversion, which is far quicker than a search with printf and strtod.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { FF_DIGITS_SIZE = 32 };

// The fewest digits that are read back as this finite number, with an exponent only if it is huge
// or tiny.
void ff_double_digits(double value, char text[FF_DIGITS_SIZE]);
void ff_float_digits(float value, char text[FF_DIGITS_SIZE]);

#ifdef __cplusplus
}
#endif
