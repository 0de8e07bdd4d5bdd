#include "renderer/cpu/draw/seen_surfaces.h"

static bool shows_translucent(const ff_seen_surfaces *seen) {
    return seen->visible->buckets & FF_BUCKETS_TRANSLUCENT;
}

static const ff_surfaces *find(ff_seen_surfaces *seen, uint32_t buckets, const ff_surfaces *under,
                               ff_surfaces *found) {
    ff_surface_query query = {seen->visible, buckets, seen->offset,
                              .least_alpha = seen->lighting->view.solid_alpha};
    bool fine =
        found->depths || (ff_borrow_surfaces(&seen->workshop->pool, &seen->visible->frustum,
                                             seen->numbered, found) &&
                          ff_find_surfaces(seen->workshop, seen->bins, &query, under, found));
    return fine ? found : NULL;
}

const ff_surfaces *ff_solid_surfaces(ff_seen_surfaces *seen) {
    return find(seen, FF_BUCKETS_OPAQUE, NULL, &seen->solids);
}

const ff_surfaces *ff_all_surfaces(ff_seen_surfaces *seen) {
    const ff_surfaces *solids = ff_solid_surfaces(seen);
    return solids && shows_translucent(seen)
               ? find(seen, FF_BUCKETS_TRANSLUCENT, solids, &seen->all)
               : solids;
}

static const ff_planes *relief_of(ff_seen_surfaces *seen, const ff_surfaces *surfaces,
                                  ff_planes *relief) {
    bool fine = relief->channels[0] ||
                (surfaces && ff_find_relief(seen->workshop, seen->visible, seen->lighting, surfaces,
                                            seen->offset, relief));
    return fine ? relief : NULL;
}

const ff_planes *ff_solid_relief(ff_seen_surfaces *seen) {
    return relief_of(seen, ff_solid_surfaces(seen), &seen->solid_relief);
}

const ff_planes *ff_whole_relief(ff_seen_surfaces *seen) {
    if (!shows_translucent(seen) && !seen->splats) {
        return ff_solid_relief(seen);
    }
    const ff_planes *relief = relief_of(seen, ff_all_surfaces(seen), &seen->relief);
    if (relief && seen->splats) {
        ff_add_splat_relief(seen->splats, relief);
    }
    return relief;
}

void ff_seen_surfaces_give_back(ff_seen_surfaces *seen) {
    ff_pool *pool = &seen->workshop->pool;
    ff_give_surfaces_back(pool, &seen->solids);
    ff_give_surfaces_back(pool, &seen->all);
    ff_give_planes_back(pool, &seen->solid_relief);
    ff_give_planes_back(pool, &seen->relief);
}
