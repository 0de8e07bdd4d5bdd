#include "server/api/ledger.h"

#include <stdlib.h>

// A lineage of scenes, or else a request without its scenes.
typedef struct {
    const void *key;
    const ff_meter *meter;
    size_t bytes;
    size_t references;
} entry;

typedef struct {
    entry items[3];
    size_t count;
} parts;

static void add_lineage(parts *listed, const ff_scene *scene) {
    if (scene) {
        const ff_meter *meter = ff_scene_meter(scene);
        listed->items[listed->count++] = (entry){meter, meter};
    }
}

static parts parts_of(ff_holding holding) {
    parts listed = {0};
    const ff_request *request = holding.request;
    add_lineage(&listed, request ? request->scene : holding.scene);
    if (request) {
        add_lineage(&listed, request->draft);
        listed.items[listed.count++] = (entry){request, .bytes = request->own_memory};
    }
    return listed;
}

static entry *find(const ff_ledger *ledger, const entry *part) {
    return ff_map_get(&ledger->entries, &part->key, sizeof part->key);
}

static void measure(ff_ledger *ledger, entry *held) {
    if (held->meter) {
        size_t bytes = ff_meter_read(held->meter);
        ledger->bytes += bytes - held->bytes;
        held->bytes = bytes;
    }
}

static bool enter(ff_ledger *ledger, const entry *part) {
    entry *held = find(ledger, part);
    if (!held) {
        held = malloc(sizeof *held);
        if (!held || !ff_map_put(&ledger->entries, &part->key, sizeof part->key, held)) {
            free(held);
            return false;
        }
        *held = *part;
        ledger->bytes += held->bytes;
    }
    held->references++;
    measure(ledger, held);
    return true;
}

static void strike(ff_ledger *ledger, const parts *listed) {
    for (size_t at = 0; at < listed->count; at++) {
        entry *held = find(ledger, &listed->items[at]);
        if (--held->references == 0) {
            ledger->bytes -= held->bytes;
            free(ff_map_remove(&ledger->entries, &held->key, sizeof held->key));
        }
    }
}

// Of the parts that have at most so many references.
static uint64_t bytes_of(const ff_ledger *ledger, const parts *listed, size_t references) {
    uint64_t bytes = 0;
    for (size_t at = 0; at < listed->count; at++) {
        const entry *held = find(ledger, &listed->items[at]);
        bytes += held->references <= references ? held->bytes : 0;
    }
    return bytes;
}

// Entries may have shrunk since they were measured, so a refusal measures them all.
static bool check_room(ff_ledger *ledger, const parts *coming, const parts *going, uint64_t limit,
                       ff_error *error) {
    if (ledger->bytes - bytes_of(ledger, going, 1) <= limit) {
        return true;
    }
    size_t cursor = 0;
    for (entry *held; (held = ff_map_next(&ledger->entries, &cursor));) {
        measure(ledger, held);
    }
    uint64_t total = ledger->bytes - bytes_of(ledger, going, 1);
    uint64_t own = bytes_of(ledger, coming, SIZE_MAX);
    if (own > limit) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "this would keep %ju bytes in memory, but all ephemeral scenes and streams "
                       "together may keep %ju (--max-ephemeral-bytes)",
                       (uintmax_t)own, (uintmax_t)limit);
    }
    return total <= limit ||
           ff_fail(error, FF_ERR_BUSY,
                   "with this, the ephemeral scenes and streams of all sockets would keep %ju "
                   "bytes in memory, and %ju are allowed (--max-ephemeral-bytes); delete a scene "
                   "or stop a stream",
                   (uintmax_t)total, (uintmax_t)limit);
}

bool ff_ledger_replace(ff_ledger *ledger, ff_holding coming, ff_holding going, uint64_t limit,
                       ff_error *error) {
    parts wanted = parts_of(coming);
    parts old = parts_of(going);
    parts entered = {0};
    while (entered.count < wanted.count && enter(ledger, &wanted.items[entered.count])) {
        entered.items[entered.count] = wanted.items[entered.count];
        entered.count++;
    }
    bool admitted = entered.count == wanted.count ? check_room(ledger, &entered, &old, limit, error)
                                                  : ff_fail_memory(error);
    strike(ledger, admitted ? &old : &entered);
    return admitted;
}

void ff_ledger_repeat(ff_ledger *ledger, ff_holding holding) {
    parts listed = parts_of(holding);
    for (size_t at = 0; at < listed.count; at++) {
        find(ledger, &listed.items[at])->references++;
    }
}

void ff_ledger_strike(ff_ledger *ledger, ff_holding holding) {
    parts listed = parts_of(holding);
    strike(ledger, &listed);
}

uint64_t ff_ledger_bytes(const ff_ledger *ledger) {
    uint64_t bytes = 0;
    size_t cursor = 0;
    for (const entry *held; (held = ff_map_next(&ledger->entries, &cursor));) {
        bytes += held->meter ? ff_meter_read(held->meter) : held->bytes;
    }
    return bytes;
}

void ff_ledger_free(ff_ledger *ledger) {
    ff_map_free(&ledger->entries);
}
