/*
 * Writes calls that no thread is making: copies of recorded ones, and new ones that rebuild a
 * state. The first failure stops the writer, so a caller only checks hrr_script_check().
 */
#pragma once

#include "archive/writer.h"
#include "common/map.h"
#include "model/attachments.h"
#include "model/meaning.h"

/* One of the writer's streams, which is busy while calls overlap the one that it holds. */
struct hrr_script_lane {
    struct hrr_stream *stream;
    bool is_busy;
    bool ends_thread;
    uint32_t thread;
    uint64_t return_order;
};

struct hrr_script {
    struct hrr_writer *writer;
    const struct hrr_process *process; /* that the copied calls come from */
    struct hrr_meaning *meanings;
    const struct hrr_release *release;
    /* The writer is that process's own, and so has its notes and payloads. */
    bool is_in_place;
    /* This device is written as the only one, with the ordinal 0. Negative to keep them all. */
    int only_device;
    bool drops_output; /* what kernels print is not to be compared */
    /* If set, it stands in for hrr_script_copy_attachment() when a call is copied. */
    void (*filter)(struct hrr_script *script, const struct hrr_value *attachment, void *context);
    void *filter_context;

    struct hrr_stream *stream; /* of the call in hand */
    struct hrr_script_lane *lanes;
    size_t lane_count, lane_capacity;
    struct hrr_map devices;                     /* the current one of each thread */
    struct hrr_map modules, kernels, variables; /* the ids of the notes that are copied */
    struct hrr_map imported;                    /* see alone.h */
    uint64_t last_variable;
    /* State that the calls so far do not rebuild, in words. `lack` is certain to be there. */
    const char *lack, *doubt;
    struct hrr_encoder nowhere;
    struct hrr_error failure;
};

/* Makes the archive `path`, which must not exist. The script must not be moved afterwards. */
bool hrr_script_create(struct hrr_script *script, const char *path,
                       const struct hrr_process *process, struct hrr_error *error);

/* Writes through `stream`, which belongs to the writer of `process` and stays the caller's. */
bool hrr_script_join(struct hrr_script *script, struct hrr_writer *writer,
                     struct hrr_stream *stream, const struct hrr_process *process,
                     struct hrr_error *error);

static inline void hrr_script_fail(struct hrr_script *script, const struct hrr_error *error)
{
    hrr_writer_stop(script->writer, error->message);
}

static inline void hrr_script_fail_memory(struct hrr_script *script)
{
    struct hrr_error error;

    hrr_fail_memory(&error);
    hrr_script_fail(script, &error);
}

bool hrr_script_check(const struct hrr_script *script, struct hrr_error *error);

/* Frees the script. An archive that it made counts as cut off unless `is_complete`. */
bool hrr_script_close(struct hrr_script *script, bool is_complete, struct hrr_error *error);

/*
 * A new call of the first thread, in three steps: hrr_script_enter() gives the encoder of its
 * inputs, and hrr_script_succeed() that of its outputs.
 */
struct hrr_encoder *hrr_script_enter(struct hrr_script *script, unsigned function, int device);
struct hrr_encoder *hrr_script_succeed(struct hrr_script *script);
void hrr_script_leave(struct hrr_script *script);

/* Copies a call with its data, its times and its overlap with others, in the order of entries. */
void hrr_script_copy(struct hrr_script *script, const struct hrr_call *call);

/* Makes a call again: by itself, with success and with none of its data. */
void hrr_script_repeat(struct hrr_script *script, const struct hrr_call *call);

/* Both attach to the call in hand. The second stores the box's bytes first. */
void hrr_script_attach(struct hrr_script *script, const struct hrr_attachment *attachment);
void hrr_script_attach_bytes(struct hrr_script *script, struct hrr_attachment attachment,
                             const void *bytes);

void hrr_script_copy_attachment(struct hrr_script *script, const struct hrr_value *attachment);

static inline int hrr_script_device(const struct hrr_script *script, int recorded)
{
    return script->only_device < 0 ? recorded : 0;
}
