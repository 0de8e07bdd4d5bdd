// JSON Schema 2020-12, which is also OpenAPI 3.1's dialect, from field tables. A type with a name
// is a component of that name; a merge patch on it is a component named NAMEPatch. Any thread.
#pragma once

#include "protocol/fields/type.h"
#include "protocol/json/writer.h"

// A whole schema document for `type`, with the components that it needs under $defs.
void ff_schema_write(ff_json_writer *json, const ff_type *type);

// Adds to the open object, which is OpenAPI's components/schemas, a member for each of the named
// `types` and for every component that they need.
void ff_schema_write_components(ff_json_writer *json, const ff_type *const *types, size_t count);
