#include "renderer/cull/draw_list.h"

#include <stdlib.h>

void ff_draw_list_clear(ff_draw_list *list) {
    list->instances.count = 0;
    list->objects.count = 0;
    list->commands.count = 0;
    list->indices.count = 0;
    list->numbered = 0;
}

static int compare_numbers(uint32_t a, uint32_t b) {
    return a < b ? -1 : a > b;
}

static int compare_commands(const void *left, const void *right) {
    const ff_command *a = left;
    const ff_command *b = right;
    if (a->distance != b->distance) {
        return a->distance > b->distance ? -1 : 1;
    }
    if (a->batch != b->batch) {
        return compare_numbers(a->batch, b->batch);
    }
    if (a->first_instance != b->first_instance) {
        return compare_numbers(a->first_instance, b->first_instance);
    }
    return compare_numbers(a->first_index, b->first_index);
}

void ff_draw_list_sort(ff_draw_list *list) {
    if (list->commands.count > 1) {
        qsort(list->commands.items, list->commands.count, sizeof(ff_command), compare_commands);
    }
}

void ff_draw_list_free(ff_draw_list *list) {
    free(list->instances.items);
    free(list->objects.items);
    free(list->commands.items);
    free(list->indices.items);
    *list = (ff_draw_list){0};
}
