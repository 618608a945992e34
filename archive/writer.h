/*
 * Writes an archive. An archive is a folder with a part for each process; a `struct hrr_writer`
 * writes one part, and each of its threads writes calls through a `struct hrr_stream`.
 *
 * Whatever a function here has committed outlives SIGKILL. None changes errno or is a
 * cancellation point. A writer is safe to use from many threads; a stream belongs to one.
 *
 * The first failure stops the writer: the part is marked with the reason, `on_stop` runs, and
 * from then on everything is accepted and dropped. So only those who open things check errors.
 */
#pragma once

#include "archive/encoder.h"
#include "common/api.h"

#include <hrr/archive.h>

struct hrr_writer;
struct hrr_stream;

/* The folder. */

enum hrr_if_exists {
    HRR_EXISTING_REFUSE,
    HRR_EXISTING_REPLACE, /* only ever an archive of ours, and not one that is being written */
    HRR_EXISTING_JOIN,
};

/*
 * Makes `path` an empty archive, unless it is already the archive of the same `job`, which many
 * processes may ask at once. `job` is NULL for none, and only its hash is stored.
 */
bool hrr_folder_create(const char *path, const char *job, enum hrr_if_exists if_exists,
                       struct hrr_error *error);

/* A number that is not 0 and is unique across machines, for the `run` below. */
uint64_t hrr_unique_id(void);

/* Stores how process `pid` of `run` ended, given its status from waitpid. */
bool hrr_folder_store_ending(const char *path, uint64_t run, uint32_t pid, int wait_status,
                             struct hrr_error *error);

/* Counts the parts that `run` has written. */
bool hrr_folder_count_parts(const char *path, uint64_t run, size_t *count, struct hrr_error *error);

/* One process's part. */

struct hrr_writer_options {
    const char *path;  /* of a folder that hrr_folder_create has made */
    uint64_t run;      /* shared by the processes under one hrr-record; 0 for none */
    uint64_t max_size; /* of the whole archive, in bytes; 0 for no limit */
    /* The schema. A function enters the archive, with its types, at its first call. */
    const struct hrr_function *functions;
    size_t function_count;
    const struct hrr_release *release; /* may be NULL until hrr_writer_set_release */
    bool is_told_time;                 /* by hrr_writer_tell_time, where others read a clock */
    /* Runs at most once, and must not use the writer. May be NULL. */
    void (*on_stop)(const char *reason, void *context);
    void *context;
};

struct hrr_writer *hrr_writer_open(const struct hrr_writer_options *options,
                                   struct hrr_error *error);

/* For hrr_process_open_by_id. */
uint64_t hrr_writer_id(const struct hrr_writer *writer);

/* Gives the types for functions that have not been called yet. */
void hrr_writer_set_release(struct hrr_writer *writer, const struct hrr_release *release);

/* Marks the part as ended cleanly. It stays open, since calls may follow the exit handlers. */
void hrr_writer_finish(struct hrr_writer *writer);

/* Finishes the part and frees the writer with all its streams, which must be idle. */
void hrr_writer_close(struct hrr_writer *writer);

/* The same, but the part stays as it is: cut off, unless it was finished. */
void hrr_writer_free(struct hrr_writer *writer);

/* For a writer that `is_told_time`: the time of the entries and returns that follow. */
void hrr_writer_tell_time(struct hrr_writer *writer, uint64_t ns);

/*
 * For a forked child, which inherits no mapping: closes the descriptors and touches nothing else.
 * Async-signal-safe. The child must never use the writer or its streams again.
 */
void hrr_writer_abandon(struct hrr_writer *writer);

void hrr_writer_stop(struct hrr_writer *writer, const char *reason);
bool hrr_writer_stopped(const struct hrr_writer *writer);

/* Commits a note, whose `fields` hold pairs of hrr_put_key and a value. Frees `fields`. */
void hrr_writer_note(struct hrr_writer *writer, const char *name, struct hrr_encoder *fields);

/*
 * Writes the "unreplayable" note, and lists the pair in manifest.json. Returns true the first
 * time that this writer sees the pair, which is the time to warn.
 */
bool hrr_writer_unreplayable(struct hrr_writer *writer, const char *api, const char *reason);

/* Payloads. */

