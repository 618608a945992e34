/* Stores each piece of content once. Threads hash and write side by side, outside the lock. */
#include "archive/disk.h"
#include "archive/write/guard.h"
#include "archive/write/part.h"
#include "common/arithmetic.h"
#include "common/hash.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    STAGE_SIZE = 256 * 1024, /* stays in the cache between copying, hashing and writing */
    PIECE_SIZE = 2 << 20,    /* the most that the kernel caches as one, if a write is aligned */
    HEAD_SIZE = 1024,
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

/*
 * Whether a large payload of this size may have begun with the same bytes before. If not, it is
 * new, and need not be hashed to find that out. A wrong answer costs only time or space.
 */
static bool head_is_familiar(struct hrr_writer *writer, const struct hrr_rows *rows, size_t size)
{
    uint8_t head[HEAD_SIZE];

    gather(rows, 0, head, sizeof head);

    uint32_t bit = hrr_check(head, sizeof head, (uint32_t)size) % HRR_HEAD_BITS;
    uint8_t mask = (uint8_t)(1U << bit % CHAR_BIT);
    return atomic_fetch_or(&writer->heads[bit / CHAR_BIT], mask) & mask;
}

static uint64_t position_of(const struct hrr_payload *payload)
{
    return sizeof(struct hrr_journal_header) + payload->offset;
}

/* Another thread may be changing the bytes, so the hash is taken of what is stored. */
struct payload_write {
    struct hrr_hasher hasher;
    const struct hrr_rows *rows;
    uint64_t position;
    int descriptor;
};

static bool write_staged(struct payload_write *writing, size_t start, size_t size,
                         struct hrr_error *error)
{
    uint8_t *stage = malloc(hrr_lesser(size, STAGE_SIZE));
    bool ok = stage || hrr_fail_memory(error);

    for (size_t offset = start; ok && offset < start + size; offset += STAGE_SIZE) {
        size_t count = hrr_lesser(start + size - offset, STAGE_SIZE);

        gather(writing->rows, offset, stage, count);
        hrr_hasher_add(&writing->hasher, stage, count);
        ok = hrr_disk_write(writing->descriptor, stage, count, writing->position + offset) ||
             hrr_part_fail_write(error);
    }
    free(stage);
    return ok;
}

/* Where it can, this saves the copy to a stage, and hashes the file's own pages. */
static bool write_piece(struct payload_write *writing, size_t start, size_t size,
                        struct hrr_error *error)
{
    const uint8_t *bytes = writing->rows->data;
    uint64_t position = writing->position + start;
    size_t lead = position % HRR_PAGE;
    uint8_t *pages = size > STAGE_SIZE && is_contiguous(writing->rows)
                         ? hrr_journal_map(writing->descriptor, position - lead, lead + size)
                         : NULL;

    if (!pages)
        return write_staged(writing, start, size, error);

    bool ok = hrr_disk_write(writing->descriptor, bytes + start, size, position) ||
              hrr_part_fail_write(error);
    if (ok)
        hrr_hasher_add(&writing->hasher, pages + lead, size);
    munmap(pages, lead + size);
    return ok;
}

static bool write_rows(struct hrr_writer *writer, const struct hrr_rows *rows,
                       struct hrr_payload *payload, struct hrr_error *error)
{
    struct payload_write writing = {.rows = rows,
                                    .position = position_of(payload),
                                    .descriptor = writer->payloads_file.descriptor};
    bool ok = hrr_held_check(&writer->payloads_file, error);

    hrr_hasher_start(&writing.hasher);
    for (size_t done = 0, size; ok && done < payload->size; done += size) {
        size =
            hrr_lesser(payload->size - done, PIECE_SIZE - (writing.position + done) % PIECE_SIZE);
        ok = write_piece(&writing, done, size, error);
    }
    set_hash(payload, hrr_hasher_finish(&writing.hasher));
    return ok;
}

