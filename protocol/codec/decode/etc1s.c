// A block is an endpoint, which is a colour with a table of four offsets, and a selector, which
// picks an offset for each pixel. BasisLZ keeps both in codebooks, and Huffman-codes their indices.
#include <stdlib.h>

#include "protocol/codec/decode/blocks.h"

enum { LONGEST_CODE = 16, MOST_SYMBOLS = 1 << 14, MOST_HISTORY = 1 << 13, SHORTEST_RUN = 3 };
enum { PREDICTIONS, ENDPOINT_STEPS, SELECTORS, SELECTOR_RUNS, TABLES };

// Canonical, as in Deflate.
typedef struct {
    uint16_t counts[LONGEST_CODE + 1]; // of the codes of each length
    uint16_t symbols[MOST_SYMBOLS];    // in the order of their codes
} huffman_table;

typedef struct {
    uint8_t color[3], intensity;
} endpoint;

typedef struct {
    ff_bits bits;
    bool damaged;
    huffman_table tables[TABLES];
    uint32_t endpoint_count, selector_count, history_size;
    endpoint endpoints[UINT16_MAX];
    uint8_t selectors[UINT16_MAX][FF_BLOCK_SIDE]; // a byte a row
    uint16_t history[MOST_HISTORY];               // of selectors, the most used first
} codebooks;

static uint32_t take(codebooks *books, unsigned count) {
    uint32_t value = ff_bits_take(&books->bits, count);
    books->damaged |= books->bits.position > 8 * books->bits.bytes.size;
    return value;
}

static uint32_t take_symbol(codebooks *books, const huffman_table *table) {
    uint32_t ahead =
        ff_bits_take(&(ff_bits){books->bits.bytes, books->bits.position}, LONGEST_CODE);
    uint32_t rank = 0; // among the codes of this length
    uint32_t first = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++, ahead >>= 1) {
        rank = rank << 1 | (ahead & 1);
        if (rank < table->counts[length]) {
            take(books, length);
            return table->symbols[first + rank];
        }
        rank -= table->counts[length];
        first += table->counts[length];
    }
    books->damaged = true;
    return 0;
}

// In chunks of `size` bits, each followed by one that says whether more come.
static uint32_t take_count(codebooks *books, unsigned size) {
    uint32_t count = 0;
    for (unsigned shift = 0, more = 1; more && shift < 32; shift += size) {
        count |= take(books, size) << shift;
        more = take(books, 1);
    }
    return count;
}

static void build_table(const uint8_t *lengths, size_t count, huffman_table *table) {
    memset(table->counts, 0, sizeof table->counts);
    size_t next = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++) {
        for (size_t symbol = 0; symbol < count; symbol++) {
            if (lengths[symbol] == length) {
                table->counts[length]++;
                table->symbols[next++] = (uint16_t)symbol;
            }
        }
    }
}

// The codes' lengths are coded too, with four more symbols for runs of zeros and of repeats.
static void read_table(codebooks *books, huffman_table *table) {
    static const uint8_t order[] = {17, 18, 19, 20, 0,  8, 7,  9, 6,  10, 5,
                                    11, 4,  12, 3,  13, 2, 14, 1, 15, 16};
    static const struct {
        uint8_t bits, least;
        bool repeats;
    } runs[] = {{3, 3, false}, {7, 11, false}, {2, 3, true}, {7, 7, true}};
    uint8_t lengths[MOST_SYMBOLS] = {0};
    size_t count = take(books, 14);
    size_t given = count ? take(books, 5) : 0;
    books->damaged |= given > FF_COUNT(order);
    for (size_t at = 0; at < given && !books->damaged; at++) {
        lengths[order[at]] = (uint8_t)take(books, 3);
    }
    build_table(lengths, FF_COUNT(order), table);
    for (size_t filled = 0; filled < count && !books->damaged;) {
        uint32_t symbol = take_symbol(books, table);
        size_t size = 1;
        if (symbol > LONGEST_CODE) {
            size_t kind = symbol - LONGEST_CODE - 1;
            size = runs[kind].least + take(books, runs[kind].bits);
            symbol = runs[kind].repeats && filled ? lengths[filled - 1] : 0;
        }
        books->damaged |= size > count - filled;
        memset(lengths + filled, (int)symbol, FF_MIN(size, count - filled));
        filled += size;
    }
    build_table(lengths, count, table);
}

