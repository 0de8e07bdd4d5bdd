// A first pass over a URDF file. urdfdom forgets the order and the lines of what it reads, and it
// drops a link's visuals over a fault in its inertia. So this notes the former, and writes out for
// it only what a picture depends on.
#pragma once

#include "server/importer/context/import.h"

enum { FF_MOST_URDF_LINKS = 10000 };

typedef struct {
    const char *name;
    bool has_color;
    float color[4];      // linear
    const char *texture; // or NULL
} ff_urdf_material;

typedef struct {
    size_t line;
    const ff_urdf_material *material; // may be NULL, or only a name
} ff_outlined_visual;

typedef struct {
    const char *name;
    size_t first_visual, visual_count;
} ff_outlined_link;

// Names that the file leaves out are empty.
typedef struct {
    const char *name, *parent, *child;
    size_t line;
} ff_outlined_joint;

// Starts as {0}. Lists are in the file's order.
typedef struct {
    ff_buffer text; // for urdfdom
    FF_ARRAY(ff_outlined_link) links;
    FF_ARRAY(ff_outlined_visual) visuals;
    FF_ARRAY(ff_outlined_joint) joints;
    ff_map materials; // the first definition of each name
} ff_urdf_outline;

// The text from its first element on, past a byte-order mark, declarations and comments.
ff_bytes ff_skip_xml_prolog(ff_bytes text);

// Reads `import->file`, and refuses Xacro. Free the outline even on failure.
bool ff_urdf_outline_read(ff_import *import, ff_urdf_outline *outline);
void ff_urdf_outline_free(ff_urdf_outline *outline);
