#include "clients/cli/capture/script/chance.h"

#include <string.h>

#include "protocol/base/maths.h"

typedef enum { UNIFORM, INTEGER, NORMAL, CHOICE, PLAIN } distribution;

// SplitMix64.
static uint64_t next(ff_chance *chance) {
    uint64_t bits = chance->state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

ff_chance ff_chance_numbered(ff_chance parent, uint64_t number) {
    ff_chance mixed = {next(&parent) ^ number};
    return (ff_chance){next(&mixed)};
}

ff_chance ff_chance_named(ff_chance parent, const char *name) {
    do {
        parent = ff_chance_numbered(parent, (uint8_t)*name);
    } while (*name++);
    return parent;
}

double ff_draw(ff_chance *chance, ff_span span) {
    return span.low + (span.high - span.low) * ((double)(next(chance) >> 11) * 0x1p-53);
}

double ff_draw_whole(ff_chance *chance, ff_span span) {
    return floor(ff_draw(chance, (ff_span){ceil(span.low), floor(span.high) + 1}));
}

double ff_draw_elevation(ff_chance *chance, ff_span span) {
    ff_span heights = {sin(ff_radians(span.low)), sin(ff_radians(span.high))};
    double elevation = asin(ff_draw(chance, heights)) / ff_radians(1);
    return FF_CLAMP(elevation, span.low, span.high);
}

static distribution distribution_of(const cJSON *tree) {
    static const char *const names[PLAIN] = {"uniform", "integer", "normal", "choice"};
    bool has_one = cJSON_IsObject(tree) && tree->child && !tree->child->next;
    distribution kind = has_one ? UNIFORM : PLAIN;
    while (kind < PLAIN && strcmp(names[kind], tree->child->string) != 0) {
        kind++;
    }
    return kind;
}

const cJSON *ff_choices_of(const cJSON *tree) {
    return distribution_of(tree) == CHOICE && cJSON_IsArray(tree->child) ? tree->child : NULL;
}

bool ff_whole_span_of(const cJSON *tree, ff_span *span) {
    distribution kind = distribution_of(tree);
    double bounds[2] = {tree->valuedouble, tree->valuedouble};
    if (!cJSON_IsNumber(tree) &&
        (kind >= CHOICE || !ff_tree_read_numbers(tree->child, bounds, FF_COUNT(bounds)))) {
        return false;
    }
    *span = (ff_span){ceil(bounds[0]), floor(bounds[kind != NORMAL])};
    return span->low <= span->high;
}

static bool are_bounds(distribution kind, const cJSON *first, const cJSON *second) {
    if (cJSON_IsNumber(first) && cJSON_IsNumber(second)) {
        double low = first->valuedouble;
        double high = second->valuedouble;
        return kind == NORMAL    ? high >= 0
               : kind == INTEGER ? ceil(low) <= floor(high)
                                 : low <= high;
    }
    if (!cJSON_IsArray(first) || !cJSON_IsArray(second)) {
        return false;
    }
    for (first = first->child, second = second->child;
         first && second && are_bounds(kind, first, second);) {
        first = first->next;
        second = second->next;
    }
    return !first && !second;
}

bool ff_check_distributions(ff_reader *reader, const cJSON *json, void *value) {
    distribution kind = distribution_of(json);
    const cJSON *list = kind == PLAIN ? NULL : json->child;
    int count = cJSON_IsArray(list) ? cJSON_GetArraySize(list) : 0;
    if (kind == CHOICE && !count) {
        return ff_fail(reader->error, FF_ERR_INVALID_VALUE, "\"choice\" takes a list of values");
    }
    if (kind < CHOICE) {
        return (count == 2 && are_bounds(kind, list->child, list->child->next)) ||
               ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                       "\"%s\" takes [%s]: two numbers, or two lists of as many numbers",
                       list->string, kind == NORMAL ? "mean, deviation" : "low, high");
    }
    size_t index = 0;
    FF_JSON_EACH(member, json) {
        if (!ff_check_distributions(reader, member, value)) {
            return cJSON_IsObject(json) ? ff_fail_within(reader->error, "%s", member->string)
                                        : ff_fail_within(reader->error, "%zu", index);
        }
        index++;
    }
    return true;
}

static double draw_number(ff_chance *chance, distribution kind, double first, double second) {
    if (kind == NORMAL) {
        // Box and Muller's transform.
        double radius = sqrt(-2 * log(ff_draw(chance, (ff_span){1, 0})));
        return first + second * radius * cos(ff_draw(chance, (ff_span){0, 2 * M_PI}));
    }
    return (kind == INTEGER ? ff_draw_whole : ff_draw)(chance, (ff_span){first, second});
}

static const cJSON *draw_between(ff_trees *trees, ff_chance *chance, distribution kind,
                                 const cJSON *first, const cJSON *second) {
    if (cJSON_IsNumber(first)) {
        return ff_tree_number(trees,
                              draw_number(chance, kind, first->valuedouble, second->valuedouble));
    }
    cJSON *drawn = ff_tree_container(trees, true);
    for (first = first->child, second = second->child; first;
         first = first->next, second = second->next) {
        ff_tree_add(trees, drawn, NULL, draw_between(trees, chance, kind, first, second));
    }
    return drawn;
}

const cJSON *ff_draw_tree(ff_trees *trees, ff_chance chance, const cJSON *tree) {
    if (!tree || !tree->child) {
        return tree;
    }
    distribution kind = distribution_of(tree);
    if (kind == CHOICE) {
        double index = ff_draw_whole(&chance, (ff_span){0, cJSON_GetArraySize(tree->child) - 1});
        return ff_draw_tree(trees, chance, cJSON_GetArrayItem(tree->child, (int)index));
    }
    if (kind != PLAIN) {
        return draw_between(trees, &chance, kind, tree->child->child, tree->child->child->next);
    }
    bool is_array = cJSON_IsArray(tree);
    cJSON *drawn = ff_tree_container(trees, is_array);
    uint64_t index = 0;
    FF_JSON_EACH(member, tree) {
        ff_chance own = is_array ? ff_chance_numbered(chance, index++)
                                 : ff_chance_named(chance, member->string);
        ff_tree_add(trees, drawn, member->string, ff_draw_tree(trees, own, member));
    }
    return drawn;
}
