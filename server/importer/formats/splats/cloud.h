// Makes a model of the Gaussian splats that a reader finds, one after another.
#pragma once

#include "protocol/pack/splats.h"
#include "server/importer/context/import.h"

enum { FF_MOST_HARMONICS = FF_HARMONICS_A_GROUP * FF_MOST_HARMONIC_GROUPS };

// The first spherical harmonic, which is constant.
#define FF_MEAN_HARMONIC 0.28209479177387814

// A splat as it is read. Any of its numbers may be infinite or no number.
typedef struct {
    ff_vec3 centre;
    double size[3];
    double rotation[4]; // x, y, z, w; of any length
    double opacity;
    double colors[FF_MOST_HARMONICS][3]; // the mean colour, and then the other coefficients
    uint32_t id;
} ff_read_splat;

typedef struct {
    size_t count;
    uint32_t harmonics; // of a channel, with the mean; any number from 1
    bool antialiased, has_ids;
    // Is called for each index in turn. `splat` holds zeros at first, and then what it last wrote.
    bool (*read)(void *context, size_t index, ff_read_splat *splat);
    void *context;
} ff_splat_source;

bool ff_import_splats(ff_import *import, const ff_splat_source *source);
