/* Reads a journal's records in order, and verifies each. */
#pragma once

#include "archive/read/source.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct hrr_cursor {
    const struct hrr_source *source;
    bool checked;    /* records in a pack have no checks of their own */
    uint32_t check;  /* of the last record */
    uint64_t offset; /* of the next record */
    uint64_t keep;   /* bytes from this offset on stay in the buffer; the caller advances it */
    uint8_t *buffer;
    uint64_t buffer_start;
    uint64_t buffer_end;
    size_t capacity;
    size_t read_size;
    size_t *memory; /* of all the cursors of one reader, or NULL */
};

struct hrr_record {
    unsigned kind; /* 0 at the end */
    uint64_t offset;
    uint64_t content; /* an offset, since the buffer may move at the next read */
    size_t size;
};

void hrr_cursor_start(struct hrr_cursor *cursor, const struct hrr_source *source,
                      uint64_t process_id);
void hrr_cursor_free(struct hrr_cursor *cursor);

static inline const uint8_t *hrr_cursor_bytes(const struct hrr_cursor *cursor, uint64_t offset)
{
    return cursor->buffer + (offset - cursor->buffer_start);
}

/* The general case of hrr_cursor_next(), which also explains every failure. */
bool hrr_cursor_read_any(struct hrr_cursor *cursor, struct hrr_record *record,
                         struct hrr_error *error);

/* A file that is known to be cut off ends with its last whole record. Failure moves nothing. */
static inline __attribute__((always_inline)) bool
hrr_cursor_next(struct hrr_cursor *cursor, struct hrr_record *record, struct hrr_error *error)
{
    enum {
        HEAD_SIZE = 2,
        LONGEST_CONTENT = 0x7f
    };
    uint64_t offset = cursor->offset;
    const uint8_t *start;
    size_t length;

    /* Nearly every record is short, intact and already in the buffer. */
    if (cursor->buffer_end - offset < HEAD_SIZE + LONGEST_CONTENT + HRR_CHECK_SIZE)
        return hrr_cursor_read_any(cursor, record, error);
    start = hrr_cursor_bytes(cursor, offset);
    if (start[0] == 0 || start[1] > LONGEST_CONTENT)
        return hrr_cursor_read_any(cursor, record, error);
    length = HEAD_SIZE + (size_t)start[1];
    if (cursor->checked) {
        uint32_t check;

        memcpy(&check, start + length, sizeof check);
        if (check != (uint32_t)XXH3_64bits_withSeed(start, length, cursor->check))
            return hrr_cursor_read_any(cursor, record, error);
        cursor->check = check;
        length += sizeof check;
    }
    *record = (struct hrr_record){start[0], offset, offset + HEAD_SIZE, start[1]};
    cursor->offset = offset + length;
    return true;
}

/* Returns what follows the varint, or NULL if there is none before `end`. */
static inline const uint8_t *hrr_varint_load(const uint8_t *from, const uint8_t *end,
                                             uint64_t *number)
{
    uint64_t sum = 0;

    if (from < end && *from < 0x80) {
        *number = *from;
        return from + 1;
    }
    for (unsigned shift = 0; shift < 64 && from < end; shift += 7) {
        uint8_t byte = *from++;

        sum |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *number = sum;
            return from;
        }
    }
    return NULL;
}

static inline int64_t hrr_unzigzag(uint64_t number)
{
    return (int64_t)((number >> 1) ^ (0 - (number & 1)));
}
