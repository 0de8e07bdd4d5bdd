// Turns a film into the lit and unlit colour that the rasteriser's last steps finish. For C and
// C++.
#pragma once

#include "renderer/cpu/post/finish.h"
#include "renderer/trace/film.h"

// Writes an area into the first sample of a canvas that has unlit colour. Of `finish` it reads the
// lighting and the background.
void ff_develop(const ff_film *film, const ff_finish *finish, ff_area area,
                const ff_canvas *canvas);
