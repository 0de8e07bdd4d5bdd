// Formats by their names and by file extensions. Both give FF_FORMAT_COUNT for what is unknown.
#pragma once

#include "protocol/codec/format.h"

ff_format ff_format_named(const char *name);
ff_format ff_format_of_path(const char *path);
