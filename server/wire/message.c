#include "server/wire/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/record/record.h"

enum { ALIGNMENT = 16, RECEIVE_SIZE = 64 << 10, KEPT_CAPACITY = 1 << 20 };

typedef struct {
    uint32_t kind;
    uint32_t subject;
    uint64_t size;
} message_head;

_Static_assert(sizeof(message_head) == ALIGNMENT, "payloads stay aligned");

typedef union {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
} descriptor_control;

size_t ff_message_open(ff_buffer *out, ff_message_kind kind, uint32_t subject) {
    size_t start = out->size;
    message_head head = {.kind = kind, .subject = subject};
    ff_buffer_append(out, &head, sizeof head);
    return start;
}

void ff_message_close(ff_buffer *out, size_t start) {
    static const uint8_t zeros[ALIGNMENT];
    if (out->failed) {
        return;
    }
    uint64_t size = out->size - start - sizeof(message_head);
    memcpy(out->data + start + offsetof(message_head, size), &size, sizeof size);
    ff_buffer_append(out, zeros, -size % ALIGNMENT);
}

void ff_message_write(ff_buffer *out, ff_message_kind kind, uint32_t subject, const void *payload,
                      size_t size) {
    size_t start = ff_message_open(out, kind, subject);
    if (size > 0) {
        ff_buffer_append(out, payload, size);
    }
    ff_message_close(out, start);
}

bool ff_message_read(const ff_message *message, void *payload, size_t size) {
    if (message->payload.size != size) {
        return false;
    }
    memcpy(payload, message->payload.data, size);
    return true;
}

bool ff_message_read_error(const ff_message *message, ff_error *error) {
    if (!ff_message_read(message, error, sizeof *error)) {
        return false;
    }
    error->pointer[sizeof error->pointer - 1] = '\0';
    error->detail[sizeof error->detail - 1] = '\0';
    return error->code > FF_OK && error->code < FF_ERROR_COUNT;
}

static bool is_bool(const bool *flag) {
    return *(const uint8_t *)flag <= 1;
}

static bool is_sound(const ff_report *report) {
    for (size_t index = 0; index < report->picks.count; index++) {
        const ff_pick_report *pick = &report->picks.items[index];
        if (!is_bool(&pick->hit) || !is_bool(&pick->instance.given)) {
            return false;
        }
    }
    return report->lens < FF_LENS_COUNT && is_bool(&report->has_unprojection);
}

ff_report *ff_message_read_report(const ff_message *message, ff_error *error) {
    ff_report *report = ff_record_read_report(message->payload, error);
    if (report && !is_sound(report)) {
        ff_error_set(error, FF_ERR_INTERNAL, "a worker's report is damaged");
        free(report);
        return NULL;
    }
    return report;
}

static void discard_consumed(ff_inbox *inbox) {
    ff_buffer *bytes = &inbox->bytes;
    if (inbox->consumed == 0) {
        return;
    }
    bytes->size -= inbox->consumed;
    memmove(bytes->data, bytes->data + inbox->consumed, bytes->size);
    inbox->consumed = 0;
    if (bytes->size == 0 && bytes->capacity > KEPT_CAPACITY) {
        ff_buffer_free(bytes);
    }
}

static bool keep_descriptor(ff_inbox *inbox, const struct cmsghdr *control) {
    int descriptor;
    if (!control || control->cmsg_type != SCM_RIGHTS) {
        return true;
    }
    memcpy(&descriptor, CMSG_DATA(control), sizeof descriptor);
    int *kept = ff_array_push(&inbox->descriptors);
    if (!kept) {
        close(descriptor);
        errno = ENOMEM;
        return false;
    }
    *kept = descriptor;
    return true;
}

ssize_t ff_inbox_receive(ff_inbox *inbox, int socket) {
    discard_consumed(inbox);
    size_t held = inbox->bytes.size;
    struct iovec room = {ff_buffer_extend(&inbox->bytes, RECEIVE_SIZE), RECEIVE_SIZE};
    if (!room.iov_base) {
        errno = ENOMEM;
        return -1;
    }
    descriptor_control control;
    struct msghdr header = {.msg_iov = &room,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    ssize_t count;
    do {
        count = recvmsg(socket, &header, MSG_CMSG_CLOEXEC);
    } while (count < 0 && errno == EINTR);
    ff_buffer_truncate(&inbox->bytes, held + (count > 0 ? (size_t)count : 0));
    return count > 0 && !keep_descriptor(inbox, CMSG_FIRSTHDR(&header)) ? -1 : count;
}

bool ff_inbox_next(ff_inbox *inbox, ff_message *message) {
    size_t available = inbox->bytes.size - inbox->consumed;
    message_head head;
    if (available < sizeof head) {
        return false;
    }
    const uint8_t *start = inbox->bytes.data + inbox->consumed;
    memcpy(&head, start, sizeof head);
    size_t whole_rows = (available - sizeof head) / ALIGNMENT * ALIGNMENT;
    if (head.size > whole_rows) {
        return false;
    }
    *message = (ff_message){head.kind, head.subject, {start + sizeof head, head.size}};
    inbox->consumed += sizeof head + head.size + -head.size % ALIGNMENT;
    return true;
}

int ff_inbox_take_descriptor(ff_inbox *inbox) {
    if (inbox->descriptors.count == 0) {
        return -1;
    }
    int *items = inbox->descriptors.items;
    int oldest = items[0];
    inbox->descriptors.count--;
    memmove(items, items + 1, inbox->descriptors.count * sizeof *items);
    return oldest;
}

void ff_inbox_free(ff_inbox *inbox) {
    for (size_t index = 0; index < inbox->descriptors.count; index++) {
        close(inbox->descriptors.items[index]);
    }
    free(inbox->descriptors.items);
    ff_buffer_free(&inbox->bytes);
    *inbox = (ff_inbox){0};
}

ssize_t ff_socket_send(int socket, ff_bytes bytes, int descriptor) {
    struct iovec content = {(void *)bytes.data, bytes.size};
    struct msghdr header = {.msg_iov = &content, .msg_iovlen = 1};
    descriptor_control control = {0};
    if (descriptor >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
        header.msg_control = &control;
        header.msg_controllen = sizeof control;
    }
    ssize_t count;
    do {
        count = sendmsg(socket, &header, MSG_NOSIGNAL);
    } while (count < 0 && errno == EINTR);
    return count;
}
