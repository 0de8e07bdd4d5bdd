#include "renderer/cpu/draw/shadow_pages.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { PAGE_TEXELS = FF_PAGE_SIDE * FF_PAGE_SIDE };
// Those kept between shots, 64 MiB. Past that, the longest unused go until the fewer are left.
enum { MOST_PAGES = 4096, FEWER_PAGES = MOST_PAGES * 7 / 8 };
static const double NO_NEAR_PLANE = -1e30;

// All that a page's texels depend on but the casters. It has no padding.
typedef struct {
    ff_affine to_world;
    double focal, centre[2], near, far, least_opacity;
} page_key;

typedef struct {
    float texels[PAGE_TEXELS];
    page_key key;
    uint64_t shot;     // the latest that wanted it
    atomic_bool ready; // for that shot; until then one thread is at work on it
    bool drawn;
    uint64_t changes_seen;
} page;

struct ff_shadow_pages {
    float blank[PAGE_TEXELS];
    pthread_mutex_t lock; // for the next two, and the pages' `shot`
    ff_map by_key;
    FF_ARRAY(page *) all;
    uint64_t shot;

    const ff_geometry *geometry;
    const ff_shadow_set *set;
    float least_opacity;
    FF_ARRAY(ff_page_table) tables;
    FF_ARRAY(const float *) entries; // of all the tables
    _Atomic uint64_t triangles;
    atomic_bool failed;
};

ff_shadow_pages *ff_shadow_pages_create(void) {
    ff_shadow_pages *self = calloc(1, sizeof *self);
    if (self) {
        pthread_mutex_init(&self->lock, NULL);
    }
    return self;
}

void ff_shadow_pages_destroy(ff_shadow_pages **pages) {
    ff_shadow_pages *self = *pages;
    if (!self) {
        return;
    }
    for (size_t at = 0; at < self->all.count; at++) {
        free(self->all.items[at]);
    }
    ff_map_free(&self->by_key);
    free(self->all.items);
    free(self->tables.items);
    free(self->entries.items);
    pthread_mutex_destroy(&self->lock);
    free(self);
    *pages = NULL;
}

// Pages are laid out from the light's axis, wherever the map's window lies.
static int32_t start_in_page(double centre) {
    double start = fmod(-floor(centre), FF_PAGE_STEP);
    return (int32_t)(start < 0 ? start + FF_PAGE_STEP : start);
}

static ff_frustum frustum_of(const ff_shadow_pages *self, int shadow, int32_t index) {
    const ff_page_table *table = &self->tables.items[shadow];
    int32_t map = index / (table->across * table->across);
    ff_frustum frustum = ff_shadow_frustum(&self->set->fits.items[shadow], (uint32_t)map);
    frustum = ff_frustum_part(
        &frustum,
        (ff_rect){index % table->across * FF_PAGE_STEP - table->starts[0][map],
                  index / table->across % table->across * FF_PAGE_STEP - table->starts[1][map],
                  FF_PAGE_SIDE, FF_PAGE_SIDE});
    if (frustum.orthographic) { // floats need no range, which would change with the casters
        frustum.near = NO_NEAR_PLANE;
        frustum.far = INFINITY;
    }
    return frustum;
}

// Sets `ours` if the caller is to make it ready. NULL if there is no memory.
static page *claim(ff_shadow_pages *self, const page_key *key, bool *ours) {
    pthread_mutex_lock(&self->lock);
    page *found = ff_map_get(&self->by_key, key, sizeof *key);
    if (!found && ff_array_reserve(&self->all, self->all.count + 1)) {
        enum { LINE = 64 };
        found = aligned_alloc(LINE, (sizeof *found + LINE - 1) / LINE * LINE);
        if (found && ff_map_put(&self->by_key, key, sizeof *key, found)) {
            self->all.items[self->all.count++] = found;
            found->key = *key;
            found->shot = 0;
            found->drawn = false;
            found->changes_seen = 0;
        } else {
            free(found);
            found = NULL;
        }
    }
    *ours = found && found->shot != self->shot;
    if (*ours) {
        found->shot = self->shot;
        found->ready = false;
    }
    pthread_mutex_unlock(&self->lock);
    return found;
}

