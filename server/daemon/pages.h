// What the daemon prints instead of running: help, version, manual page and shell completion.
#pragma once

#include <stdio.h>

#include "protocol/options/options.h"

typedef void ff_page_printer(const ff_flag *flags, FILE *out);

// NULL unless the flag asks for one of them.
ff_page_printer *ff_page_for_flag(const char *flag);
