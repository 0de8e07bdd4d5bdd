// Text in the default font, whose texture is only as fine as the view in hand needs. That follows
// from the scene and the view alone, and not from what was drawn before.
#pragma once

#include "renderer/scene/library.h"

typedef struct ff_lettering ff_lettering;

// An ff_resource_maker for a text. The resource's value is its lettering, or NULL if it is blank.
bool ff_lettering_make(ff_resource *resource, const void *text, ff_error *error);

// In square ems.
double ff_lettering_area(const ff_lettering *lettering);
// The density that texts of this area in all can have, however small they are seen.
double ff_lettering_spare_density(double area);

// Asks for at least this many texels an em, for the next ff_lettering_apply.
void ff_lettering_want(ff_lettering *lettering, double density);
// Gives the texture the finest density that was asked for since the last call, if any was.
bool ff_lettering_apply(ff_lettering *lettering, ff_error *error);
