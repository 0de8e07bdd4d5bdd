// Scenes and requests from JSON text, checked against four assets and one stored scene.
#pragma once

#include "protocol/document/request.h"
#include "protocol/document/types.h"
#include "tests/unit/json_text.h"

#define ID_TAIL "123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
// The model's parts are arm and leg, its animations walk and wave, its variant is night and its
// material steel.
#define MODEL_ID "0" ID_TAIL
#define IMAGE_ID "1" ID_TAIL
#define ENVIRONMENT_ID "2" ID_TAIL
#define FONT_ID "3" ID_TAIL
#define UNKNOWN_ID "f" ID_TAIL

#define IDENTITY "[[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]"
#define INTRINSICS "'intrinsics':{'fx':5,'fy':6,'cx':7,'cy':8}"
// The stored scene "hall".
#define HALL "{'nodes':{'box':{'shape':'box'},'robot':{'asset':'" MODEL_ID "'}}}"

// Each test starts with the default limits, and may lower them.
extern ff_limits limits;
extern const ff_sources sources;
void reset_limits(void);

// NULL if it is refused. With a NULL `scene` the text is a whole scene, else a patch.
ff_scene *try_scene(const ff_scene *scene, const char *text, ff_error *error);
ff_request *try_request(const char *text, ff_error *error);
// These assert that the text is accepted.
ff_scene *scene_of(const char *text);
void patch_scene(ff_scene **scene, const char *text);
ff_request *request_of(const char *text);

// What a worker would get, for free().
ff_entry *entry_of(const ff_scene *scene, ff_entry_kind kind, const char *name);
// The same for a scene that is only this text. The settings are named "", and other entries "a".
ff_entry *only_entry(ff_entry_kind kind, const char *text);
// The first view of a request for the hall that has these further members, for free().
ff_view *view_of(const char *members);

// A patch on a few nodes, a material and a light. It may break a reference or close a cycle.
cJSON *random_patch(uint64_t *seed);

typedef struct {
    const char *text;
    ff_code code;
    const char *pointer, *words;
} refusal;

// Asserts that the text, at the %s of `frame`, is refused with a pointer that follows `prefix`.
void assert_scene_refused(const char *frame, const char *prefix, const refusal *row);
void assert_request_refused(const char *frame, const char *prefix, const refusal *row);

#define assert_floats(actual, ...)                                                                 \
    do {                                                                                           \
        const double expected_[] = {__VA_ARGS__};                                                  \
        for (size_t at_ = 0; at_ < FF_COUNT(expected_); at_++) {                                   \
            ck_assert_double_eq_tol((actual)[at_], expected_[at_], 1e-6);                          \
        }                                                                                          \
    } while (0)
