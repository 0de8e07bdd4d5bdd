#include <string.h>

#include "server/queue/devices.h"
#include "tests/unit/unit.h"

#define GPU "\"usable\":true,\"software\":false"
#define SOFTWARE "{\"index\":4,\"usable\":true,\"software\":true,\"cuda_index\":-1}"
#define BROKEN "{\"index\":3,\"usable\":false,\"cuda_index\":-1,\"problem\":\"no permission\"}"

static const char two_gpus[] =
    "{\"devices\":[{\"index\":0," GPU ",\"cuda_index\":1,\"uuid\":\"aa-0\"},"
    "{\"index\":1," GPU ",\"cuda_index\":0,\"uuid\":\"bb-1\"},"
    "{\"index\":2," GPU ",\"cuda_index\":-1,\"duplicate\":true}," BROKEN "," SOFTWARE "]}";
static const char no_gpu[] = "{\"devices\":[" BROKEN "," SOFTWARE "]}";
static const char no_egl[] = "{\"devices\":[],\"problem\":\"install libegl1\"}";

// All on a machine with four cores.
static const struct {
    const char *listing;
    const char *specs[2];
    bool require_gpu;
    uint32_t workers;
    const char *plan; // the devices and each one's cores, or a part of the error
} cases[] = {
    {two_gpus, .plan = "0 1 threads=4"},
    {two_gpus, .require_gpu = true, .workers = 5, .plan = "0 1 0 1 0 threads=4"},
    {two_gpus, {"cuda:0"}, .plan = "1 threads=4"},
    {two_gpus, {"GPU-AA-0", "1"}, .plan = "0 1 threads=4"},
    {two_gpus, {"bb-1", "software"}, .plan = "1 software software software software threads=1"},
    {two_gpus, {"4"}, .plan = "4 4 4 4 threads=1"},
    {no_gpu, .plan = "software software software software threads=1"},
    {NULL, .workers = 2, .plan = "software software threads=2"},
    {no_gpu, .require_gpu = true, .plan = "no usable GPU: no permission"},
    {two_gpus, {"4"}, .require_gpu = true, .plan = "\"4\" renders in software"},
    {two_gpus, {"3"}, .plan = "cannot be used: no permission"},
    {two_gpus, {"cuda:-1"}, .plan = "no device \"cuda:-1\""},
    {two_gpus, {""}, .plan = "no device \"\""},
    {no_egl, .plan = "software software software software threads=1"},
    {no_egl, {"0"}, .plan = "install libegl1"},
    {no_egl, .require_gpu = true, .plan = "install libegl1"},
    {NULL, .workers = FF_MAX_WORKERS + 1, .plan = "at most 256"},
};

START_TEST(wishes_and_devices_give_a_plan) {
    const char *const *specs = cases[_i].specs;
    ff_device_wishes wishes = {.specs = {specs, (specs[0] != NULL) + (specs[1] != NULL)},
                               .require_gpu = cases[_i].require_gpu,
                               .workers = cases[_i].workers,
                               .cores = 4};
    cJSON *listing = cJSON_Parse(cases[_i].listing);
    ff_worker_plan plan;
    ff_error error;
    if (ff_devices_plan(&wishes, listing, &plan, &error)) {
        ff_buffer text = {0};
        for (uint32_t worker = 0; worker < plan.worker_count; worker++) {
            ff_buffer_printf(&text, "%s ", plan.devices[worker]);
        }
        ff_buffer_printf(&text, "threads=%u", plan.software_threads);
        ck_assert_str_eq((const char *)text.data, cases[_i].plan);
        ck_assert(plan.fell_back == (cases[_i].listing != two_gpus));
        ff_buffer_free(&text);
    } else {
        ck_assert_msg(strstr(error.detail, cases[_i].plan), "%s", error.detail);
    }
    cJSON_Delete(listing);
}
END_TEST

START_TEST(devices_are_listed_only_when_that_can_matter) {
    ff_device_wishes wishes = {0};
    ck_assert(!ff_devices_need_listing(&wishes, false));
    ck_assert(ff_devices_need_listing(&wishes, true));
    wishes.specs = (ff_names){(const char *[]){"Software", "0"}, 1};
    ck_assert(!ff_devices_need_listing(&wishes, true));
    wishes.specs.count = 2;
    ck_assert(ff_devices_need_listing(&wishes, false));
}
END_TEST

void ff_test_devices(TCase *tests) {
    tcase_add_loop_test(tests, wishes_and_devices_give_a_plan, 0, FF_COUNT(cases));
    tcase_add_test(tests, devices_are_listed_only_when_that_can_matter);
}
