/* Stores each piece of content once. Threads hash and write side by side, outside the lock. */
#include "archive/disk.h"
#include "archive/write/guard.h"
#include "archive/write/part.h"
#include "common/hash.h"

#include <stdlib.h>

/* Small enough to stay in the cache between copying, hashing and writing. */
enum {
    STAGE_SIZE = 256 * 1024
};

static bool is_contiguous(const struct hrr_rows *rows)
{
    return (rows->rows == 1 || rows->row_pitch == rows->width) &&
           (rows->slices == 1 || rows->slice_pitch == rows->width * rows->rows);
}

static const uint8_t *row_at(const struct hrr_rows *rows, size_t row)
{
    return (const uint8_t *)rows->data + row / rows->rows * rows->slice_pitch +
           row % rows->rows * rows->row_pitch;
}

static void set_hash(struct hrr_payload *payload, struct hrr_hash hash)
{
    payload->hash_low = hash.low;
    payload->hash_high = hash.high;
}

static struct hrr_hash hash_rows(const struct hrr_rows *rows, size_t size)
{
    struct hrr_hasher hasher;

    if (size == 0)
        return hrr_hash_bytes("", 0);
    if (is_contiguous(rows))
        return hrr_hash_bytes(rows->data, size);
    hrr_hasher_start(&hasher);
    for (size_t row = 0; row < rows->rows * rows->slices; row++)
        hrr_hasher_add(&hasher, row_at(rows, row), rows->width);
    return hrr_hasher_finish(&hasher);
}

/* Copies `size` bytes of the payload, from `offset` on. */
static void gather(const struct hrr_rows *rows, size_t offset, uint8_t *to, size_t size)
{
    if (is_contiguous(rows)) {
        memcpy(to, (const uint8_t *)rows->data + offset, size);
        return;
    }
    while (size > 0) {
        size_t column = offset % rows->width;
        size_t count = rows->width - column < size ? rows->width - column : size;

        memcpy(to, row_at(rows, offset / rows->width) + column, count);
        to += count;
        offset += count;
        size -= count;
    }
}

/* Another thread may be changing the bytes, so the hash is taken again, of the copy that is stored.
 */
static bool write_staged(int descriptor, const struct hrr_rows *rows, struct hrr_payload *payload,
                         uint64_t position, struct hrr_error *error)
{
    size_t size = payload->size;
    uint8_t *stage = malloc(size < STAGE_SIZE ? size : STAGE_SIZE);
    struct hrr_hasher hasher;
    bool ok = true;

    if (!stage)
        return hrr_fail_memory(error);
    hrr_hasher_start(&hasher);
    for (size_t done = 0; ok && done < size; done += STAGE_SIZE) {
        size_t count = size - done < STAGE_SIZE ? size - done : STAGE_SIZE;

        gather(rows, done, stage, count);
        hrr_hasher_add(&hasher, stage, count);
        ok =
            hrr_disk_write(descriptor, stage, count, position + done) || hrr_part_fail_write(error);
    }
    set_hash(payload, hrr_hasher_finish(&hasher));
    free(stage);
    return ok;
}

static bool write_rows(struct hrr_writer *writer, const struct hrr_rows *rows,
                       struct hrr_payload *payload, struct hrr_error *error)
{
    uint64_t position = sizeof(struct hrr_journal_header) + payload->offset;

    return hrr_held_check(&writer->payloads_file, error) &&
           write_staged(writer->payloads_file.descriptor, rows, payload, position, error);
}

static bool store(struct hrr_writer *writer, const struct hrr_rows *rows,
                  struct hrr_payload *payload, struct hrr_error *error)
{
    bool is_stored = true;
    size_t size;

    if (__builtin_mul_overflow(rows->width, rows->rows, &size) ||
        __builtin_mul_overflow(size, rows->slices, &size) || size > HRR_JOURNAL_MAX)
        return hrr_fail(error, HRR_ERROR_LIMIT, "a copy is too large to store");
    payload->size = size;
    set_hash(payload, hash_rows(rows, size));
    if (size > 0 && !hrr_shelf_place(writer, payload, &is_stored, error))
        return false;
    return is_stored ||
           (write_rows(writer, rows, payload, error) && hrr_shelf_publish(writer, payload, error));
}

bool hrr_writer_payload_rows(struct hrr_writer *writer, const struct hrr_rows *rows,
                             struct hrr_payload *payload)
{
    struct hrr_guard guard;
    struct hrr_error error;
    bool ok;

    *payload = (struct hrr_payload){0};
    if (hrr_writer_stopped(writer))
        return false;
    guard = hrr_guard_enter();
    ok = store(writer, rows, payload, &error);
    if (!ok)
        hrr_writer_stop(writer, error.message);
    hrr_guard_leave(guard);
    return ok;
}

bool hrr_writer_payload(struct hrr_writer *writer, const void *data, size_t size,
                        struct hrr_payload *payload)
{
    const struct hrr_rows rows = {.data = data, .width = size, .rows = 1, .slices = 1};

    return hrr_writer_payload_rows(writer, &rows, payload);
}
