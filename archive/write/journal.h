/* Creates journals, frames their records and commits them. */
#pragma once

#include "archive/encoder.h"
#include "archive/format.h"

enum {
    /* The most that a record adds to its content: kind, size and check. */
    HRR_FRAME_MAX = 1 + HRR_VARINT_MAX + HRR_CHECK_SIZE,
};

struct hrr_journal {
    struct hrr_journal_header *header; /* mapped; NULL where the file system cannot do it safely */
    uint64_t size;                     /* committed */
    uint32_t check;                    /* of the last record */
};

/* Returns the descriptor, or -1 with errno. A file that is not new must be an empty journal. */
int hrr_journal_create(struct hrr_journal *journal, int part, uint64_t process_id, const char *name,
                       bool is_new);
void hrr_journal_free(struct hrr_journal *journal);

/*
 * Maps a range of the file, with its space reserved, so that no store to it raises SIGBUS. A
 * forked child does not inherit it. NULL with errno on failure.
 */
void *hrr_journal_map(int descriptor, uint64_t offset, size_t size);

/* Publishes all bytes below `size`. `descriptor` is used only if the header is not mapped. */
bool hrr_journal_commit(struct hrr_journal *journal, int descriptor, uint64_t size);

/* Adds a record to `records`, which the caller must write next at the journal's end. */
void hrr_journal_frame(struct hrr_journal *journal, struct hrr_encoder *records,
                       enum hrr_record_kind kind, const struct hrr_encoder *content);
