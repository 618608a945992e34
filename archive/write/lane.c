#include "archive/write/lane.h"

#include "archive/disk.h"
#include "archive/write/guard.h"
#include "common/arithmetic.h"
#include "common/array.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Windows grow with the lane, so a quiet thread reserves little and a busy one rarely moves. */
enum {
    SMALLEST_WINDOW = 2 * HRR_PAGE,
    BUSY_WINDOW = 64 << 10,
    LARGEST_WINDOW = 2 << 20,
    WINDOW_SHARE = 4,
};

/* The first that a drop has emptied, or else a new one. */
static uint32_t choose_number(const struct hrr_writer *writer)
{
    uint32_t number = writer->generation ? 0 : writer->lane_count;

    while (number < writer->lane_count && writer->lane_marks[number])
        number++;
    return number;
}

static bool write_mark(struct hrr_write_lane *lane, struct hrr_writer *writer, int descriptor)
{
    uint8_t number[HRR_VARINT_MAX];
    struct hrr_encoder content = {
        .data = number, .size = (size_t)(hrr_varint_store(number, writer->lane_mark) - number)};
    struct hrr_encoder record = {0};

    hrr_journal_frame(&lane->journal, &record, HRR_RECORD_GENERATION, &content);

    bool ok =
        !record.failed &&
        HRR_ARRAY_RESERVE(writer->lane_marks, writer->lane_mark_capacity, lane->number + 1) &&
        hrr_disk_write(descriptor, record.data, record.size, sizeof(struct hrr_journal_header)) &&
        hrr_journal_commit(&lane->journal, descriptor, record.size);
    if (ok)
        writer->lane_marks[lane->number] = writer->lane_mark;
    hrr_encoder_free(&record);
    return ok;
}

bool hrr_lane_create(struct hrr_write_lane *lane, struct hrr_writer *writer,
                     struct hrr_error *error)
{
    uint32_t number = choose_number(writer);
    int descriptor;

    if (!hrr_part_claim_space(writer, sizeof(struct hrr_journal_header), 0, error) ||
        !hrr_held_check(&writer->part, error))
        return false;
    descriptor = hrr_journal_create(&lane->journal, writer->part.descriptor, writer->id,
                                    hrr_lane_name(number).text, number == writer->lane_count);
    lane->number = number;

    bool ok = descriptor >= 0 && (!writer->generation || write_mark(lane, writer, descriptor));
    hrr_disk_close(descriptor);
    if (!ok)
        return hrr_part_fail_write(error);
    writer->lane_count += number == writer->lane_count;
    return hrr_part_store_status(writer, writer->lane_count, error);
}

static void release_window(struct hrr_write_lane *lane)
{
    if (lane->mapped)
        munmap(lane->window, (size_t)(lane->end - lane->window));
    else
        free(lane->window);
    lane->window = lane->next = lane->end = NULL;
    lane->mapped = false;
}

void hrr_lane_free(struct hrr_write_lane *lane)
{
    release_window(lane);
    hrr_journal_free(&lane->journal);
}

/* A lane keeps no descriptor, since a program may have more threads than it has to spare. */
static int open_lane(const struct hrr_write_lane *lane, struct hrr_writer *writer,
                     struct hrr_error *error)
{
    int descriptor;

    if (!hrr_held_check(&writer->part, error))
        return -1;
    descriptor = hrr_disk_open(writer->part.descriptor, hrr_lane_name(lane->number).text, O_RDWR);
    if (descriptor < 0)
        hrr_part_fail_write(error);
    return descriptor;
}

static bool claim_up_to(struct hrr_write_lane *lane, struct hrr_writer *writer, uint64_t size,
                        struct hrr_error *error)
{
    if (size <= lane->claimed)
        return true;
    if (!hrr_part_claim_space(writer, size - lane->claimed, size, error))
        return false;
    lane->claimed = size;
    return true;
}

static size_t window_size(const struct hrr_write_lane *lane, size_t needed)
{
    uint64_t size = lane->journal.size / WINDOW_SHARE;

    if (size < SMALLEST_WINDOW)
        size = SMALLEST_WINDOW;
    if (size > LARGEST_WINDOW)
        size = LARGEST_WINDOW;
    if (size < needed)
        size = needed;
    return hrr_round_up(size, HRR_PAGE);
}

/*
 * A write brings a busy lane's pages into memory in large pieces, at half the cost of a fault for
 * each. All from `position` on is uncommitted, and nothing depends on the outcome.
 */
static void prepare_pages(int descriptor, uint64_t position, size_t size)
{
    static uint8_t zeros[LARGEST_WINDOW];

    if (size >= BUSY_WINDOW)
        hrr_disk_write(descriptor, zeros, hrr_lesser(size, sizeof zeros), position);
}

static bool move_window(struct hrr_write_lane *lane, struct hrr_writer *writer, size_t needed,
                        struct hrr_error *error)
{
    uint64_t position = sizeof(struct hrr_journal_header) + lane->journal.size;
    size_t lead = position % HRR_PAGE;
    size_t size = window_size(lane, lead + needed);
    uint64_t end = position - lead + size - sizeof(struct hrr_journal_header);
    int descriptor;

    release_window(lane);
    if (lane->journal.header) {
        if (!claim_up_to(lane, writer, end, error))
            return false;
        descriptor = open_lane(lane, writer, error);
        if (descriptor < 0)
            return false;
        lane->window = hrr_journal_map(descriptor, position - lead, size);
        if (lane->window)
            prepare_pages(descriptor, position, size - lead);
        hrr_disk_close(descriptor);
    }
    lane->mapped = lane->window != NULL;
    if (!lane->mapped) {
        lead = 0;
        lane->window = malloc(size);
        if (!lane->window)
            return hrr_fail_memory(error);
    }
    lane->window_offset = position - lead;
    lane->next = lane->window + lead;
    lane->end = lane->window + size;
    /* A longer baseline makes the times of a killed process more exact. */
    return hrr_part_store_status(writer, 0, error);
}

bool hrr_lane_move_window(struct hrr_write_lane *lane, struct hrr_writer *writer, size_t size)
{
    struct hrr_guard guard = hrr_guard_enter();
    struct hrr_error error;
    bool ok = move_window(lane, writer, size, &error);

    if (!ok)
        hrr_writer_stop(writer, error.message);
    hrr_guard_leave(guard);
    return ok;
}

static bool write_out(struct hrr_write_lane *lane, struct hrr_writer *writer,
                      struct hrr_error *error)
{
    size_t size = (size_t)(lane->next - lane->window);
    uint64_t end = lane->journal.size + size;
    int descriptor;
    bool ok;

    lane->next = lane->window;
    if (!claim_up_to(lane, writer, end, error))
        return false;
    descriptor = open_lane(lane, writer, error);
    if (descriptor < 0)
        return false;
    ok = (hrr_disk_write(descriptor, lane->window, size,
                         sizeof(struct hrr_journal_header) + lane->journal.size) &&
          hrr_journal_commit(&lane->journal, descriptor, end)) ||
         hrr_part_fail_write(error);
    hrr_disk_close(descriptor);
    return ok;
}

void hrr_lane_write_out(struct hrr_write_lane *lane, struct hrr_writer *writer)
{
    struct hrr_guard guard = hrr_guard_enter();
    struct hrr_error error;

    if (!write_out(lane, writer, &error))
        hrr_writer_stop(writer, error.message);
    hrr_guard_leave(guard);
}
