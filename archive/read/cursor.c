#include "archive/read/cursor.h"

#include "archive/encoder.h"

#include <stdlib.h>

enum {
    HEAD_MAX = 1 + HRR_VARINT_MAX,
    DEFAULT_READ_SIZE = 64 * 1024,
};

void hrr_cursor_start(struct hrr_cursor *cursor, const struct hrr_source *source,
                      uint64_t process_id)
{
    *cursor = (struct hrr_cursor){
        .source = source,
        .checked = !source->part->archive->pack,
        .check = hrr_journal_seed(process_id, hrr_source_name(source->file).text),
        .read_size = DEFAULT_READ_SIZE,
    };
}

void hrr_cursor_free(struct hrr_cursor *cursor)
{
    if (cursor->memory)
        *cursor->memory -= cursor->capacity;
    free(cursor->buffer);
    cursor->buffer = NULL;
    cursor->capacity = 0;
}

static bool grow(struct hrr_cursor *cursor, size_t capacity, struct hrr_error *error)
{
    size_t others = cursor->memory ? *cursor->memory - cursor->capacity : 0;
    uint8_t *buffer;

    if (others + capacity > HRR_LIMIT_READER_MEMORY)
        return hrr_source_fail(cursor->source, cursor->offset, HRR_ERROR_LIMIT, error,
                               "the threads' next calls take more than %u MiB",
                               HRR_LIMIT_READER_MEMORY >> 20);
    buffer = realloc(cursor->buffer, capacity);
    if (!buffer)
        return hrr_fail_memory(error);
    cursor->buffer = buffer;
    cursor->capacity = capacity;
    if (cursor->memory)
        *cursor->memory = others + capacity;
    return true;
}

/* Brings in the bytes up to `end`, which is within the source, and some more. */
static __attribute__((noinline)) bool refill(struct hrr_cursor *cursor, uint64_t end,
                                             struct hrr_error *error)
{
    size_t kept = cursor->buffer_end - cursor->keep;
    uint64_t ahead = cursor->source->size - end;

    end += ahead < cursor->read_size ? ahead : cursor->read_size;
    if (kept > 0 && cursor->keep > cursor->buffer_start)
        memmove(cursor->buffer, hrr_cursor_bytes(cursor, cursor->keep), kept);
    cursor->buffer_start = cursor->keep;
    if (end - cursor->keep > cursor->capacity && !grow(cursor, end - cursor->keep, error))
        return false;
    if (!hrr_source_read(cursor->source, cursor->buffer_end, cursor->buffer + kept,
                         end - cursor->buffer_end, error))
        return false;
    cursor->buffer_end = end;
    return true;
}

static inline bool need(struct hrr_cursor *cursor, uint64_t end, struct hrr_error *error)
{
    return end <= cursor->buffer_end || refill(cursor, end, error);
}

static __attribute__((cold)) bool end_early(const struct hrr_cursor *cursor,
                                            struct hrr_error *error)
{
    return cursor->source->size < cursor->source->committed ||
           hrr_source_fail(cursor->source, cursor->offset, HRR_ERROR_INVALID, error,
                           "a record runs past the end");
}

bool hrr_cursor_read_any(struct hrr_cursor *cursor, struct hrr_record *record,
                         struct hrr_error *error)
{
    uint64_t left = cursor->source->size - cursor->offset;
    size_t head_max = left < HEAD_MAX ? left : HEAD_MAX;
    size_t check_size = cursor->checked ? HRR_CHECK_SIZE : 0;
    const uint8_t *start, *content;
    uint32_t check = 0;
    uint64_t size = 0;
    size_t length;

    record->kind = 0;
    record->offset = cursor->offset;
    if (left == 0)
        return true;
    if (!need(cursor, cursor->offset + head_max, error))
        return false;
    start = hrr_cursor_bytes(cursor, cursor->offset);
    content = hrr_varint_load(start + 1, start + head_max, &size);
    if (*start == 0 || (!content && head_max == HEAD_MAX))
        return hrr_source_fail(cursor->source, cursor->offset, HRR_ERROR_INVALID, error,
                               "no record starts there");
    if (!content || size > left || (size_t)(content - start) + size + check_size > left)
        return end_early(cursor, error);
    if (size > HRR_LIMIT_RECORD_SIZE)
        return hrr_source_fail(cursor->source, cursor->offset, HRR_ERROR_LIMIT, error,
                               "a record is larger than %u MiB", HRR_LIMIT_RECORD_SIZE >> 20);
    length = (size_t)(content - start) + size;
    if (!need(cursor, cursor->offset + length + check_size, error))
        return false;
    start = hrr_cursor_bytes(cursor, cursor->offset);
    if (cursor->checked) {
        memcpy(&check, start + length, sizeof check);
        if (check != hrr_check(start, length, cursor->check))
            return hrr_source_fail(cursor->source, cursor->offset, HRR_ERROR_INVALID, error,
                                   "a record has a wrong checksum");
    }
    record->kind = *start;
    record->content = cursor->offset + length - size;
    record->size = size;
    cursor->check = check;
    cursor->offset += length + check_size;
    return true;
}
