#include "archive/read/cursor.h"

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
        .check_size = source->part->archive->pack ? 0 : HRR_CHECK_SIZE,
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
static bool refill(struct hrr_cursor *cursor, uint64_t end, struct hrr_error *error)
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

static bool need(struct hrr_cursor *cursor, uint64_t end, struct hrr_error *error)
{
    return end <= cursor->buffer_end || refill(cursor, end, error);
}

/* These two return the end of what is whole and intact, and leave its last check in `*seed`. */
static const uint8_t *verify_short_records(const uint8_t *start, const uint8_t *end,
                                           size_t check_size, uint32_t *seed)
{
    size_t length = HRR_SHORT_SIZE + check_size; /* a power of two */
    const uint8_t *stop = end - ((size_t)(end - start) & (length - 1));
    uint32_t last = *seed;

    for (; start != stop && hrr_record_is_short(*start); start += length) {
        if (check_size == 0)
            continue;

        uint32_t check = hrr_u32_load(start + HRR_SHORT_SIZE);
        if (check != hrr_short_check(hrr_u32_load(start), last))
            break;
        last = check;
    }
    *seed = last;
    return start;
}

static const uint8_t *verify_long_record(const uint8_t *start, const uint8_t *end,
                                         size_t check_size, uint32_t *seed)
{
    uint64_t size = 0;
    const uint8_t *content = hrr_varint_load(start + 1, end, &size);

    if (!content || size > HRR_LIMIT_RECORD_SIZE || size + check_size > (size_t)(end - content))
        return start;
    if (check_size > 0) {
        uint32_t check = hrr_u32_load(content + size);

        if (check != hrr_check(start, (size_t)(content - start) + size, *seed))
            return start;
        *seed = check;
    }
    return content + size + check_size;
}

/* Moves `verified` past the records in the buffer, up to one that is incomplete or damaged. */
static void verify_buffer(struct hrr_cursor *cursor)
{
    const uint8_t *start = hrr_cursor_bytes(cursor, cursor->verified);
    const uint8_t *end = hrr_cursor_bytes(cursor, cursor->buffer_end);

    while (start < end && *start != 0) {
        const uint8_t *next =
            hrr_record_is_short(*start)
                ? verify_short_records(start, end, cursor->check_size, &cursor->check)
                : verify_long_record(start, end, cursor->check_size, &cursor->check);

        if (next == start)
            return;
        cursor->verified += (uint64_t)(next - start);
        start = next;
    }
}

static bool damaged(const struct hrr_cursor *cursor, const char *cause, struct hrr_error *error)
{
    return hrr_source_fail(cursor->source, cursor->verified, HRR_ERROR_INVALID, error, "%s", cause);
}

bool hrr_cursor_verify(struct hrr_cursor *cursor, struct hrr_error *error)
{
    const struct hrr_source *source = cursor->source;
    uint64_t offset = cursor->verified;
    uint64_t left = source->size - offset;
    size_t head_max = left < HEAD_MAX ? left : HEAD_MAX;
    const uint8_t *start, *content;
    uint64_t size = 0, length;

    if (left == 0)
        return true;
    if (!need(cursor, offset + head_max, error))
        return false;
    start = hrr_cursor_bytes(cursor, offset);
    content = hrr_record_content(start, start + head_max, &size);
    if (*start == 0 || (!content && head_max == HEAD_MAX))
        return damaged(cursor, "no record starts there", error);
    length = content && size <= left ? (size_t)(content - start) + size + cursor->check_size
                                     : UINT64_MAX;
    if (length > left)
        return source->size < source->committed ||
               damaged(cursor, "a record runs past the end", error);
    if (size > HRR_LIMIT_RECORD_SIZE)
        return hrr_source_fail(source, offset, HRR_ERROR_LIMIT, error,
                               "a record is larger than %u MiB", HRR_LIMIT_RECORD_SIZE >> 20);
    if (!need(cursor, offset + length, error))
        return false;
    verify_buffer(cursor);
    return cursor->verified > offset || damaged(cursor, "a record has a wrong checksum", error);
}
