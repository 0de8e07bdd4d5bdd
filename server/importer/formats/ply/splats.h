// The PLY file that the training of Gaussian splats writes.
#pragma once

#include "server/importer/formats/ply/header.h"

bool ff_ply_holds_splats(const ff_ply_header *header);
bool ff_ply_read_splats(ff_import *import, const ff_ply_header *header);
