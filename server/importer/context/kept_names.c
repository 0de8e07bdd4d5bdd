// Gives a stored upload's parts, materials and animations the names that its description lists.
#include "server/importer/context/stages.h"

// From each name to its place in the list.
static bool map_names(ff_names names, ff_map *map) {
    bool done = true;
    for (size_t at = 0; done && at < names.count; at++) {
        done = ff_map_put(map, FF_KEY(names.items[at]), (void *)&names.items[at]);
    }
    return done;
}

static bool keep_name(const ff_map *listed, ff_map *present, const char **name,
                      const char *former_name) {
    if (former_name && !ff_map_get(listed, FF_KEY(*name)) &&
        ff_map_get(listed, FF_KEY(former_name))) {
        *name = former_name;
    }
    return ff_map_put(present, FF_KEY(*name), present);
}

// A name that nothing answers to any more goes to something that draws nothing.
static bool keep_names(ff_import *import, bool of_parts) {
    const ff_names names = of_parts ? import->earlier.parts : import->earlier.materials;
    const size_t count = of_parts ? import->nodes.count : import->materials.count;
    ff_map listed = {0};
    ff_map present = {0};
    bool done = map_names(names, &listed);
    for (size_t at = 0; done && names.count && at < count; at++) {
        done = of_parts ? keep_name(&listed, &present, &import->nodes.items[at].name,
                                    import->nodes.items[at].former_name)
                        : keep_name(&listed, &present, &import->materials.items[at].name,
                                    import->materials.items[at].former_name);
    }
    done = done || ff_fail_memory(import->error);
    for (size_t at = 0; done && at < names.count; at++) {
        const char *name = names.items[at];
        if (!ff_map_get(&present, FF_KEY(name))) {
            ff_import_warn(import,
                           "the %s \"%.120s\" is no longer found in the file, so it is empty",
                           of_parts ? "part" : "material", name);
            done = of_parts ? ff_import_add_node(import, name, FF_NO_INDEX) != NULL
                            : ff_import_add_material(import, name) != NULL;
        }
    }
    ff_map_free(&listed);
    ff_map_free(&present);
    return done;
}

// Release 1.0.0 called a Collada clip "CLIP_ANIMATION", or "combinedAnim_0".
static size_t find_animation(const ff_pack *pack, const ff_earlier_animation *wanted, size_t place,
                             const bool *taken) {
    size_t best = FF_NO_INDEX;
    double least = INFINITY;
    for (size_t step = 0; step < pack->animations.count; step++) {
        size_t at = (place + step) % pack->animations.count;
        const ff_animation *animation = &pack->animations.items[at];
        size_t length = strlen(animation->name);
        bool begins = strncmp(wanted->name, animation->name, length) == 0;
        if (begins && !wanted->name[length]) {
            return at;
        }
        double gap = fabs(ff_animation_duration(animation) - wanted->duration);
        double distance = begins && wanted->name[length] == '_' ? -(double)length
                                                                : fmin(gap, 1e6) + 1e-3 * taken[at];
        if (distance < least) {
            least = distance;
            best = at;
        }
    }
    return best;
}

// Those that are listed keep their places too, and any others follow them.
static bool keep_animations(ff_import *import) {
    ff_pack *pack = &import->pack;
    const ff_earlier_animation *listed = import->earlier.animations.items;
    size_t count = import->earlier.animations.count;
    ff_animation *kept = FF_IMPORT_NEW(import, ff_animation, count + pack->animations.count);
    bool *taken = kept ? FF_IMPORT_NEW(import, bool, pack->animations.count) : NULL;
    if (!taken) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        size_t found = find_animation(pack, &listed[at], at, taken);
        if (found != FF_NO_INDEX) {
            kept[at] = pack->animations.items[found];
            taken[found] = true;
        }
        kept[at].name = listed[at].name;
    }
    for (size_t at = 0; at < pack->animations.count; at++) {
        if (!taken[at]) {
            kept[count++] = pack->animations.items[at];
        }
    }
    pack->animations.items = kept;
    pack->animations.count = count;
    return true;
}

bool ff_import_keep_names(ff_import *import) {
    return !import->earlier.is_stored ||
           (keep_names(import, true) && keep_names(import, false) && keep_animations(import));
}
