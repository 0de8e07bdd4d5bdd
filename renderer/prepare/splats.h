// The Gaussian splats that a shot may see, in clusters. Culling is conservative.
#pragma once

#include "protocol/pack/splats.h"
#include "renderer/backend.h"
#include "renderer/prepare/batches.h"
#include "renderer/prepare/cloud.h"

enum { FF_MOST_SEEN_SPLATS = 1 << 26 };

typedef struct {
    uint32_t cloud;
    uint32_t first; // of its mesh's splats; the last cluster may not be full
} ff_splat_cluster;

// Starts as {0}. Clusters are in the order of the items and their meshes, which settles ties.
typedef struct {
    FF_ARRAY(ff_seen_cloud) clouds;
    FF_ARRAY(ff_splat_cluster) clusters;
    ff_box bounds; // in the world, with the splats that the items' bounds leave out
    bool too_many;
} ff_seen_splats;

// `whole` is the picture of which the shot is a part. False if there is no memory, or too many.
bool ff_find_splats(ff_seen_splats *seen, const ff_batches *batches, const ff_shot *shot,
                    const ff_frustum *whole);
void ff_seen_splats_free(ff_seen_splats *seen);
