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
    HRR_CUT_DRAIN,   /* the work that the program left queued did not finish */
};

/* When a number of the worker's last changed. */
struct hrr_sighting {
    uint64_t value;
    double since;
};

struct hrr_run {
    struct hrr_process *process;
    struct hrr_report *report;
    int report_descriptor;
    uint64_t recorded_calls;
    bool shares_memory;

    pid_t worker; /* 0 unless it is running */
    bool started;
    int wait_status;
    enum hrr_cut cut;
    size_t stuck_thread; /* for HRR_CUT_WATCHDOG: its slot, or SIZE_MAX if the work was queued */
    struct hrr_sighting stage;
    struct hrr_sighting *threads; /* while it is running */
    bool warned_of_hang;
};

/* One use of hrr-replay. */
struct hrr_job {
    const struct hrr_replay_options *options;
    char **arguments; /* the command line, without the command */
    bool softgpu;
    struct hrr_run *runs;
    size_t run_count;
    double start;     /* in the seconds of hrr_seconds() */
    enum hrr_cut cut; /* once set, no more workers start */
};

/* Opens process `index`, reads through its calls once, and reports what the recording lacks. */
bool hrr_run_open(struct hrr_run *run, const struct hrr_archive *archive, size_t index,
                  struct hrr_error *error);

void hrr_run_close(struct hrr_run *run);
