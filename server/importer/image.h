// An ordinary picture as an asset.
#pragma once

#include "server/importer/context/format.h"

extern const ff_file_format ff_format_image;
