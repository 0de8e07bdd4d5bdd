#include "protocol/document/deliveries.h"

#include "protocol/codec/format.h"

#define OUTPUT(name) FF_BIT(FF_OUTPUT_##name)

enum {
    BEST_QUALITY = 100,
    LIDAR_OUTPUTS = FF_ALL_OUTPUTS & ~(OUTPUT(COLOR) | OUTPUT(HDR) | OUTPUT(OUTLINE)),
    QUERY_OUTPUTS = LIDAR_OUTPUTS & ~(OUTPUT(DEPTH) | OUTPUT(WINDOW_DEPTH) | OUTPUT(FLOW))
};

static const ff_delivery *keep(ff_deliveries *all, const ff_delivery *delivery) {
    ff_delivery *kept = ff_map_get(&all->known, delivery, sizeof *delivery);
    if (kept) {
        return kept;
    }
    kept = ff_arena_copy(&all->request->arena, delivery, sizeof *delivery);
    all->request->bytes_of_views += sizeof *delivery;
    return kept && ff_map_put(&all->known, delivery, sizeof *delivery, kept) ? kept : NULL;
}

const ff_delivery *ff_delivery_without(ff_deliveries *all, const ff_delivery *delivery,
                                       ff_output output) {
    ff_delivery rest;
    memcpy(&rest, delivery, sizeof rest);
    rest.outputs &= ~FF_BIT(output);
    return keep(all, &rest);
}

static const ff_delivery *intern(ff_deliveries *all, const ff_outputs *outputs) {
    ff_delivery delivery;
    memset(&delivery, 0, sizeof delivery); // padding too: it is a key
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        const ff_output_desc *desc = &outputs->each[output];
        if (!desc->given) {
            continue;
        }
        const ff_encoding *given = &desc->encoding;
        bool best = all->reading->outline.quality >= FF_QUALITY_BEST && !desc->has_quality;
        ff_encoding *encoding = &delivery.encodings[output];
        encoding->format = given->format;
        encoding->quality = best ? BEST_QUALITY : given->quality;
        encoding->lossless =
            given->lossless || (best && given->format == FF_FORMAT_WEBP && !desc->has_lossless);
        encoding->scale_given = given->scale_given;
        encoding->scale = given->scale;
        encoding->bitrate = given->bitrate;
        encoding->fps = given->fps;
        delivery.outputs |= FF_BIT(output);
        delivery.camera_frame |= desc->camera_frame ? FF_BIT(output) : 0;
    }
    return keep(all, &delivery);
}

static bool casts_rays(const ff_view *view) {
    return view->query.origins.items || view->camera.type == FF_LENS_LIDAR;
}

static const ff_delivery *choose(ff_deliveries *all, const ff_outputs *own, const ff_view *view) {
    const ff_request_outline *outline = &all->reading->outline;
    if (own) {
        return intern(all, own);
    }
    if (!outline->has_outputs && casts_rays(view)) {
        return intern(all, &(ff_outputs){.each[FF_OUTPUT_DISTANCE] = {
                                             true, FF_DEFAULT_ENCODING(FF_FORMAT_NPY)}});
    }
    all->of_request = all->of_request ? all->of_request : intern(all, &outline->outputs);
    return all->of_request;
}

static bool fail_unavailable(ff_reader *reader, const char *sensor, uint32_t available,
                             const char *name) {
    ff_buffer others = {0};
    for (ff_output other = 0; other < FF_OUTPUT_COUNT; other++) {
        if (available & FF_BIT(other)) {
            ff_buffer_printf(&others, "%s%s", others.size ? ", " : "",
                             ff_output_describe(other).name);
        }
    }
    ff_error_set(reader->error, FF_ERR_INVALID_VALUE, "a %s has no \"%s\"; it has %s", sensor, name,
                 others.failed ? "" : (const char *)others.data);
    ff_buffer_free(&others);
    return ff_fail_within(reader->error, "%s", name);
}

static bool suits_rays(ff_reader *reader, const ff_delivery *delivery, bool is_query) {
    uint32_t available = is_query ? QUERY_OUTPUTS : LIDAR_OUTPUTS;
    for (uint32_t left = delivery->outputs; left; left &= left - 1) {
        ff_output output = (ff_output)__builtin_ctz(left);
        const char *name = ff_output_describe(output).name;
        ff_format format = delivery->encodings[output].format;
        if (!(available & FF_BIT(output))) {
            return fail_unavailable(reader, is_query ? "query" : "lidar", available, name);
        }
        if (is_query && (format == FF_FORMAT_PNG || format == FF_FORMAT_PREVIEW)) {
            return ff_fail_at(reader, name, FF_ERR_INVALID_VALUE,
                              "a query's answers are no picture: use npy or raw, not %s",
                              ff_format_describe(format).name);
        }
    }
    return true;
}

const ff_delivery *ff_choose_delivery(ff_deliveries *all, const ff_outputs *own, ff_view *view) {
    ff_reader *reader = &all->reading->reader;
    const ff_request_outline *outline = &all->reading->outline;
    const ff_delivery *delivery = choose(all, own, view);
    if (!delivery) {
        (void)ff_fail_memory(reader->error);
        return NULL;
    }
    bool is_query = view->query.origins.items != NULL;
    if (!delivery->outputs &&
        (is_query || !(outline->picks.count || outline->annotations.enabled))) {
        ff_error_set(reader->error, FF_ERR_INVALID_VALUE, "\"outputs\" is empty%s",
                     is_query ? "" : ", and there is no \"pick\" or \"annotations\"");
        return NULL;
    }
    bool has_cloud = delivery->encodings[FF_OUTPUT_POSITION].format == FF_FORMAT_PLY;
    view->outputs = delivery->outputs | (has_cloud ? OUTPUT(COLOR) : 0);
    view->camera_frame = delivery->camera_frame;
    return !casts_rays(view) || suits_rays(reader, delivery, is_query) ? delivery : NULL;
}

bool ff_check_sides(ff_reader *reader, const ff_delivery *delivery, const ff_camera *camera) {
    const char *longer = camera->height > camera->width ? "height" : "width";
    for (uint32_t left = delivery->outputs; left; left &= left - 1) {
        ff_format_facts format =
            ff_format_describe(delivery->encodings[__builtin_ctz(left)].format);
        if (FF_MAX(camera->width, camera->height) > format.side) {
            return ff_fail_at(reader, longer, FF_ERR_INVALID_VALUE,
                              "%s cannot hold a \"%s\" of more than %u pixels", format.name, longer,
                              format.side);
        }
    }
    return true;
}
