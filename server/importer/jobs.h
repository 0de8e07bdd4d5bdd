// The work that the daemon may ask of the importer.
#pragma once

#include "server/importer/context/import.h"

// Does `import->job`: writes the result to the descriptor `product`, and appends a JSON object to
// `report`. `text` is the job's, or empty.
bool ff_run_job(ff_import *import, const char *text, int product, ff_buffer *report);
