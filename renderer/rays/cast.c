#include "renderer/rays/cast.h"

#include "renderer/rays/scene.h"

enum { PACKET = 8 };
enum { SHEER = FF_RAY_ITEM_BLENDED | FF_RAY_ITEM_GLASS | FF_RAY_ITEM_CASTS_NO_SHADOW };

typedef struct {
    ff_instance_query query; // first: the filter gets its address
    const ff_ray_scene *scene;
    const ff_ray_rule *rule;
    ff_ray_outcome *outcomes; // of a test, by the rays' ids; else NULL
} caster;

// Embree's accessors of a packet are C++, so these read its columns as it documents them.
#define RAY_COLUMN(member) (offsetof(struct RTCRay, member) / sizeof(float))
#define HIT_COLUMN(member) (offsetof(struct RTCHit, member) / sizeof(float))

static float number_in(const void *packet, size_t column, size_t count, size_t lane) {
    return ((const float *)packet)[column * count + lane];
}

static uint32_t index_in(const void *packet, size_t column, size_t count, size_t lane) {
    return ((const uint32_t *)packet)[column * count + lane];
}

static inline uint32_t item_in(const ff_ray_scene *scene, uint32_t first_instance, const void *hits,
                               size_t count, size_t lane) {
    uint32_t instance = first_instance + index_in(hits, HIT_COLUMN(instID), count, lane);
    return (scene->merged ? 0 : scene->instances.first_items.items[instance]) +
           index_in(hits, HIT_COLUMN(geomID), count, lane);
}

static ff_triangle_point point_in(const void *hits, size_t count, size_t lane) {
    return (ff_triangle_point){index_in(hits, HIT_COLUMN(primID), count, lane),
                               number_in(hits, HIT_COLUMN(u), count, lane),
                               number_in(hits, HIT_COLUMN(v), count, lane)};
}

// A filter gets the ray and the normal in the mesh's space, where mirroring changes nothing. With
// a constant count, the compiler makes vectors of this.
static inline void pass_backs(int *restrict valid, const void *rays, const void *hits, size_t count,
                              bool is_turned) {
    const float *direction = (const float *)rays + RAY_COLUMN(dir_x) * count;
    const float *normal = (const float *)hits + HIT_COLUMN(Ng_x) * count;
    for (size_t lane = 0; lane < count; lane++) {
        float along = direction[lane] * normal[lane] +
                      direction[count + lane] * normal[count + lane] +
                      direction[2 * count + lane] * normal[2 * count + lane];
        valid[lane] &= (along > 0 ? 0 : -1) ^ -(int)is_turned;
    }
}

static bool stops(const caster *self, const struct RTCFilterFunctionNArguments *offer, size_t lane,
                  uint32_t item) {
    const ff_ray_rule *rule = self->rule;
    unsigned traits = self->scene->traits.items[item];
    if (rule->casters_only && (traits & FF_RAY_ITEM_CASTS_NO_SHADOW)) {
        return false;
    }
    if (rule->resumes && (traits & SHEER) &&
        number_in(offer->ray, RAY_COLUMN(tfar), offer->N, lane) <=
            number_in(offer->ray, RAY_COLUMN(tnear), offer->N, lane) * (1 + FF_SHEER_MARGIN)) {
        return false;
    }
    float coverage =
        traits & (FF_RAY_ITEM_CUT | FF_RAY_ITEM_BLENDED)
            ? ff_coverage_at(&self->scene->items[item], point_in(offer->hit, offer->N, lane))
            : 1;
    if (!(coverage > 0 && coverage >= rule->least_alpha)) {
        return false;
    }
    if (self->outcomes && (coverage < 1 || (traits & FF_RAY_ITEM_GLASS))) {
        self->outcomes[index_in(offer->ray, RAY_COLUMN(id), offer->N, lane)] = FF_RAY_DIMMED;
        return false;
    }
    return true;
}

static inline uint32_t offered_item(const struct RTCFilterFunctionNArguments *offer, size_t count) {
    const caster *self = (const caster *)offer->context;
    unsigned lanes = 0;
    for (size_t lane = 0; lane < count; lane++) {
        lanes |= (unsigned)offer->valid[lane] & 1U << lane;
    }
    return lanes ? item_in(self->scene, self->query.first_instance, offer->hit, count,
                           (size_t)__builtin_ctz(lanes))
                 : FF_NO_INDEX;
}

// All the hits of one call are on one geometry. Most need no more than the test of their side.
static inline __attribute__((always_inline)) void
filter_lanes(const struct RTCFilterFunctionNArguments *offer, size_t count) {
    const caster *self = (const caster *)offer->context;
    uint32_t item = offered_item(offer, count);
    if (item == FF_NO_INDEX) {
        return;
    }
    unsigned traits = self->scene->traits.items[item];
    if (!self->rule->back_faces && !(traits & FF_RAY_ITEM_TWO_SIDED)) {
        pass_backs(offer->valid, offer->ray, offer->hit, count, traits & FF_RAY_ITEM_TURNED);
    }
    for (size_t lane = 0; (traits & (SHEER | FF_RAY_ITEM_CUT)) && lane < count; lane++) {
        if (offer->valid[lane] && !stops(self, offer, lane, item)) {
            offer->valid[lane] = 0;
        }
    }
}

static void filter(const struct RTCFilterFunctionNArguments *offer) {
    if (offer->N == PACKET) {
        filter_lanes(offer, PACKET);
    } else {
        filter_lanes(offer, offer->N);
    }
}

