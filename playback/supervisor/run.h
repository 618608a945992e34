/* One recorded process, and what becomes of its replay. */
#pragma once

#include "playback/options.h"
#include "playback/report.h"
#include "playback/report_store.h"

#include <hrr/archive.h>
#include <sys/types.h>

/* Why the supervisor ended a worker. */
enum hrr_cut {
    HRR_CUT_NONE,
    HRR_CUT_WATCHDOG,
    HRR_CUT_WALL_LIMIT,
    HRR_CUT_INTERRUPT,
    HRR_CUT_PEER,    /* a process that it shares memory with ended early */
    HRR_CUT_STOPPED, /* it had reported why it stops, and was still inside a call */
    HRR_CUT_STALL,   /* it would have waited for ever */
    HRR_CUT_DRAIN,   /* the work that the program left queued did not finish */
};

/* When a number of the worker's last changed. */
struct hrr_sighting {
    uint64_t value;
    double since;
};

static inline double hrr_unchanged_for(struct hrr_sighting *sighting, uint64_t value, double now)
{
    if (sighting->value != value || sighting->since == 0)
        *sighting = (struct hrr_sighting){value, now};
    return now - sighting->since;
}

/* One pass over one process. */
struct hrr_run {
    struct hrr_process *process;
    size_t process_index;
    struct hrr_report *report;
    int report_descriptor;
    uint64_t recorded_calls;
    uint64_t recorded_ns; /* until the last of them returned */
    bool shares_memory;
    bool is_excused; /* its results differ, but so may its inputs have */

    pid_t worker; /* 0 unless it is running */
    bool started;
    int wait_status;
    enum hrr_cut cut;
    size_t stuck_thread; /* for HRR_CUT_WATCHDOG: its slot, or SIZE_MAX if the work was queued */
    double deadline;     /* for a probe, in the seconds of hrr_seconds(); else 0 */
    struct hrr_sighting stage;
    struct hrr_sighting activity; /* of all its threads */
    struct hrr_sighting *threads; /* while it is running */
    bool warned_of_hang;
};

/* One use of hrr-replay. */
struct hrr_job {
    const struct hrr_replay_options *options;
    char **arguments; /* the command line, without the command */
    bool softgpu;
    bool is_silent;     /* nothing that its workers print is shown */
    bool has_peers;     /* --process names the rank to cut, and all are replayed */
    bool is_other;      /* it replays the archive that --compare names */
    int log_descriptor; /* for --compare: see playback/launch_log.h */
    struct hrr_run *runs;
    size_t run_count;
    double start;      /* in the seconds of hrr_seconds() */
    double watched_at; /* the last look for a stall, likewise */
    enum hrr_cut cut;  /* once set, no more workers start */
};

/* Opens process `index`, reads through its calls once, and reports what the recording lacks. */
bool hrr_run_open(struct hrr_run *run, const struct hrr_archive *archive, size_t index,
                  struct hrr_error *error);

/* Sets `*next` up for another pass over the same process. Discard it even if this fails. */
bool hrr_run_again(const struct hrr_run *run, struct hrr_run *next, struct hrr_error *error);

/* Whether kernels reach host memory. Like the next, it leaves damage for the replay to report. */
bool hrr_run_reaches_host(const struct hrr_run *run);

/* Whether kernels can print, in a recording that does not hold what they did. */
bool hrr_run_may_print_unrecorded(const struct hrr_run *run);

/* Frees what belongs to the pass, and leaves the process open. */
void hrr_run_discard(struct hrr_run *run);

void hrr_run_close(struct hrr_run *run);
