#include "renderer/scene/lettering.h"

#include "protocol/text/text.h"

// What a scene's texts share, whatever their sizes in the picture: about 6 MiB.
enum { SPARE_TEXELS = 1 << 20 };

struct ff_lettering {
    ff_resource *resource;
    const char *text;
    ff_texture *shown; // the one that its material has
    ff_texture coarsest;
    int density, wanted;
    int finest; // that its length allows, as far as is known
};

typedef struct {
    const char *text;
    int density;
} setting;

bool ff_lettering_make(ff_resource *resource, const void *text, ff_error *error) {
    resource->lingers = true;
    if (!ff_text_set(ff_text_default_font(), text, FF_COARSEST_TEXT, &resource->arena,
                     &resource->pack, error)) {
        return false;
    }
    if (resource->pack.textures.count == 0) {
        return true;
    }
    ff_lettering *lettering = FF_NEW(&resource->arena, ff_lettering, 1);
    const char *copy = ff_arena_text(&resource->arena, text);
    if (!lettering || !copy) {
        return ff_fail_memory(error);
    }
    ff_texture *shown = (ff_texture *)resource->pack.textures.items;
    *lettering =
        (ff_lettering){resource, copy, shown, *shown, FF_COARSEST_TEXT, .finest = FF_FINEST_TEXT};
    resource->value = lettering;
    return true;
}

double ff_lettering_area(const ff_lettering *lettering) {
    return (double)lettering->coarsest.width * lettering->coarsest.height /
           (FF_COARSEST_TEXT * FF_COARSEST_TEXT);
}

double ff_lettering_spare_density(double area) {
    return exp2(floor(log2(SPARE_TEXELS / area) / 2));
}

// Densities double, but those of small text, of which there may be much, go in even steps. One of
// these also serves a need that is a little higher.
void ff_lettering_want(ff_lettering *lettering, double density) {
    enum { SMALL_TEXT = 64 };
    const double slack = 1.05;
    int wanted = FF_MAX(lettering->wanted, FF_COARSEST_TEXT);
    while (wanted * (wanted < SMALL_TEXT ? slack : 1) < density && wanted < lettering->finest) {
        wanted += wanted < SMALL_TEXT ? FF_COARSEST_TEXT : wanted;
    }
    lettering->wanted = wanted;
}

static bool make_finer(ff_resource *resource, const void *source, ff_error *error) {
    const setting *wanted = source;
    resource->lingers = true;
    return ff_text_set(ff_text_default_font(), wanted->text, wanted->density, &resource->arena,
                       &resource->pack, error);
}

bool ff_lettering_apply(ff_lettering *lettering, ff_error *error) {
    const setting wanted = {lettering->text, lettering->wanted};
    lettering->wanted = 0;
    if (wanted.density == 0 || wanted.density == lettering->density) {
        return true;
    }
    ff_resource *resource = lettering->resource;
    ff_resource *finer = NULL;
    if (wanted.density > FF_COARSEST_TEXT) {
        ff_digest key = resource->key;
        ff_digest_value(&key, wanted.density);
        finer = ff_library_obtain(resource->library, key, make_finer, &wanted, error);
        if (!finer) {
            return false;
        }
    }
    ff_resource_revise(resource, lettering->shown, finer);
    *lettering->shown = finer ? finer->pack.textures.items[0] : lettering->coarsest;
    lettering->density =
        (int)(FF_COARSEST_TEXT * lettering->shown->width / lettering->coarsest.width);
    if (lettering->density < wanted.density) {
        lettering->finest = lettering->density;
    }
    return true;
}
