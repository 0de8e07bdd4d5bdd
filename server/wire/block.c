#include "server/wire/block.h"

enum { OFFER_SHIFT = 32 };

_Static_assert(sizeof(ff_progress) <= FF_FIRST_VIEW_OFFSET, "the planes follow the progress");
_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "two processes cannot share a lock of the runtime's");

void ff_progress_offer(ff_progress *progress, uint32_t views) {
    atomic_store(&progress->claimed_at, 0);
    atomic_store(&progress->abandoned, false);
    atomic_store(&progress->claims, (uint64_t)views << OFFER_SHIFT);
}

bool ff_progress_claim(ff_progress *progress, double now) {
    uint64_t claims = atomic_load(&progress->claims);
    do {
        if ((uint32_t)claims >= claims >> OFFER_SHIFT) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&progress->claims, &claims, claims + 1));
    atomic_store(&progress->claimed_at, now);
    return true;
}

uint32_t ff_progress_claimed(const ff_progress *progress) {
    return (uint32_t)atomic_load(&progress->claims);
}

uint32_t ff_progress_withdraw(ff_progress *progress, uint32_t kept) {
    uint64_t claims = atomic_load(&progress->claims);
    uint64_t offer;
    do {
        offer = FF_MAX((uint32_t)claims, FF_MIN(kept, claims >> OFFER_SHIFT));
    } while (!atomic_compare_exchange_weak(&progress->claims, &claims,
                                           offer << OFFER_SHIFT | (uint32_t)claims));
    return (uint32_t)offer;
}

ff_plane_layout ff_lay_out_planes(const ff_view *view) {
    ff_plane_layout layout = {0};
    size_t pixels = (size_t)view->camera.width * view->camera.height;
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        if (view->outputs & FF_BIT(output)) {
            size_t size = pixels * ff_output_pixel_size(output);
            layout.offsets[output] = layout.size;
            layout.sizes[output] = size;
            layout.size += ff_align_plane(size);
        }
    }
    return layout;
}

ff_plane_places ff_place_planes(const ff_plane_layout *layout, uint64_t offset) {
    ff_plane_places places = {0};
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        places.offsets[output] = offset + layout->offsets[output];
    }
    return places;
}
