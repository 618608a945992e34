/*
 * The inside of a writer. Locks are taken in this order: notes or payloads, lanes, space, status.
 * hrr_writer_stop() runs the caller's code, so it is called with no lock held.
 */
#pragma once

#include "archive/write/clock.h"
#include "archive/write/held.h"
#include "archive/write/journal.h"
#include "archive/writer.h"
#include "common/map.h"
#include "common/range_map.h"
#include "common/string_map.h"

#include <limits.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

enum {
    HRR_CACHE_LINE = 64,
    HRR_HEAD_BITS = 1 << 18,
};

/* Where each payload lies in its journal. */
struct hrr_shelf {
    struct hrr_map index;    /* from the low half of a hash to the newest such payload */
    struct hrr_shelved *all; /* newest first */
    uint64_t reserved;       /* beyond the journal's size while threads are writing */
    struct hrr_range_map holes;
    uint64_t needed_size; /* of all that the last drop left */
};

struct hrr_writer {
    /* Alone in its cache line, since every ordered call of every thread changes it. */
    alignas(HRR_CACHE_LINE) _Atomic uint64_t order;

    alignas(HRR_CACHE_LINE) atomic_bool stopped;
    struct hrr_call_clock clock;
    _Atomic uint32_t *api_numbers; /* by function: its number in the archive plus one, or 0 */
    struct hrr_writer_options options;
    uint64_t id;
    struct hrr_held folder;
    struct hrr_held part;

    alignas(HRR_CACHE_LINE) pthread_mutex_t status_lock;
    struct hrr_held status_file;
    struct hrr_status status;

    pthread_mutex_t space_lock;
    uint64_t granted; /* bytes that may be written before the limits are looked at again */
    uint64_t file_limit;

    pthread_mutex_t notes_lock;
    struct hrr_held notes_file;
    struct hrr_journal notes;
    bool notes_broken;
    struct hrr_error notes_error;
    struct hrr_map type_numbers; /* by address */
    uint32_t api_count;
    struct hrr_string_map unreplayable;

    pthread_mutex_t payloads_lock;
    struct hrr_held payloads_file;
    struct hrr_journal payloads;
    struct hrr_shelf shelf;
    _Atomic uint8_t heads[HRR_HEAD_BITS / CHAR_BIT]; /* by a hash of how a large payload begins */

    pthread_mutex_t lanes_lock;
    struct hrr_stream *streams;
    struct hrr_stream *idle_streams;
    uint32_t lane_count;
    uint32_t thread_count;

    /* All 0 for a part that forgets nothing. They change only while every stream is idle. */
    uint64_t generation;
    uint64_t first_generation; /* that is not dropped */
    uint64_t lane_mark;        /* for the lanes that are made now */
    uint64_t *lane_marks;      /* by lane; 0 for one that is empty and free */
    size_t lane_mark_capacity;
};

/* Asks to add `size` bytes to a journal, which then holds `journal_size`. */
bool hrr_part_claim_space(struct hrr_writer *writer, uint64_t size, uint64_t journal_size,
                          struct hrr_error *error);

/* Takes back what a file no longer holds. */
void hrr_part_return_space(struct hrr_writer *writer, uint64_t size);

/* Stores the status, with a fresh reading of the clock and at least this many lanes. */
bool hrr_part_store_status(struct hrr_writer *writer, uint32_t lane_count, struct hrr_error *error);

/* Commits framed records to the notes. The caller holds their lock. */
bool hrr_part_commit_notes(struct hrr_writer *writer, const struct hrr_encoder *records,
                           struct hrr_error *error);

/* Describes a function in the notes. Returns its `api_numbers` item, or 0 after a stop. */
uint32_t hrr_part_describe_function(struct hrr_writer *writer, unsigned function);

void hrr_part_free_streams(struct hrr_writer *writer);

/*
 * Gives the payload its offset. Unless `*is_stored`, the caller writes it and then publishes it.
 * One that is known to be new needs no hash until then.
 */
bool hrr_shelf_place(struct hrr_writer *writer, struct hrr_payload *payload, bool *is_stored,
                     struct hrr_error *error);
bool hrr_shelf_publish(struct hrr_writer *writer, const struct hrr_payload *payload,
                       struct hrr_error *error);

bool hrr_shelf_drop_before(struct hrr_writer *writer, uint64_t generation, struct hrr_error *error);

void hrr_shelf_free(struct hrr_shelf *shelf);

/* Each returns false. */
bool hrr_part_fail_write(struct hrr_error *error);
bool hrr_part_fail_encoding(struct hrr_error *error);
