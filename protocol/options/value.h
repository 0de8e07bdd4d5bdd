// Reads the text after a flag as that flag's type.
#pragma once

#include "protocol/options/options.h"

// `source` is how messages name the flag or its variable. A list's value is one of its items.
cJSON *ff_flag_read(const ff_flag *flag, const char *source, const char *text, ff_error *error);
// Says that it needs one, and is false.
bool ff_fail_without_value(const ff_flag *flag, const char *source, ff_error *error);

// Whether `word` is one of `choices`, such as "get|put".
bool ff_choices_include(const char *choices, const char *word);
