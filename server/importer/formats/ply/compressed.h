// The compressed PLY of Gaussian splats that SuperSplat and PlayCanvas's other tools write.
#pragma once

#include "server/importer/formats/ply/header.h"

bool ff_ply_is_compressed(const ff_ply_element *vertex);
bool ff_ply_read_compressed(ff_import *import, const ff_ply_header *header,
                            const ff_ply_element *vertex);
