// glTF files, as JSON, as GLB and in zips. Random bytes rarely leave JSON whole, so most changes
// to a JSON input are made to its tree.
#include <stdlib.h>
#include <string.h>

#include "protocol/json/parse.h"
#include "server/importer/context/archive.h"
#include "server/importer/gltf/gltf.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/import_once.h"

// libFuzzer's; absent when the corpus is only replayed.
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

typedef struct {
    cJSON *parent, *value;
    unsigned seen;
} choice;

// Reservoir sampling: each value below `parent` is as likely as any other.
static void choose(cJSON *parent, choice *chosen, unsigned *seed) {
    for (cJSON *value = parent->child; value; value = value->next) {
        if ((unsigned)rand_r(seed) % ++chosen->seen == 0) {
            *chosen = (choice){parent, value, chosen->seen};
        }
        choose(value, chosen, seed);
    }
}

static void change(cJSON *root, unsigned *seed) {
    static const double numbers[] = {-1,   0,    1,     2,          3,    4,     5,
                                     6,    8,    0.5,   5120,       5121, 5122,  5123,
                                     5125, 5126, 65536, 4294967295, 1e38, 1e150, -1e308};
    choice one = {0};
    choice other = {0};
    choose(root, &one, seed);
    choose(root, &other, seed);
    int way = rand_r(seed) % 4;
    if (!one.value) {
        return;
    }
    if (way == 0) {
        cJSON_Delete(cJSON_DetachItemViaPointer(one.parent, one.value));
    } else if (way > 1 && cJSON_IsNumber(one.value)) {
        cJSON_SetNumberHelper(one.value, numbers[(unsigned)rand_r(seed) % FF_COUNT(numbers)]);
    } else if (way > 1 && cJSON_IsString(one.value)) {
        size_t length = strlen(one.value->valuestring);
        length = length ? LLVMFuzzerMutate((uint8_t *)one.value->valuestring, length, length) : 0;
        one.value->valuestring[length] = '\0';
    } else if (one.value->string) {
        cJSON_ReplaceItemInObjectCaseSensitive(one.parent, one.value->string,
                                               cJSON_Duplicate(other.value, true));
    } else {
        cJSON_AddItemToArray(one.parent, cJSON_Duplicate(way == 1 ? other.value : one.value, true));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    cJSON *root = seed % 4 ? cJSON_ParseWithLength((const char *)data, size) : NULL;
    if (!root) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    change(root, &seed);
    char *text = cJSON_PrintUnformatted(root);
    if (text && strlen(text) <= capacity) {
        size = strlen(text);
        memcpy(data, text, size);
    }
    free(text);
    cJSON_Delete(root);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_bytes content = {data, size};
    if (ff_format_gltf.recognises(content) || ff_archive_recognises(content)) {
        ff_import_once(data, size, "model.gltf");
    }
    return 0;
}