static bool store_rows(struct hrr_writer *writer, const struct hrr_rows *rows,
                       struct hrr_payload *payload, struct hrr_error *error)
{
    bool is_stored = true;
    size_t size;

    if (__builtin_mul_overflow(rows->width, rows->rows, &size) ||
        __builtin_mul_overflow(size, rows->slices, &size) || size > HRR_JOURNAL_MAX)
        return hrr_fail(error, HRR_ERROR_LIMIT, "a copy is too large to store");
    payload->size = size;
    if (size <= STAGE_SIZE || head_is_familiar(writer, rows, size))
        set_hash(payload, hash_rows(rows, size));
    if (size > 0 && !hrr_shelf_place(writer, payload, &is_stored, error))
        return false;
    return is_stored ||
           (write_rows(writer, rows, payload, error) && hrr_shelf_publish(writer, payload, error));
}

/* New blocks that follow one another both in memory and in the journal, and so take one write. */
struct block_run {
    const uint8_t *bytes;
    size_t size;
    const struct hrr_payload *blocks;
    size_t count;
};

static bool run_holds(const struct block_run *run, const struct hrr_payload *block)
{
    for (size_t i = 0; i < run->count; i++) {
        if (run->blocks[i].hash_low == block->hash_low)
            return true;
    }
    return false;
}

/* Leaves the run empty. */
static bool write_run(struct hrr_writer *writer, struct block_run *run, struct hrr_error *error)
{
    int descriptor = writer->payloads_file.descriptor;

    if (run->count == 0)
        return true;
    if (!hrr_held_check(&writer->payloads_file, error))
        return false;
    /* Space is cheaper at once than page by page. Nothing depends on the outcome. */
    fallocate(descriptor, 0, (off_t)position_of(run->blocks), (off_t)run->size);

    bool ok = hrr_disk_write(descriptor, run->bytes, run->size, position_of(run->blocks)) ||
              hrr_part_fail_write(error);
    for (size_t i = 0; ok && i < run->count; i++)
        ok = hrr_shelf_publish(writer, &run->blocks[i], error);
    *run = (struct block_run){0};
    return ok;
}

static bool add_block(struct hrr_writer *writer, struct block_run *run, const uint8_t *bytes,
                      struct hrr_payload *block, struct hrr_error *error)
{
    bool is_stored;

    set_hash(block, hrr_hash_bytes(bytes, block->size));
    /* The shelf knows only the blocks that have been written. */
    if ((run_holds(run, block) && !write_run(writer, run, error)) ||
        !hrr_shelf_place(writer, block, &is_stored, error))
        return false;
    if (is_stored)
        return write_run(writer, run, error);
    if (run->count > 0 && block->offset != run->blocks->offset + run->size &&
        !write_run(writer, run, error))
        return false;
    if (run->count == 0)
        *run = (struct block_run){.bytes = bytes, .blocks = block};
    run->size += block->size;
    run->count++;
    return true;
}

static bool store_blocks(struct hrr_writer *writer, const uint8_t *bytes, size_t size,
                         size_t block_size, struct hrr_payload *blocks, struct hrr_error *error)
{
    struct block_run run = {0};

    for (size_t done = 0; done < size; done += block_size, blocks++) {
        *blocks = (struct hrr_payload){.size = hrr_lesser(size - done, block_size)};
        if (!add_block(writer, &run, bytes + done, blocks, error))
            return false;
    }
    return write_run(writer, &run, error);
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
    ok = store_rows(writer, rows, payload, &error);
    if (!ok)
        hrr_writer_stop(writer, error.message);
    hrr_guard_leave(guard);
    return ok;
}

bool hrr_writer_blocks(struct hrr_writer *writer, const void *data, size_t size, size_t block_size,
                       struct hrr_payload *blocks)
{
    struct hrr_guard guard;
    struct hrr_error error;
    bool ok;

    if (hrr_writer_stopped(writer))
        return false;
    guard = hrr_guard_enter();
    ok = store_blocks(writer, data, size, block_size, blocks, &error);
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
