// A 3MF package while it is read. Each of its model parts numbers its own resources.
#pragma once

#include "server/importer/formats/builder/builder.h"
#include "server/importer/formats/threemf/rows.h"

typedef struct {
    const ff_xml *element;
    const struct ff_3mf_part *part;
    bool made;              // what follows has been read
    ff_pieces pieces;       // of an object
    const ff_xml **entries; // of a group of properties
    size_t entry_count;
    uint32_t first_slot; // of a group of materials, or the one slot of a texture's group
} ff_3mf_resource;

typedef struct ff_3mf_part {
    ff_xml_document *document;
    ff_3mf_rows rows;
    ff_map resources; // by their ids
} ff_3mf_part;

typedef struct {
    ff_import *import;
    ff_builder builder;
    ff_map parts; // by their paths
    FF_ARRAY(ff_phong_use) slots;
} ff_3mf;

// NULL, with a refusal, if the part has none of that id.
ff_3mf_resource *ff_3mf_find(ff_3mf *package, const ff_3mf_part *part, ff_bytes id);

// Gives the corner the colour or the texture coordinates of one of a group's properties, and gives
// the polygons its slot.
bool ff_3mf_paint(ff_3mf *package, ff_3mf_resource *group, uint32_t index, ff_polygons *polygons,
                  ff_corner *corner);
