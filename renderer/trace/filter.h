// Takes the noise out of a film's pictures. Pixels are averaged as far as their noise explains
// their difference, and their albedo, normal and distance agree (after Schied and others,
// "Spatiotemporal Variance-Guided Filtering").
#pragma once

#include "renderer/trace/crew.h"
#include "renderer/trace/film.h"

// A pixel spans `pixel_size`[0] metres, and [1] more for each metre of distance.
void ff_filter_light(const ff_crew *crew, ff_film *film, const float pixel_size[2], float exposure);
// What comes through glass, and the ground's shadow.
void ff_filter_background(const ff_crew *crew, ff_film *film);