// Embree is spared the filter if that would keep every hit.
static void start_query(caster *self) {
    bool plain = self->rule->back_faces &&
                 !(self->scene->all_traits & ~(FF_RAY_ITEM_TWO_SIDED | FF_RAY_ITEM_TURNED));
    ff_embree_query_start(&self->query.embree, plain ? NULL : filter, self->rule->coherent);
}

static struct RTCRay ray_of(const ff_ray_span *span) {
    return (struct RTCRay){.org_x = span->origin[0],
                           .org_y = span->origin[1],
                           .org_z = span->origin[2],
                           .tnear = span->near,
                           .dir_x = span->direction[0],
                           .dir_y = span->direction[1],
                           .dir_z = span->direction[2],
                           .tfar = span->far,
                           .mask = UINT32_MAX};
}

static bool is_live(const ff_ray_scene *scene, const ff_ray_span *span) {
    return span->near <= span->far && fabsf(span->origin[0]) <= scene->reach &&
           fabsf(span->origin[1]) <= scene->reach && fabsf(span->origin[2]) <= scene->reach;
}

static inline ff_ray_hit hit_in(const ff_ray_scene *scene, const void *hits, size_t count,
                                size_t lane, float t) {
    if (index_in(hits, HIT_COLUMN(geomID), count, lane) == RTC_INVALID_GEOMETRY_ID) {
        return (ff_ray_hit){FF_NO_INDEX};
    }
    return (ff_ray_hit){item_in(scene, 0, hits, count, lane), point_in(hits, count, lane), t};
}

static void fill_packet(const ff_ray_scene *scene, const ff_ray_span *rays, size_t first,
                        int valid[PACKET], struct RTCRay8 *packet) {
    for (size_t lane = 0; lane < PACKET; lane++) {
        const ff_ray_span *span = &rays[first + lane];
        valid[lane] = is_live(scene, span) ? -1 : 0;
        packet->org_x[lane] = span->origin[0];
        packet->org_y[lane] = span->origin[1];
        packet->org_z[lane] = span->origin[2];
        packet->tnear[lane] = span->near;
        packet->dir_x[lane] = span->direction[0];
        packet->dir_y[lane] = span->direction[1];
        packet->dir_z[lane] = span->direction[2];
        packet->tfar[lane] = span->far;
        packet->time[lane] = 0;
        packet->mask[lane] = UINT32_MAX;
        packet->id[lane] = (unsigned)(first + lane);
        packet->flags[lane] = 0;
    }
}

static void cast_packet(caster *self, const ff_ray_span *rays, ff_ray_hit *hits) {
    _Alignas(32) int valid[PACKET];
    struct RTCRayHit8 packet;
    fill_packet(self->scene, rays, 0, valid, &packet.ray);
    for (int lane = 0; lane < PACKET; lane++) {
        packet.hit.geomID[lane] = RTC_INVALID_GEOMETRY_ID;
    }
    self->scene->embree.Intersect8(valid, self->scene->top,
                                   FF_EMBREE_INTERSECT(&self->query.embree, &packet));
    for (unsigned lane = 0; lane < PACKET; lane++) {
        hits[lane] = hit_in(self->scene, &packet.hit, PACKET, lane, packet.ray.tfar[lane]);
    }
}

static void test_packet(caster *self, const ff_ray_span *rays, size_t first) {
    _Alignas(32) int valid[PACKET];
    struct RTCRay8 packet;
    fill_packet(self->scene, rays, first, valid, &packet);
    self->scene->embree.Occluded8(valid, self->scene->top,
                                  FF_EMBREE_OCCLUDED(&self->query.embree, &packet));
    for (size_t lane = 0; lane < PACKET; lane++) {
        if (packet.tfar[lane] != rays[first + lane].far) {
            self->outcomes[first + lane] = FF_RAY_BLOCKED;
        }
    }
}

void ff_rays_cast(const ff_ray_scene *scene, const ff_ray_rule *rule, const ff_ray_span *rays,
                  size_t count, ff_ray_hit *hits) {
    caster self = {.scene = scene, .rule = rule};
    start_query(&self);
    size_t at = 0;
    for (; rule->coherent && scene->embree.has_packets && at + PACKET <= count; at += PACKET) {
        cast_packet(&self, &rays[at], &hits[at]);
    }
    for (; at < count; at++) {
        struct RTCRayHit both = {ray_of(&rays[at]), {.geomID = RTC_INVALID_GEOMETRY_ID}};
        if (is_live(scene, &rays[at])) {
            scene->embree.Intersect1(scene->top, FF_EMBREE_INTERSECT(&self.query.embree, &both));
        }
        hits[at] = hit_in(scene, &both.hit, 1, 0, both.ray.tfar);
    }
}

void ff_rays_test(const ff_ray_scene *scene, const ff_ray_rule *rule, const ff_ray_span *rays,
                  size_t count, ff_ray_outcome *outcomes) {
    caster self = {.scene = scene, .rule = rule, .outcomes = outcomes};
    start_query(&self);
    for (size_t at = 0; at < count; at++) {
        outcomes[at] = FF_RAY_CLEAR;
    }
    size_t at = 0;
    for (;
         (rule->coherent || rule->converging) && scene->embree.has_packets && at + PACKET <= count;
         at += PACKET) {
        test_packet(&self, rays, at);
    }
    for (; at < count; at++) {
        struct RTCRay ray = ray_of(&rays[at]);
        ray.id = (unsigned)at;
        if (is_live(scene, &rays[at])) {
            scene->embree.Occluded1(scene->top, FF_EMBREE_OCCLUDED(&self.query.embree, &ray));
        }
        outcomes[at] = ray.tfar != rays[at].far ? FF_RAY_BLOCKED : outcomes[at];
    }
}
