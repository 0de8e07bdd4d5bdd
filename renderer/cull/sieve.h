// A conservative depth rasteriser on the CPU that tells which triangles may show. It is about ten
// times cheaper per triangle than llvmpipe's set-up, and removes those that face away, cover no
// pixel centre or lie behind others.
//
// The device rounds positions and depths in its own way, so every test has a tolerance. A triangle
// is kept if it may cover a pixel and may be the nearest there; it hides others only where it
// surely covers, and at the farthest depth that it may have.
#pragma once

#include "protocol/base/buffer.h"
#include "renderer/cull/projection.h"

// Starts as {0}.
typedef struct {
    ff_projection projection;
    uint32_t stride;        // floats a row
    FF_ARRAY(float) depths; // as in the depth buffer; the device's will be greater, or both nothing
} ff_sieve;

// A mesh as the camera sees it.
typedef struct {
    const ff_mesh *mesh;
    float to_camera[3][4];
    float slack; // metres by which the device's position of a vertex may differ from ours
    bool mirrored, two_sided, occludes;
} ff_sieve_mesh;

// It needs a perspective projection, and a processor with AVX2.
bool ff_sieve_can_run(const ff_projection *projection);
// False if there is no memory.
bool ff_sieve_start(ff_sieve *sieve, const ff_projection *projection);
// A bit for each of the cluster's triangles that may show. Give near clusters first.
uint64_t ff_sieve_cluster(ff_sieve *sieve, const ff_sieve_mesh *seen, const ff_cluster *cluster);
// Pushes the depths back by a further margin, so that the device's depth buffer can start from
// them and shade little that is hidden: a depth pre-pass at no cost.
void ff_sieve_relax(ff_sieve *sieve);
void ff_sieve_free(ff_sieve *sieve);
