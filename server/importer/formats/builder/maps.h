// A Phong material's textures. These formats keep opacity, roughness and metalness in images of
// their own, which are merged into the channels that glTF gives them.
#pragma once

#include "server/importer/formats/builder/phong.h"

bool ff_phong_add_maps(ff_phong_cache *cache, ff_phong_use use, ff_material *material);