// Each number is a step from the one before. Which table codes a colour's depends on where it is.
static void read_endpoints(codebooks *books) {
    enum { INTENSITIES = 3, MIDDLE = 16, LAST_LOW = 9, LAST_MIDDLE = 21 };
    for (int at = 0; at < TABLES; at++) {
        read_table(books, &books->tables[at]);
    }
    bool grey = take(books, 1);
    endpoint last = {{MIDDLE, MIDDLE, MIDDLE}};
    for (size_t at = 0; at < books->endpoint_count && !books->damaged; at++) {
        last.intensity = (last.intensity + take_symbol(books, &books->tables[INTENSITIES])) % 8;
        for (int channel = 0; channel < 3; channel++) {
            unsigned value = last.color[channel];
            const huffman_table *table = &books->tables[(value > LAST_LOW) + (value > LAST_MIDDLE)];
            last.color[channel] =
                grey && channel ? last.color[0] : (value + take_symbol(books, table)) % 32;
        }
        books->endpoints[at] = last;
    }
}

static void read_selectors(codebooks *books) {
    books->damaged |= take(books, 2) != 0;
    bool plain = take(books, 1);
    if (!plain) {
        read_table(books, books->tables);
    }
    for (size_t at = 0; at < books->selector_count && !books->damaged; at++) {
        for (int row = 0; row < FF_BLOCK_SIDE; row++) {
            books->selectors[at][row] =
                (uint8_t)(plain || at == 0
                              ? take(books, 8)
                              : take_symbol(books, books->tables) ^ books->selectors[at - 1][row]);
        }
    }
}

typedef struct {
    codebooks *books;
    uint32_t predictions, prediction_repeats; // of the last square of 2 by 2 blocks
    uint32_t endpoint, selector_repeats, history_place;
    // For each column.
    uint8_t *squares;
    uint16_t *endpoint_rows[2];
} slice;

// Two bits for each block of a square.
static uint8_t next_predictions(slice *work) {
    enum { REPEAT = 256 };
    if (work->prediction_repeats) {
        work->prediction_repeats--;
        return (uint8_t)work->predictions;
    }
    uint32_t symbol = take_symbol(work->books, &work->books->tables[PREDICTIONS]);
    if (symbol == REPEAT) {
        work->prediction_repeats = take_count(work->books, 4) + SHORTEST_RUN - 1;
    } else {
        work->predictions = symbol;
    }
    return (uint8_t)work->predictions;
}

static uint32_t next_endpoint(slice *work, size_t column, size_t row) {
    enum { AS_LEFT, AS_ABOVE, AS_ABOVE_LEFT, BY_STEP };
    codebooks *books = work->books;
    if (column % 2 == 0 && row % 2 == 0) {
        work->squares[column / 2] = next_predictions(work);
    }
    unsigned prediction = work->squares[column / 2] >> 2 * (2 * (row % 2) + column % 2) & 3;
    const uint16_t *above = work->endpoint_rows[!(row % 2)];
    if (prediction == BY_STEP) {
        work->endpoint = (work->endpoint + take_symbol(books, &books->tables[ENDPOINT_STEPS])) %
                         books->endpoint_count;
    } else if (prediction != AS_LEFT) {
        work->endpoint = above[column - (prediction == AS_ABOVE_LEFT && column)];
    }
    work->endpoint_rows[row % 2][column] = (uint16_t)work->endpoint;
    return work->endpoint;
}

// Symbols past the codebook name a place in the history, and the next one a run of its first.
static uint32_t next_selector(slice *work) {
    enum { LONG_RUN = 63 };
    codebooks *books = work->books;
    uint32_t symbol = work->selector_repeats ? books->selector_count
                                             : take_symbol(books, &books->tables[SELECTORS]);
    if (!work->selector_repeats && symbol == books->selector_count + books->history_size) {
        uint32_t run = take_symbol(books, &books->tables[SELECTOR_RUNS]);
        work->selector_repeats = (run == LONG_RUN ? take_count(books, 7) : run) + SHORTEST_RUN;
        symbol = books->selector_count;
    }
    work->selector_repeats -= work->selector_repeats > 0;
    if (symbol < books->selector_count) {
        books->history[work->history_place++] = (uint16_t)symbol;
        if (work->history_place >= books->history_size) {
            work->history_place = books->history_size / 2;
        }
        return symbol;
    }
    uint32_t place = symbol - books->selector_count;
    if (place >= books->history_size) {
        books->damaged = true;
        return 0;
    }
    uint16_t selector = books->history[place];
    books->history[place] = books->history[place / 2];
    books->history[place / 2] = selector;
    return selector;
}

