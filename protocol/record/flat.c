// The image of a struct is the struct, then what each pointer leads to, depth first, each padded to
// whole words. A pointer is kept only as zero or one, so nothing in an image can alias or loop.
// A record is the image's count of words, then for each eight words a byte that says which of them
// are not zero, and those words. Most of a scene's structs are zeros.
#include "protocol/record/flat.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = sizeof(uint64_t), GROUP = 8, USUAL_IMAGE = 1000 };

typedef struct {
    void *items;
    size_t count;
} list;

static size_t padded(size_t size) {
    return (size + WORD - 1) / WORD * WORD;
}

static void add_padded(ff_buffer *image, const void *data, size_t size) {
    uint8_t *added = ff_buffer_extend(image, padded(size));
    if (added) {
        memcpy(added, data, size);
        memset(added + size, 0, padded(size) - size);
    }
}

static list follow(const ff_link *link, const uint8_t *slot) {
    list found = {.count = 1};
    memcpy(&found, slot, link->kind == FF_LINK_LIST ? sizeof found : sizeof found.items);
    return found;
}

// Adds what the `count` structs at `start` in the image point to.
static void add_targets(ff_buffer *image, const ff_layout *layout, size_t start, size_t count) {
    for (size_t item = 0; layout->link_count && item < count; item++) {
        for (size_t index = 0; index < layout->link_count && !image->failed; index++) {
            const ff_link *link = &layout->links[index];
            size_t slot = start + item * layout->size + link->offset;
            if (link->kind == FF_LINK_HELD) {
                add_targets(image, link->target, slot, link->count);
                continue;
            }
            list found = follow(link, image->data + slot);
            if (!found.items) {
                continue;
            }
            memcpy(image->data + slot, &(uintptr_t){1}, sizeof(uintptr_t));
            size_t target = image->size;
            if (link->kind == FF_LINK_TEXT) {
                add_padded(image, found.items, strlen(found.items) + 1);
            } else {
                add_padded(image, found.items, found.count * link->target->size);
                add_targets(image, link->target, target, found.count);
            }
        }
    }
}

static void squeeze(ff_buffer *buffer, ff_bytes image) {
    uint64_t words = image.size / WORD;
    uint8_t *out = ff_buffer_extend(buffer, sizeof words + image.size + words / GROUP + 1);
    if (!out) {
        return;
    }
    out = mempcpy(out, &words, sizeof words);
    uint8_t *mask = NULL;
    for (size_t index = 0; index < words; index++) {
        if (index % GROUP == 0) {
            mask = out++;
            *mask = 0;
        }
        uint64_t word;
        memcpy(&word, image.data + index * WORD, WORD);
        if (word) {
            *mask |= 1U << index % GROUP;
            out = mempcpy(out, &word, WORD);
        }
    }
    ff_buffer_truncate(buffer, (size_t)(out - buffer->data));
}

void ff_flat_write(ff_buffer *buffer, const ff_layout *layout, const void *value) {
    ff_buffer image = {0};
    ff_buffer_extend(&image, USUAL_IMAGE);
    ff_buffer_truncate(&image, 0);
    add_padded(&image, value, layout->size);
    add_targets(&image, layout, 0, 1);
    if (image.failed) {
        buffer->failed = true;
    } else {
        squeeze(buffer, ff_buffer_bytes(&image));
    }
    ff_buffer_free(&image);
}

static bool expand(ff_bytes packed, uint8_t *image, size_t words) {
    size_t at = 0;
    unsigned mask = 0;
    for (size_t index = 0; index < words; index++, mask >>= 1) {
        if (index % GROUP == 0) {
            if (at == packed.size) {
                return false;
            }
            mask = packed.data[at++];
        }
        uint64_t word = 0;
        if (mask & 1) {
            if (packed.size - at < WORD) {
                return false;
            }
            memcpy(&word, packed.data + at, WORD);
            at += WORD;
        }
        memcpy(image + index * WORD, &word, WORD);
    }
    return at == packed.size;
}

// The part of an image that nothing points to yet; whole words.
typedef struct {
    uint8_t *next;
    size_t left;
} unclaimed;

static uint8_t *claim(unclaimed *rest, size_t count, size_t item_size) {
    if (count > rest->left / item_size) {
        return NULL;
    }
    uint8_t *claimed = rest->next;
    rest->next += padded(count * item_size);
    rest->left -= padded(count * item_size);
    return claimed;
}

static bool link_targets(unclaimed *rest, const ff_layout *layout, uint8_t *items, size_t count);

static bool link_slot(unclaimed *rest, const ff_link *link, uint8_t *slot) {
    if (link->kind == FF_LINK_HELD) {
        return link_targets(rest, link->target, slot, link->count);
    }
    list found = follow(link, slot);
    if (!found.items) {
        return link->kind != FF_LINK_LIST || found.count == 0;
    }
    bool text = link->kind == FF_LINK_TEXT;
    uint8_t *target = text ? claim(rest, strnlen((char *)rest->next, rest->left) + 1, 1)
                           : claim(rest, found.count, link->target->size);
    memcpy(slot, &target, sizeof target);
    return target && (text || link_targets(rest, link->target, target, found.count));
}

static bool link_targets(unclaimed *rest, const ff_layout *layout, uint8_t *items, size_t count) {
    for (size_t item = 0; layout->link_count && item < count; item++) {
        for (size_t index = 0; index < layout->link_count; index++) {
            const ff_link *link = &layout->links[index];
            if (!link_slot(rest, link, items + item * layout->size + link->offset)) {
                return false;
            }
        }
    }
    return true;
}

void *ff_flat_read(ff_bytes record, const ff_layout *layout, ff_error *error) {
    uint64_t words = 0;
    if (record.size >= sizeof words) {
        memcpy(&words, record.data, sizeof words);
    }
    if (words && words / GROUP < record.size) {
        uint8_t *image = malloc(words * WORD);
        if (!image) {
            ff_error_set(error, FF_ERR_OUT_OF_MEMORY, "out of memory");
            return NULL;
        }
        ff_bytes packed = {record.data + sizeof words, record.size - sizeof words};
        unclaimed rest = {image, words * WORD};
        if (expand(packed, image, words) && claim(&rest, 1, layout->size) &&
            link_targets(&rest, layout, image, 1) && rest.left == 0) {
            return image;
        }
        free(image);
    }
    ff_error_set(error, FF_ERR_INTERNAL, "a record is damaged");
    return NULL;
}