// Around the texels that are out of date, in whole vectors; all zero if there are none.
static ff_area find_changed(const ff_shadow_pages *self, page *own, const ff_frustum *frustum) {
    ff_changes changes = ff_changes_since(&self->geometry->prepared.changes, &own->changes_seen);
    if (!own->drawn || changes.everywhere) {
        return (ff_area){0, 0, FF_PAGE_SIDE, FF_PAGE_SIDE};
    }
    ff_rect texels;
    if (!ff_changed_texels(&changes, frustum, &texels)) {
        return (ff_area){0};
    }
    return (ff_area){texels.x & -FF_LANES, texels.y,
                     (int32_t)whole_vectors((uint32_t)(texels.x + texels.width)),
                     texels.y + texels.height};
}

static const float *find_page(void *pages, void *tools, int shadow, int32_t index) {
    ff_shadow_pages *self = pages;
    const ff_frustum frustum = frustum_of(self, shadow, index);
    const page_key key = {
        frustum.camera_to_world, frustum.fx, {frustum.cx, frustum.cy}, frustum.near, frustum.far,
        self->least_opacity};
    bool ours;
    page *found = claim(self, &key, &ours);
    if (ours) {
        ff_tools **spare = &((ff_tools *)tools)->spare;
        ff_cull_query view = {self->geometry, &frustum,
                              .area = find_changed(self, found, &frustum)};
        if (view.area.right) {
            found->drawn = ff_tools_obtain(spare) &&
                           ff_draw_depth_map(*spare, view, self->least_opacity,
                                             &(ff_surfaces){found->texels, NULL, FF_PAGE_SIDE},
                                             &self->triangles);
        }
        found->ready = true;
    }
    while (found && !found->ready) {
        sched_yield();
    }
    const float *texels = found && found->drawn ? found->texels : self->blank;
    if (texels == self->blank) {
        self->failed = true;
    }
    __atomic_store_n(&self->tables.items[shadow].pages[index], texels, __ATOMIC_RELEASE);
    return texels;
}

static ff_page_table table_of(const ff_shadow_fit *fit) {
    ff_page_table table = {.across = (int32_t)fit->side / FF_PAGE_STEP + 2};
    table.blank = (int32_t)fit->count * table.across * table.across;
    for (uint32_t map = 0; map < fit->count; map++) {
        for (int axis = 0; axis < 2; axis++) {
            table.starts[axis][map] = start_in_page(fit->windows[map].centre[axis]);
        }
    }
    return table;
}

bool ff_shadow_pages_start(ff_shadow_pages *pages, const ff_geometry *geometry,
                           const ff_shadow_set *set, ff_lighting *lighting) {
    pages->shot++;
    pages->geometry = geometry;
    pages->set = set;
    pages->least_opacity = lighting->view.solid_alpha;
    pages->triangles = 0;
    pages->failed = false;
    if (!ff_array_reserve(&pages->tables, set->fits.count)) {
        return false;
    }
    size_t count = 0;
    for (size_t at = 0; at < set->fits.count; at++) {
        pages->tables.items[at] = table_of(&set->fits.items[at]);
        count += (size_t)pages->tables.items[at].blank + 1;
    }
    if (!ff_array_reserve(&pages->entries, count)) {
        return false;
    }
    const float **entries = pages->entries.items;
    for (ff_page_table *table = pages->tables.items; table < pages->tables.items + set->fits.count;
         table++) {
        table->pages = memset(entries, 0, (size_t)table->blank * sizeof *entries);
        entries += table->blank;
        *entries++ = pages->blank;
    }
    lighting->shadows = set->records.items;
    lighting->page_tables = pages->tables.items;
    lighting->find_page = find_page;
    lighting->pages = pages;
    return true;
}

static int compare_latest_first(const void *left, const void *right) {
    const page *a = *(page *const *)left;
    const page *b = *(page *const *)right;
    return (a->shot < b->shot) - (a->shot > b->shot);
}

bool ff_shadow_pages_finish(ff_shadow_pages *pages, uint64_t *triangles) {
    *triangles += pages->triangles;
    if (pages->all.count > MOST_PAGES) {
        page **all = pages->all.items;
        qsort(all, pages->all.count, sizeof *all, compare_latest_first);
        while (pages->all.count > FEWER_PAGES && all[pages->all.count - 1]->shot != pages->shot) {
            page *oldest = all[--pages->all.count];
            ff_map_remove(&pages->by_key, &oldest->key, sizeof oldest->key);
            free(oldest);
        }
    }
    return !pages->failed;
}
