/*
 * The state of host memory that the CPU and GPU work share. docs/memory.md has the rules: capture
 * recorded what changed there, and replay runs one piece of work at a time to see who did it.
 * Only the thread that has the turn may touch any of it.
 */
#pragma once

#include "common/buffer.h"
#include "common/coverage.h"
#include "common/memory_check.h"
#include "model/api/box.h"
#include "model/backlog.h"
#include "playback/engine/memory/shared/marks.h"
#include "playback/engine/memory/state.h"

/* A host allocation that GPU work has reached. */
struct hrr_watched {
    uint64_t start; /* as recorded */
    uint64_t size;
    uint8_t *live;
    uint64_t on_gpu; /* the live address that kernels use */
    uint8_t *mirror; /* its bytes as the recording last saw them */
    uint8_t *seen;   /* on hardware, its live bytes as replay last saw them */
    struct hrr_marks marks;
    bool is_fresh;         /* the recording's first copy of it is still to come */
    bool is_exposed;       /* capture compared it before every launch */
    uint32_t observed_for; /* the last work just before which capture did */

    /* The results that the present call has compared. */
    struct hrr_watched *next_compared;
    uint64_t compared;
    struct hrr_comparison comparison;
    bool has_changed_mismatch; /* a wrong byte that the recording saw change */
    bool has_signalled_mismatch;
};

/* One call's work, or that of several launches in a row which reach nothing new. */
struct hrr_work {
    struct hrr_backlog_item item; /* its ticket is 0 until its call has returned */
    struct hrr_work *next;        /* among the unfinished */
    uint32_t number;
    uint64_t index; /* of its first call */
    const char *api;
    uint64_t entry_ns;
    uint64_t stream; /* the model's key */
    int device;
    bool runs_kernels;
    bool names_memory; /* its call has a `host_reach` */
    bool writes_value; /* for the CPU to see */
    bool waits_for_value;
    bool is_made;             /* its calls have been made, or never will be */
    bool is_open;             /* one of them has not returned */
    bool is_finished;         /* in this replay */
    void *marker;             /* an event behind it, or NULL */
    struct hrr_numbers pages; /* that hold its marks, by recorded address */
};

/* Ranges of recorded addresses that an earlier pass has left under a number. */
struct hrr_range_history {
    struct hrr_buffer records; /* in the order of their numbers */
};

struct hrr_shared {
    struct hrr_replay *replay;
    const struct hrr_memory_check *softgpu; /* NULL if writes can only be seen as changes */
    struct hrr_range_map watched;           /* by recorded address */
    struct hrr_range_map on_gpu;
    struct hrr_watched *compared;

    bool will_watch;  /* the recording says that kernels reach host memory at some time */
    bool runs_singly; /* every piece of work is a hrr_work from now on */
    uint32_t last_number;
    uint32_t all_observed_for;   /* the last work just before which capture compared everything */
    struct hrr_work *unfinished; /* oldest first */
    struct hrr_work *extensible; /* the next launch may join it */
    struct hrr_backlog finished; /* and not yet waited for by the program */
    size_t work_count;           /* of both kinds, but for copies and fills */
    uint32_t quiet_at;           /* the last number at a time when there were none */
    uint32_t signalled;          /* the CPU may know without a wait that work up to here is over */
    uint64_t host_fences;
    bool is_polled; /* the unfinished work keeps reading watched memory */
    uint64_t calm_since_ns;
    uint64_t last_stream;         /* that was given work, by the model's key */
    struct hrr_map spare_markers; /* by device */

    struct hrr_lookahead *forecast;
    struct hrr_range_history writes;   /* of each work, in a plain pass */
    struct hrr_range_history withheld; /* what each call supplied early that proved a result */
    /* The numbers of the calls whose early bytes have not been observed yet, or 0. */
    _Atomic uint64_t early_calls;
    /* A byte that was foreseen while queued work read it, and the call that foresaw it. */
    uint64_t contested, contested_at;
    /* Bytes that a stalled kernel polls, which must change after the data that they announce. */
    struct hrr_buffer late_writes;
};

static inline uint32_t hrr_next_work_number(const struct hrr_shared *shared)
{
    return shared->last_number % HRR_MARK_NUMBER_MASK + 1;
}

/* Whether a flag may have told the CPU that work is over for which it has not waited. */
static inline bool hrr_shared_is_signalled(const struct hrr_shared *shared)
{
    return shared->work_count > 0 && shared->signalled > shared->quiet_at;
}

/* The watched allocation that holds a recorded address, or NULL. */
static inline struct hrr_watched *hrr_watched_at(const struct hrr_shared *shared, uint64_t recorded)
{
    const struct hrr_range *range = hrr_range_map_find(&shared->watched, recorded);

    return range ? range->pointer : NULL;
}

/* The same, but it starts to watch a host allocation. False is reported. */
bool hrr_shared_watch(struct hrr_replay_call *call, uint64_t recorded,
                      struct hrr_watched **watched);

void hrr_shared_unwatch(struct hrr_shared *shared, struct hrr_watched *watched);

/* Adds a finding about the first call of some work. */
void hrr_work_note(const struct hrr_shared *shared, const struct hrr_work *work,
                   enum hrr_section section, const char *text);

/* Keeps a range for the next pass, or loads what earlier ones have kept. False is reported. */
bool hrr_range_history_add(const struct hrr_shared *shared, const char *topic, uint64_t number,
                           uint64_t start, uint64_t size);
bool hrr_range_history_load(const struct hrr_shared *shared, const char *topic,
                            struct hrr_range_history *history);

/* A range with this number makes the next pass forget those before it. */
#define HRR_HISTORY_RESTART UINT64_MAX

struct hrr_history_range {
    uint64_t number, start, size;
};

/* The ranges that have a number. */
const struct hrr_history_range *hrr_range_history_find(const struct hrr_range_history *history,
                                                       uint64_t number, size_t *count);

#define HRR_TOPIC_WRITES "host writes"
#define HRR_TOPIC_WITHHELD "host results"

#define HRR_OVERWROTE_SIGNALLED                                                                    \
    "it overwrote earlier results, which the CPU may have read with no HIP call that could "       \
    "record them: wait for the stream before reading them, and record again"
#define HRR_MAY_BE_OVERWRITTEN                                                                     \
    "the CPU may have overwritten these results before this call, if a flag told it that they "    \
    "were ready: wait for the stream before writing there, and record again"
