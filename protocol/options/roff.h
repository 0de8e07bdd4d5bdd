// Text and flags in a manual page.
#pragma once

#include <stdio.h>

#include "protocol/options/options.h"

// Writes `text` as roff, with `line_break` for each newline.
void ff_print_roff(const char *text, const char *line_break, FILE *out);
// The flag, its value and its help, with no end to the last line.
void ff_print_roff_flag(const ff_flag *flag, FILE *out);
