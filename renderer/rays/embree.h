// Embree 3 or 4, opened on first use: a worker that casts no ray does not load it.
#pragma once

#if FF_EMBREE_VERSION == 3
#include <embree3/rtcore.h>
#else
#include <embree4/rtcore.h>
#endif

#include <stdint.h>

#include "protocol/base/error.h"

#define FF_EMBREE_FUNCTIONS(X)                                                                     \
    X(AttachGeometryByID)                                                                          \
    X(CommitGeometry)                                                                              \
    X(CommitScene)                                                                                 \
    X(DetachGeometry)                                                                              \
    X(GetDeviceError)                                                                              \
    X(GetDeviceProperty)                                                                           \
    X(GetSceneBounds)                                                                              \
    X(Intersect1)                                                                                  \
    X(Intersect8)                                                                                  \
    X(NewDevice)                                                                                   \
    X(NewGeometry)                                                                                 \
    X(NewScene)                                                                                    \
    X(Occluded1)                                                                                   \
    X(Occluded8)                                                                                   \
    X(PointQuery)                                                                                  \
    X(ReleaseDevice)                                                                               \
    X(ReleaseGeometry)                                                                             \
    X(ReleaseScene)                                                                                \
    X(SetDeviceMemoryMonitorFunction)                                                              \
    X(SetGeometryBoundsFunction)                                                                   \
    X(SetGeometryInstancedScene)                                                                   \
    X(SetGeometryIntersectFunction)                                                                \
    X(SetGeometryOccludedFunction)                                                                 \
    X(SetGeometryTransform)                                                                        \
    X(SetGeometryUserData)                                                                         \
    X(SetGeometryUserPrimitiveCount)                                                               \
    X(SetNewGeometryBuffer)                                                                        \
    X(SetSceneFlags)                                                                               \
    X(SetSharedGeometryBuffer)

// Starts as {0}.
typedef struct {
    RTCDevice device; // NULL until it is open
    bool has_packets; // of eight rays
#define FF_EMBREE_MEMBER(name) __typeof__(rtc##name) *(name);
    FF_EMBREE_FUNCTIONS(FF_EMBREE_MEMBER)
#undef FF_EMBREE_MEMBER
} ff_embree;

// Does nothing if it is open.
bool ff_embree_open(ff_embree *embree, ff_error *error);
void ff_embree_close(ff_embree *embree);
// What all of this process's hierarchies take.
uint64_t ff_embree_bytes(void);
// False if a call of this thread has failed since the last check.
bool ff_embree_check(const ff_embree *embree, ff_error *error);

// Watertight, and with the filter that a query brings. NULL on failure.
RTCScene ff_embree_new_scene(const ff_embree *embree, enum RTCSceneFlags flags);

// What a query of rays brings, and its filter is given as `context`. The two versions differ here.
#if FF_EMBREE_VERSION == 3
typedef struct {
    struct RTCIntersectContext context;
} ff_embree_query;

static inline void ff_embree_query_start(ff_embree_query *query, RTCFilterFunctionN filter,
                                         bool coherent) {
    rtcInitIntersectContext(&query->context);
    query->context.filter = filter;
    query->context.flags =
        coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
}

// The last two arguments of Intersect and of Occluded.
#define FF_EMBREE_INTERSECT(query, rays) &(query)->context, (rays)
#define FF_EMBREE_OCCLUDED(query, rays) &(query)->context, (rays)
#else
typedef struct {
    struct RTCRayQueryContext context;
    struct RTCIntersectArguments intersect;
    struct RTCOccludedArguments occluded;
} ff_embree_query;

static inline void ff_embree_query_start(ff_embree_query *query, RTCFilterFunctionN filter,
                                         bool coherent) {
    rtcInitRayQueryContext(&query->context);
    rtcInitIntersectArguments(&query->intersect);
    rtcInitOccludedArguments(&query->occluded);
    query->intersect.context = query->occluded.context = &query->context;
    query->intersect.filter = query->occluded.filter = filter;
    query->intersect.flags = query->occluded.flags =
        RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER | (coherent ? RTC_RAY_QUERY_FLAG_COHERENT : 0);
}

#define FF_EMBREE_INTERSECT(query, rays) (rays), &(query)->intersect
#define FF_EMBREE_OCCLUDED(query, rays) (rays), &(query)->occluded
#endif
