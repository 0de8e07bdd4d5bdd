// Open Image Denoise 2, which is loaded when it is first wanted: the library that
// FARFRAME_DENOISER names, or else the one that the dynamic linker finds.
#pragma once

#include "renderer/trace/crew.h"
#include "renderer/trace/film.h"

// Denoises the film's light, and sets `done` unless the library is neither named nor installed.
bool ff_oidn_denoise(const ff_crew *crew, const ff_film *film, bool *done, ff_error *error);