/* `slices` of `rows` of `width` bytes. Their payload is the rows, with no gaps. */
struct hrr_rows {
    const void *data;
    size_t width;
    size_t rows;
    size_t row_pitch;
    size_t slices;
    size_t slice_pitch;
};

/*
 * Stores bytes, unless the part has them. The payload is whole even if another thread changes them
 * meanwhile. Returns false if the writer has stopped.
 */
bool hrr_writer_payload(struct hrr_writer *writer, const void *data, size_t size,
                        struct hrr_payload *payload);
bool hrr_writer_payload_rows(struct hrr_writer *writer, const struct hrr_rows *rows,
                             struct hrr_payload *payload);

/*
 * Stores each `block_size` of the bytes as a payload of its own, faster than one by one. Nobody may
 * change them meanwhile.
 */
bool hrr_writer_blocks(struct hrr_writer *writer, const void *data, size_t size, size_t block_size,
                       struct hrr_payload *blocks);

/* Whether the part has the bytes that `payload` names by hash and size. If so, sets its offset. */
bool hrr_writer_find_payload(struct hrr_writer *writer, struct hrr_payload *payload);

/*
 * Calls. Each is written in two steps, with no other call of the stream between them:
 *
 *     encoder = hrr_stream_begin_entry(stream, function, device, local);
 *     ... one value for each parameter ...
 *     hrr_stream_commit_entry(stream);            takes the entry's time and order
 *     ... the real call ...
 *     encoder = hrr_stream_begin_return(stream);  takes the return's time and order
 *     ... the result, then one value for each parameter ...
 *     hrr_stream_commit_return(stream);
 *
 * Values left off the end are ABSENT. Payloads and notes may be written at any point.
 */

/*
 * `*thread` is the thread's identity: 0 at first, and then whatever this function left there, so
 * that a thread can open a stream again from a late destructor. NULL if the writer has stopped.
 */
struct hrr_stream *hrr_stream_open(struct hrr_writer *writer, uint32_t *thread);

/* The thread is exiting. Its space passes to the next thread that opens a stream. */
void hrr_stream_close(struct hrr_stream *stream);

/* Between calls: those that follow are another thread's. */
void hrr_stream_set_thread(struct hrr_stream *stream, uint32_t thread);

/* A `local` call is a query that keeps only its own thread's order. */
struct hrr_encoder *hrr_stream_begin_entry(struct hrr_stream *stream, unsigned function,
                                           int32_t device, bool local);
void hrr_stream_commit_entry(struct hrr_stream *stream);
struct hrr_encoder *hrr_stream_begin_return(struct hrr_stream *stream);
/* Takes the order of a return again, which puts it behind all that is committed by now. */
void hrr_stream_delay_return(struct hrr_stream *stream);
void hrr_stream_commit_return(struct hrr_stream *stream);

/*
 * A shorter way for a caller who knows that a call has the values of an earlier one. The key names
 * the call that was committed last, or is 0 if the stream does not remember it.
 */
uint64_t hrr_stream_repeat_key(const struct hrr_stream *stream);

/* Commits that call's entry again. On false it has done nothing, and the long way must be taken. */
bool hrr_stream_repeat_entry(struct hrr_stream *stream, uint64_t key, int32_t device);

/* Commits its return again, with no attachment. Any other return takes the two steps above. */
void hrr_stream_repeat_return(struct hrr_stream *stream);

/*
 * Attaches one value, which the caller puts next, to whichever of entry and return is committed
 * next. It has its own encoder, so it may be used in the middle of a parameter.
 */
struct hrr_encoder *hrr_stream_attach(struct hrr_stream *stream, const char *name);

/*
 * Generations let a part forget its past. Each starts with a checkpoint. A reader gets the earliest
 * checkpoint, and then the other calls of its generation and of every later one.
 */

/*
 * Frees every stream, which must all be idle, and returns one for the new generation's checkpoint,
 * or NULL. Streams that are opened afterwards hold its other calls. Generations count from 1.
 */
struct hrr_stream *hrr_writer_begin_generation(struct hrr_writer *writer, uint64_t *generation);

/* Drops the earlier ones, with the payloads that only they used. */
void hrr_writer_drop_before(struct hrr_writer *writer, uint64_t generation);

/* No drop may take this payload, since a note refers to it. */
void hrr_writer_keep_payload(struct hrr_writer *writer, const struct hrr_payload *payload);
