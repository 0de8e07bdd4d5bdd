// The CPU back end at the width that this folder is compiled for.
#pragma once

#include "renderer/cpu/cpu.h"

// `instructions` names that width, and outlives the back end.
bool ff_cpu_start(const ff_cpu_desc *desc, const char *instructions, ff_backend **backend,
                  ff_error *error);