// A slice of alpha has it in green.
static void paint_block(endpoint base, const uint8_t *rows, bool is_alpha, const ff_raster *raster,
                        size_t column, size_t row) {
    static const int16_t offsets[8][4] = {
        {-8, -2, 2, 8},     {-17, -5, 5, 17},   {-29, -9, 9, 29},     {-42, -13, 13, 42},
        {-60, -18, 18, 60}, {-80, -24, 24, 80}, {-106, -33, 33, 106}, {-183, -47, 47, 183}};
    uint8_t colors[4][4];
    for (int at = 0; at < 4 * 4; at++) {
        int level = at % 4 < 3 ? base.color[at % 4] : 0;
        int value = (level << 3 | level >> 2) + offsets[base.intensity][at / 4];
        colors[at / 4][at % 4] = at % 4 < 3 ? (uint8_t)FF_CLAMP(value, 0, UINT8_MAX) : UINT8_MAX;
    }
    for (size_t pixel = 0; pixel < FF_BLOCK_PIXELS; pixel++) {
        const uint8_t *color =
            colors[rows[pixel / FF_BLOCK_SIDE] >> 2 * (pixel % FF_BLOCK_SIDE) & 3];
        uint8_t *to = ff_block_pixel(raster, column, row, pixel);
        if (to && is_alpha) {
            to[3] = color[1];
        } else if (to) {
            memcpy(to, color, sizeof *colors);
        }
    }
}

static void decode_slice(codebooks *books, bool is_alpha, const ff_raster *raster) {
    size_t columns = ff_blocks_along(raster->width);
    uint16_t *rows = calloc(3 * columns, sizeof *rows);
    if (!rows) {
        books->damaged = true;
        return;
    }
    slice work = {books, .history_place = books->history_size / 2,
                  .squares = (uint8_t *)(rows + 2 * columns),
                  .endpoint_rows = {rows, rows + columns}};
    memset(books->history, 0, sizeof books->history);
    for (size_t row = 0; row < ff_blocks_along(raster->height) && !books->damaged; row++) {
        for (size_t column = 0; column < columns; column++) {
            endpoint base = books->endpoints[next_endpoint(&work, column, row)];
            paint_block(base, books->selectors[next_selector(&work)], is_alpha, raster, column,
                        row);
        }
    }
    free(rows);
}

// Moves on to the part of `whole` that starts at `offset`.
static void enter(codebooks *books, ff_bytes whole, uint64_t offset, uint64_t size) {
    books->damaged |= offset + size > whole.size;
    books->bits = (ff_bits){books->damaged ? (ff_bytes){0} : (ff_bytes){whole.data + offset, size}};
}

bool ff_etc1s_decode(ff_bytes global_data, size_t image_count, ff_bytes level,
                     const ff_raster *raster) {
    enum { IMAGE_SIZE = 20 };
    struct {
        uint16_t endpoint_count, selector_count;
        uint32_t endpoints_size, selectors_size, tables_size, extended_size;
        uint32_t flags, slices[2][2]; // of the first image: the offset and size of colour and alpha
    } head;
    codebooks *books = global_data.size >= sizeof head ? calloc(1, sizeof *books) : NULL;
    if (!books) {
        return false;
    }
    memcpy(&head, global_data.data, sizeof head);
    books->endpoint_count = head.endpoint_count;
    books->selector_count = head.selector_count;
    books->damaged = !head.endpoint_count || !head.selector_count;
    uint64_t offset = sizeof head + IMAGE_SIZE * ((uint64_t)image_count - 1);
    enter(books, global_data, offset, head.endpoints_size);
    read_endpoints(books);
    enter(books, global_data, offset + head.endpoints_size, head.selectors_size);
    read_selectors(books);
    enter(books, global_data, offset + head.endpoints_size + head.selectors_size, head.tables_size);
    for (int at = 0; at < TABLES; at++) {
        read_table(books, &books->tables[at]);
    }
    books->history_size = take(books, 13);
    for (int is_alpha = 0; is_alpha < (head.slices[1][1] ? 2 : 1); is_alpha++) {
        enter(books, level, head.slices[is_alpha][0], head.slices[is_alpha][1]);
        decode_slice(books, is_alpha, raster);
    }
    bool done = !books->damaged;
    free(books);
    return done;
}
