#include "server/api/pieces.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "server/api/operations.h"

enum { PART_BYTES = 2 << 20 };

typedef struct {
    ff_piece *piece;
    size_t writes;  // that have not ended
    size_t written; // of the file
} sending;

bool ff_piece_goes_in_parts(const ff_piece *piece) {
    return piece->mapped.size > PART_BYTES;
}

static void on_written(void *context) {
    sending *self = context;
    if (--self->writes == 0) {
        ff_piece_release(self->piece);
        free(self);
    }
}

static void on_part_written(void *context) {
    sending *self = context;
    ff_bytes file = self->piece->mapped;
    size_t size = FF_MIN(PART_BYTES, file.size - self->written);
    madvise((void *)(file.data + self->written), size, MADV_DONTNEED);
    self->written += size;
    on_written(self);
}

static void send_buffer(ff_exchange *exchange, sending *self, uv_buf_t buffer,
                        void (*then)(void *context)) {
    self->writes++;
    ff_exchange_send(exchange, &buffer, 1, (ff_release){then, self});
}

void ff_send_piece(ff_exchange *exchange, ff_piece *piece) {
    sending *self = ff_piece_goes_in_parts(piece) ? malloc(sizeof *self) : NULL;
    if (!self) {
        ff_exchange_send(exchange, piece->buffers, piece->buffer_count, ff_release_of(piece));
        return;
    }
    *self = (sending){piece, .writes = 1};
    for (unsigned index = 0; index < piece->buffer_count; index++) {
        uv_buf_t buffer = piece->buffers[index];
        if ((const uint8_t *)buffer.base != piece->mapped.data) {
            send_buffer(exchange, self, buffer, on_written);
            continue;
        }
        for (size_t at = 0; at < buffer.len; at += PART_BYTES) {
            send_buffer(exchange, self,
                        ff_borrow(buffer.base + at, FF_MIN(PART_BYTES, buffer.len - at)),
                        on_part_written);
        }
    }
    on_written(self);
}
