/*
 * The file that one thread at a time appends its calls to. Records go into a mapped window of it,
 * or, where that is not safe, into a buffer that each commit writes out.
 */
#pragma once

#include "archive/write/part.h"

struct hrr_write_lane {
    uint8_t *next; /* where the next record goes */
    uint8_t *end;
    uint8_t *window;
    uint64_t window_offset; /* in the file */
    bool mapped;
    struct hrr_journal journal;
    uint64_t claimed; /* the size that the journal may grow to */
    uint32_t number;
};

/* The caller holds the lanes' lock. */
bool hrr_lane_create(struct hrr_write_lane *lane, struct hrr_writer *writer,
                     struct hrr_error *error);
void hrr_lane_free(struct hrr_write_lane *lane);

/* The slow paths of the two below. On failure they stop the writer. */
bool hrr_lane_move_window(struct hrr_write_lane *lane, struct hrr_writer *writer, size_t size);
void hrr_lane_write_out(struct hrr_write_lane *lane, struct hrr_writer *writer);

/* Makes room for `size` bytes at `next`. All before `next` must be committed. */
static inline bool hrr_lane_reserve(struct hrr_write_lane *lane, struct hrr_writer *writer,
                                    size_t size)
{
    return __builtin_expect(size <= (size_t)(lane->end - lane->next), 1) ||
           hrr_lane_move_window(lane, writer, size);
}

static inline void hrr_lane_commit(struct hrr_write_lane *lane, struct hrr_writer *writer)
{
    if (__builtin_expect(!lane->mapped, 0)) {
        hrr_lane_write_out(lane, writer);
        return;
    }
    lane->journal.size = lane->window_offset + (uint64_t)(lane->next - lane->window) -
                         sizeof(struct hrr_journal_header);
    __atomic_store_n(&lane->journal.header->commit, hrr_commit_word(lane->journal.size),
                     __ATOMIC_RELEASE);
}
