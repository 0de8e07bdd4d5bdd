// What this machine offers a private daemon, for farframe doctor.
#pragma once

#include "protocol/base/error.h"

// Prints the programs and the EGL devices, and what keeps a GPU from being used. Fails if a program
// is missing or crashes.
bool ff_examine_machine(ff_error *error);
