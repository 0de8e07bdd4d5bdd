#include "renderer/prepare/prepared.h"

#include "renderer/prepare/projection.h"
#include "renderer/prepare/repaint.h"

bool ff_moves_since(const ff_stage *stage, ff_stage_version version, ff_moves *moves) {
    size_t first = stage->moves.count;
    while (first > 0 && stage->moves.items[first - 1].revision > version.revision) {
        first--;
    }
    *moves = (ff_moves){.count = stage->moves.count - first};
    moves->items = moves->count ? stage->moves.items + first : NULL;
    return version.form == stage->form && version.revision >= stage->moves_since;
}

static bool note_version(ff_stage_version *version, const ff_stage *stage, bool done) {
    *version = done ? (ff_stage_version){stage->form, stage->revision} : (ff_stage_version){0};
    return done;
}

static bool update_batches(ff_prepared *prepared, const ff_stage *stage) {
    ff_moves moves;
    bool translucent = false;
    bool repainted =
        prepared->makeup != 0 && ff_moves_since(stage, prepared->batches_version, &moves) &&
        ff_batches_repaint(&prepared->batches, stage, moves.items, moves.count, &translucent);
    if (!repainted || translucent) {
        prepared->casters_version = (ff_stage_version){0};
    }
    prepared->sortings += !repainted;
    return repainted || ff_batches_build(&prepared->batches, stage);
}

bool ff_prepare_batches(ff_prepared *prepared, const ff_stage *stage) {
    prepared->stage = stage;
    bool fine = ff_prepared_fits(prepared, stage) || update_batches(prepared, stage);
    prepared->makeup = fine ? stage->makeup : 0;
    return note_version(&prepared->batches_version, stage, fine);
}

bool ff_prepare(ff_prepared *prepared, const ff_stage *stage) {
    if (!ff_prepare_batches(prepared, stage)) {
        return false;
    }
    ff_moves moves;
    if (ff_moves_since(stage, prepared->version, &moves)) {
        return moves.count == 0 ||
               note_version(&prepared->version, stage,
                            ff_item_tree_move(&prepared->tree, stage, moves.items, moves.count));
    }
    return note_version(&prepared->version, stage, ff_item_tree_build(&prepared->tree, stage));
}

bool ff_prepare_casters(ff_prepared *prepared) {
    const ff_stage *stage = prepared->stage;
    if (!ff_prepare(prepared, stage)) {
        return false;
    }
    ff_moves moves;
    bool known = ff_moves_since(stage, prepared->casters_version, &moves);
    if (known && moves.count == 0) {
        return true;
    }
    prepared->slab = known ? prepared->slab : (ff_slab_finding){0};
    prepared->casters = ff_find_casters(stage, &prepared->tree, &prepared->slab);
    if (known) {
        ff_change_log_move(&prepared->changes, stage, &prepared->batches, moves.items, moves.count);
    }
    return note_version(&prepared->casters_version, stage,
                        known ||
                            ff_change_log_compare(&prepared->changes, stage, &prepared->batches));
}

void ff_prepared_forget(ff_prepared *prepared, const void *mesh_or_texture) {
    prepared->makeup = 0;
    prepared->version = prepared->casters_version = (ff_stage_version){0};
    ff_change_log_forget(&prepared->changes, mesh_or_texture);
}

void ff_prepared_free(ff_prepared *prepared) {
    ff_batches_free(&prepared->batches);
    ff_item_tree_free(&prepared->tree);
    ff_change_log_free(&prepared->changes);
}

bool ff_prepared_find(const ff_prepared *prepared, const ff_frustum *frustum, double margin,
                      bool casters, ff_keyed_list *found) {
    const ff_batches *batches = &prepared->batches;
    ff_volume seen = ff_volume_of(frustum, margin + batches->widest / 2);
    ff_affine to_camera = ff_rigid_inverse(&frustum->camera_to_world);
    ff_item_query query = {prepared->stage, batches,
                           ff_volume_before(&seen, &to_camera, batches->longest_normal), casters};
    return ff_item_tree_find(&prepared->tree, &query, found) > 0;
}
