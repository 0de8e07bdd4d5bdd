// What the readers of polygon formats share.
#pragma once

#include "server/importer/context/import.h"

// Clipping ears takes quadratic time or worse, so larger polygons are cut as if they were convex.
enum { FF_MOST_CONCAVE_CORNERS = 1024 };

// Cuts a polygon of three or more corners, which may be concave, into `count` − 2 triangles that
// turn the same way. `corners` are vertices of `positions`; `places` receives places in `corners`.
// False if it is concave and too large, so that the triangles spill over its outline.
bool ff_polygon_cut(const float *positions, const uint32_t *corners, size_t count,
                    uint32_t *places);
void ff_warn_of_large_polygon(ff_import *import);

// Exporters write zeros or NaN for normals that they lack. Each such takes that of a triangle.
void ff_fill_normals(const float *positions, const uint32_t *indices, size_t index_count,
                     float *normals);

enum { FF_ORIGIN_SAMPLES = 63 };

// A point near most of a model's vertices, of which these are a sample, if floats would lose their
// detail; else zero. Reorders the samples.
ff_vec3 ff_choose_origin(ff_vec3 *samples, size_t count);

typedef enum { FF_COLORS_LINEAR, FF_COLORS_SRGB, FF_COLORS_INTEGER } ff_color_encoding;

// Makes `count` RGBA colours linear and opaque. Integers are sRGB, of 8 bits unless one needs 16.
// The others run from 0 to 1, unless they plainly count as integers do.
void ff_decode_colors(float *colors, size_t count, ff_color_encoding encoding);

// Adds the matte, double-sided material of a surface that has none: grey, or white if colours or a
// texture will tint it.
ff_material *ff_add_plain_material(ff_import *import, bool tinted);

// Gives `mesh` the `origin` of `source`, and a copy of its vertex `chosen[i]` as vertex i.
bool ff_gather_vertices(ff_import *import, const ff_mesh *source, const uint32_t *chosen,
                        size_t count, ff_mesh *mesh);
