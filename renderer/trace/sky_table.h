// Where an environment is brighter than its mean, for rays to be aimed at. The rest of it is left
// to the rays that surfaces scatter (Karlik and others, "MIS Compensation"). For C and C++.
#pragma once

#include "renderer/cpu/shade/lighting.h"

// Cells in the panorama's layout, twice as many across as down. Starts as {0}.
typedef struct {
    int32_t rows;
    float *row_shares;  // from 0 to 1: where each row starts, and the end; NULL if the sky is even
    float *cell_shares; // the same within each row
} ff_sky_table;

// Replaces the table with one for the lighting's environment. False if there is no memory.
bool ff_sky_table_build(ff_sky_table *table, const ff_lighting *lighting);
void ff_sky_table_free(ff_sky_table *table);
