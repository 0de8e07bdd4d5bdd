#include "renderer/cpu/draw/color.h"

#include "renderer/cpu/draw/blur.h"
#include "renderer/cpu/draw/relief_effects.h"

typedef struct {
    const ff_planes *rough, *values;
    ff_destination to;
    const ff_splat_picture *splats; // or NULL
    const ff_surfaces *solids;      // with them
} smoothing_pass;

static const float *wire_color(const ff_effects *effects) {
    return effects->wireframe.enabled && effects->wireframe.color.given
               ? effects->wireframe.color.value
               : NULL;
}

// With `fast` anti-aliasing, the picture is first finished into `rough`.
static bool borrow_planes(const ff_color_pass *pass, ff_finish *finish, ff_planes *rough) {
    const ff_effects *effects = pass->shot->effects;
    const bool glows = effects->bloom.enabled;
    const bool sums = glows || finish->rounds > 1;
    const bool smooths =
        finish->color.pixels && effects->antialias == FF_ANTIALIAS_FAST && !pass->film;
    const struct {
        ff_planes *planes;
        int channels;
    } wanted[] = {{&finish->lit, sums ? 4 : 0},
                  {&finish->unlit, sums && ff_has_unlit_color(pass->centres->visible,
                                                              wire_color(effects) || pass->film ||
                                                                  pass->centres->splats)
                                       ? 4
                                       : 0},
                  {&finish->mapped, sums && !glows ? 4 : 0},
                  {&finish->glow, glows ? 3 : 0},
                  {&finish->ink, effects->outline.enabled && pass->samples > 1},
                  {&finish->values, smooths},
                  {rough, smooths}};
    for (size_t at = 0; at < FF_COUNT(wanted); at++) {
        if (wanted[at].channels &&
            !ff_borrow_planes(&pass->centres->workshop->pool, (int32_t)pass->shot->frustum.width,
                              (int32_t)pass->shot->frustum.height, wanted[at].channels,
                              wanted[at].planes)) {
            return false;
        }
    }
    if (smooths) {
        finish->color = (ff_destination){rough->channels[0], (size_t)rough->stride};
    }
    return true;
}

// Finds the solids of one of a round's samples, and adds its ink.
static bool find_sample(const ff_color_pass *pass, ff_seen_surfaces *seen, uint32_t sample,
                        const ff_finish *finish, ff_round *round) {
    ff_workshop *workshop = seen->workshop;
    if (pass->samples > 1 && pass->shot->effects->outline.enabled) {
        const ff_planes *relief = ff_whole_relief(seen);
        if (!relief || !ff_add_ink(workshop, seen->lighting, relief, 1 / (float)pass->samples,
                                   round->first_sample + sample > 0, &finish->ink)) {
            return false;
        }
        ff_give_planes_back(&workshop->pool,
                            relief == &seen->relief ? &seen->relief : &seen->solid_relief);
    }
    if (round->wire_width > 0) {
        ff_surface_query query = {seen->visible,
                                  round->wire_color ? FF_BUCKETS_ALL : FF_BUCKETS_OPAQUE,
                                  seen->offset, round->wire_width};
        return ff_borrow_surfaces(&workshop->pool, &seen->visible->frustum, true,
                                  &round->solids[sample]) &&
               ff_find_surfaces(workshop, seen->bins, &query, NULL, &round->solids[sample]);
    }
    const ff_surfaces *solids = ff_solid_surfaces(seen);
    round->solids[sample] = solids ? *solids : (ff_surfaces){0};
    return solids != NULL;
}

static bool draw_round(const ff_color_pass *pass, const ff_finish *finish, bool *covered,
                       ff_area *bright) {
    ff_seen_surfaces *centres = pass->centres;
    const ff_effects *effects = pass->shot->effects;
    ff_lighting lighting = *centres->lighting;
    ff_take_lobe_rays(&lighting.view, finish->round, finish->rounds);
    ff_round round = {centres->visible,
                      &lighting,
                      pass->translucent_openness,
                      finish->round * FF_SAMPLE_RUN,
                      pass->samples / finish->rounds,
                      pass->samples,
                      .wire_width = ff_wire_width(effects),
                      .wire_color = wire_color(effects),
                      .sky = effects->background.kind == FF_BACKGROUND_ENVIRONMENT,
                      .film = pass->film,
                      .splats = centres->splats,
                      .overview = pass->shot->overview};
    ff_seen_surfaces off_centre[FF_SAMPLE_RUN];
    for (uint32_t sample = 0; sample < round.samples; sample++) {
        round.offsets[sample] = ff_sample_offset(round.first_sample + sample, pass->samples);
        off_centre[sample] =
            (ff_seen_surfaces){centres->workshop,     centres->bins, centres->visible, &lighting,
                               round.offsets[sample], true,          centres->splats};
        if (!find_sample(pass, pass->samples > 1 ? &off_centre[sample] : centres, sample, finish,
                         &round)) {
            return false;
        }
        *covered = *covered || !ff_surfaces_are_empty(&round.solids[sample], &pass->shot->frustum);
    }
    bool drawn = ff_draw_round(centres->workshop, pass->bins, &round, finish, bright);
    for (uint32_t sample = 0; sample < round.samples; sample++) {
        ff_seen_surfaces_give_back(&off_centre[sample]);
        if (round.wire_width > 0) {
            ff_give_surfaces_back(&centres->workshop->pool, &round.solids[sample]);
        }
    }
    return drawn;
}

static bool finish_glowing(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    (void)tools;
    ff_finish_glowing(context, area);
    return true;
}

static bool smooth_edges(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    (void)tools;
    const smoothing_pass *pass = context;
    ff_smooth_edges(pass->rough, pass->values, area, &pass->to);
    if (pass->splats) {
        ff_keep_splats_sharp(pass->splats, pass->solids, pass->rough, area, &pass->to);
    }
    return true;
}

bool ff_draw_color(const ff_color_pass *pass, bool *covered) {
    const ff_shot *shot = pass->shot;
    ff_workshop *workshop = pass->centres->workshop;
    ff_finish finish = {pass->centres->lighting, .rounds = FF_MAX(pass->samples / FF_SAMPLE_RUN, 1),
                        .ink = pass->ink, .color = ff_destination_of(shot, FF_LAYER_COLOR),
                        .hdr = ff_destination_of(shot, FF_LAYER_HDR)};
    ff_sampler background;
    if (shot->effects->background.kind == FF_BACKGROUND_IMAGE && shot->stage->background) {
        ff_sampler_start(&background, shot->stage->background, &FF_CLAMPED_SAMPLING);
        finish.background = &background;
    }
    ff_planes rough = {0};
    ff_area bright = {0};
    bool fine = borrow_planes(pass, &finish, &rough);
    for (; fine && finish.round < finish.rounds; finish.round++) {
        fine = draw_round(pass, &finish, covered, &bright);
    }
    const ff_tiling rows =
        ff_row_tiling((int32_t)shot->frustum.width, (int32_t)shot->frustum.height);
    if (fine && shot->effects->bloom.enabled) {
        fine = ff_blur_planes(workshop, &finish.glow, bright, shot->effects->bloom.amount) &&
               ff_run_tiles(workshop, &rows, finish_glowing, &finish);
    }
    if (!fine || !rough.channels[0]) {
        return fine;
    }
    smoothing_pass smoothing = {&rough, &finish.values, ff_destination_of(shot, FF_LAYER_COLOR),
                                pass->centres->splats};
    return (!smoothing.splats || (smoothing.solids = ff_solid_surfaces(pass->centres))) &&
           ff_run_tiles(workshop, &rows, smooth_edges, &smoothing);
}
