#include "server/queue/slots.h"
#include "tests/unit/json_text.h"

enum { SCENES = 12 };

static ff_slots slots;
static ff_scene *scenes[SCENES];

// Returns whether the scene had to be sent.
static bool draw(const ff_scene *scene, uint64_t budget) {
    bool is_held = ff_slots_hold_lineage(&slots, scene);
    ff_slots_fill(&slots, ff_slots_choose(&slots, scene), scene);
    for (int slot; (slot = ff_slots_find_surplus(&slots, budget)) >= 0;) {
        ff_scene_release(&slots.scenes[slot]);
    }
    return !is_held;
}

static int draw_in_turn(int count, uint64_t budget) {
    int sent = 0;
    for (int at = 0; at < count; at++) {
        sent += draw(scenes[at], budget);
    }
    return sent;
}

static int count_held(void) {
    int held = 0;
    for (int slot = 0; slot < FF_WORLD_SLOTS; slot++) {
        held += slots.scenes[slot] != NULL;
    }
    return held;
}

static void set_up(void) {
    cJSON *json = json_of("{'materials':{'m':{}}}");
    for (int at = 0; at < SCENES; at++) {
        ff_error error;
        scenes[at] = ff_scene_parse(json, NULL, &error);
    }
    cJSON_Delete(json);
}

static void tear_down(void) {
    for (int at = 0; at < SCENES; at++) {
        ff_scene_release(&scenes[at]);
    }
    for (int slot = 0; slot < FF_WORLD_SLOTS; slot++) {
        ff_scene_release(&slots.scenes[slot]);
    }
    slots = (ff_slots){0};
}

START_TEST(scenes_that_come_again_are_kept_until_they_are_long_unused) {
    set_up();
    ck_assert_int_eq(draw_in_turn(SCENES, UINT64_MAX), SCENES);
    ck_assert_int_eq(count_held(), FF_SHARED_SLOTS);
    ck_assert_int_eq(draw_in_turn(SCENES, UINT64_MAX), SCENES - FF_SHARED_SLOTS);
    ck_assert_int_eq(draw_in_turn(SCENES, UINT64_MAX), 0);
    for (int round = 0; round < 2000; round++) {
        draw_in_turn(1, UINT64_MAX);
    }
    ck_assert_int_eq(count_held(), FF_SHARED_SLOTS + 1);
    tear_down();
}
END_TEST

START_TEST(the_budget_bounds_them_but_the_latest_stays) {
    set_up();
    for (int round = 0; round < 3; round++) {
        draw_in_turn(SCENES, 6 * ff_scene_memory(scenes[0]));
    }
    ck_assert_int_eq(count_held(), 6);
    draw(scenes[0], 0);
    ck_assert(count_held() == 1 && ff_slots_hold_lineage(&slots, scenes[0]));
    tear_down();
}
END_TEST

void ff_test_slots(TCase *tests) {
    tcase_add_test(tests, scenes_that_come_again_are_kept_until_they_are_long_unused);
    tcase_add_test(tests, the_budget_bounds_them_but_the_latest_stays);
}
