// Colours as people type them in an address or on a command line.
#pragma once

enum { FF_HEX_COLOR_SIZE = sizeof "#rrggbbaa" };

// Spells a CSS name, or hex digits with or without a #, as a colour field takes it, in `hex`.
// Returns that, or else `text` itself.
const char *ff_spell_color(const char *text, char hex[FF_HEX_COLOR_SIZE]);
