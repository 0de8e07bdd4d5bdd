// A cached picture is the file, and then texts that each end with a NUL: its type, its extension
// and its warnings. Last come the file's size and the number of texts.
#include "server/api/picture_cache.h"

#include "server/api/render.h"
#include "server/api/warnings.h"
#include "server/store/renders.h"

typedef struct {
    uint64_t size, text_count;
} trailer;

enum { TYPE_TEXT, EXTENSION_TEXT, FIRST_WARNING };

// A larger file is neither kept nor shared, since both would copy it.
enum { MOST_BYTES = 32 << 20 };

// Of the calls for one picture, the first looks for it and draws it while the others wait.
typedef struct picture {
    ff_call *call;
    ff_render_key key;
    bool is_drawing;
    struct picture *next, **last_link;
} picture;

static bool recall(ff_call *call) {
    const picture *self = call->state;
    ff_store_recall_render(call->api->store, self->key, &call->reply);
    return true;
}

static void send_picture(ff_call *call) {
    trailer end;
    memcpy(&end, call->reply.data + call->reply.size - sizeof end, sizeof end);
    const char **texts = FF_NEW(&call->arena, const char *, end.text_count);
    const char *text =
        ff_arena_copy(&call->arena, call->reply.data + end.size, call->reply.size - end.size);
    if (!texts || !text) {
        ff_call_refuse(call, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return;
    }
    for (size_t at = 0; at < end.text_count; at++, text += strlen(text) + 1) {
        texts[at] = text;
    }
    call->type = texts[TYPE_TEXT];
    ff_call_name_file(call, texts[EXTENSION_TEXT]);
    ff_add_warning_headers(call->exchange, NULL,
                           (ff_names){texts + FIRST_WARNING, end.text_count - FIRST_WARNING});
    ff_buffer_truncate(&call->reply, end.size);
    ff_call_reply(call);
}

static void add_text(ff_buffer *content, const char *text, trailer *end) {
    if (text) {
        ff_buffer_append(content, text, strlen(text) + 1);
        end->text_count++;
    }
}

static bool keep(ff_call *call) {
    const picture *self = call->state;
    const ff_piece *piece = call->last_piece;
    trailer end = {piece->size};
    for (unsigned at = 0; at < piece->buffer_count; at++) {
        ff_buffer_append(&call->reply, piece->buffers[at].base, piece->buffers[at].len);
    }
    add_text(&call->reply, piece->content_type, &end);
    add_text(&call->reply, piece->extension, &end);
    add_text(&call->reply, piece->warning, &end);
    for (size_t at = 0; piece->report && at < piece->report->warnings.count; at++) {
        add_text(&call->reply, piece->report->warnings.items[at], &end);
    }
    ff_buffer_append(&call->reply, &end, sizeof end);
    if (!call->reply.failed) {
        ff_store_keep_render(call->api->store, self->key, ff_buffer_bytes(&call->reply));
    }
    return !call->reply.failed || ff_fail_memory(&call->error);
}

static void lead(picture *self);

// NULL when no more wait.
static ff_call *take_waiting(picture *self) {
    picture *first = self->next;
    self->next = first ? first->next : NULL;
    self->last_link = self->next ? self->last_link : &self->next;
    return first ? first->call : NULL;
}

// If the drawing failed, those that wait fail with it: one after the other, each would take as long
// again. If only this one's client has left, the next takes its place.
static void hand_over(void *context) {
    picture *self = context;
    const ff_error *error = &self->call->error;
    ff_map_remove(&self->call->api->pictures, FF_KEY(self->key.tag));
    while (self->next && self->is_drawing && error->code != FF_OK) {
        ff_call_fail(take_waiting(self), error);
    }
    if (self->next) {
        self->next->last_link = self->last_link;
        lead(self->next);
    }
}

// Those that wait get it too, whether or not the cache could keep it.
static void share_picture(ff_call *call) {
    for (ff_call *other; (other = take_waiting(call->state));) {
        if (!ff_require_room(call->api, call->reply.size, &other->error)) {
            ff_call_fail(other, &other->error);
            continue;
        }
        ff_buffer_append(&other->reply, call->reply.data, call->reply.size);
        if (other->reply.failed) {
            ff_call_reply(other);
        } else {
            send_picture(other);
        }
    }
    send_picture(call);
}

static void on_drawn(ff_call *call) {
    picture *self = call->state;
    self->is_drawing = false;
    if (call->last_piece->size <= MOST_BYTES) {
        ff_call_run(call, FF_LANE_QUICK, keep, share_picture);
        return;
    }
    for (ff_call *other; (other = take_waiting(self));) {
        ff_call_render(other);
    }
    ff_call_send_piece(call);
}

static void on_recalled(ff_call *call) {
    picture *self = call->state;
    self->is_drawing = call->reply.size <= sizeof(trailer);
    if (self->is_drawing) {
        ff_call_render_piece(call, on_drawn);
    } else {
        share_picture(call);
    }
}

// Without memory for the map, a later call only draws it again.
static void lead(picture *self) {
    (void)ff_map_put(&self->call->api->pictures, FF_KEY(self->key.tag), self);
    self->call->cleanup = (ff_release){hand_over, self};
    ff_call_run(self->call, FF_LANE_QUICK, recall, on_recalled);
}

void ff_call_render_once(ff_call *call, const char *asset) {
    const ff_request *request = call->plan.request;
    picture *self = ff_request_is_one_file(request) ? FF_NEW(&call->arena, picture, 1) : NULL;
    if (!self) {
        ff_call_render(call);
        return;
    }
    *self = (picture){call, {call->tag, asset}, .last_link = &self->next};
    call->state = self;
    picture *first = ff_map_get(&call->api->pictures, FF_KEY(call->tag));
    if (first) {
        *first->last_link = self;
        first->last_link = &self->next;
    } else {
        lead(self);
    }
}
