/*
 * Reads a journal's records in order. They are verified a buffer at a time, ahead of the reading,
 * but damage is reported only once the reading has reached it.
 */
#pragma once

#include "archive/encoder.h"
#include "archive/read/source.h"

struct hrr_cursor {
    const struct hrr_source *source;
    size_t check_size; /* 0 in a pack, whose records have no checks of their own */
    uint64_t offset;   /* of the next record; the caller may set it back as far as `keep` */
    uint64_t keep;     /* bytes from this offset on stay in the buffer; the caller advances it */
    uint64_t verified; /* the records before this offset are whole, intact and in the buffer */
    uint32_t check;    /* of the last of those */
    uint8_t *buffer;
    uint64_t buffer_start;
    uint64_t buffer_end;
    size_t capacity;
    size_t read_size;
    size_t *memory; /* of all the cursors of one reader, or NULL */
};

struct hrr_record {
    unsigned kind; /* its first byte; 0 at the end */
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

/* Returns what follows the varint, or NULL if there is none before `end`. */
static inline const uint8_t *hrr_varint_load(const uint8_t *from, const uint8_t *end,
                                             uint64_t *number)
{
    uint64_t sum = 0;

    if (__builtin_expect(from < end && *from < 0x80, 1)) {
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

/* Where the content of the record at `start` begins, or NULL if its size does not end in time. */
static inline const uint8_t *hrr_record_content(const uint8_t *start, const uint8_t *end,
                                                uint64_t *size)
{
    if (!hrr_record_is_short(*start))
        return hrr_varint_load(start + 1, end, size);
    *size = HRR_SHORT_SIZE;
    return start;
}

static inline uint32_t hrr_u32_load(const uint8_t *from)
{
    uint32_t number;

    memcpy(&number, from, sizeof number);
    return number;
}

/* Moves `verified` on, unless the records end there. The buffer may move. */
bool hrr_cursor_verify(struct hrr_cursor *cursor, struct hrr_error *error);

/* A file that is known to be cut off ends with its last whole record. Failure moves nothing. */
static inline bool hrr_cursor_next(struct hrr_cursor *cursor, struct hrr_record *record,
                                   struct hrr_error *error)
{
    uint64_t offset = cursor->offset;
    const uint8_t *start, *content;
    uint64_t size = 0;

    if (__builtin_expect(offset == cursor->verified, 0)) {
        bool intact = hrr_cursor_verify(cursor, error);

        *record = (struct hrr_record){.offset = offset};
        if (offset == cursor->verified)
            return intact;
    }
    start = hrr_cursor_bytes(cursor, offset);
    content = hrr_record_content(start, start + 1 + HRR_VARINT_MAX, &size);
    *record = (struct hrr_record){*start, offset, offset + (uint64_t)(content - start), size};
    cursor->offset = record->content + size + cursor->check_size;
    return true;
}

static inline int64_t hrr_unzigzag(uint64_t number)
{
    return (int64_t)((number >> 1) ^ (0 - (number & 1)));
}
