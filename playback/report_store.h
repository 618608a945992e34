/* A report as it lies in shared memory: for the supervisor, and for setting a worker up. */
#pragma once

#include "common/error.h"
#include "playback/finding.h"
#include "playback/pass.h"
#include "playback/progress.h"

#include <pthread.h>

#define HRR_REPORT_FINDINGS 100 /* of each section */
#define HRR_REPORT_DETAILS 24
#define HRR_REPORT_TIMINGS 16384

struct hrr_stored_detail {
    char key[32];
    char text[4096];
    uint64_t number;
    bool has_text;
};

struct hrr_stored_finding {
    uint64_t index;
    uint64_t node;
    uint64_t place;
    uint64_t repeats; /* how often it was found */
    char api[96];
    char text[2048];
    size_t detail_count;
    struct hrr_stored_detail details[HRR_REPORT_DETAILS];
};

struct hrr_stored_section {
    _Atomic size_t count;
    uint64_t omitted; /* findings for which there was no room */
};

struct hrr_stored_timing {
    char kernel[4096];
    char range[128];
    uint64_t count;
    double total_ms;
    double median_ms;
};

/* What the supervisor asks of a worker, beyond the command line that they share. */
struct hrr_assignment {
    size_t process;       /* its index in the archive */
    int ranks_descriptor; /* -1 for a process that is replayed alone */
    size_t rank;
    struct hrr_pass pass;
    struct hrr_witness witness; /* for a probe to look at */
    bool is_other;              /* the archive is the one that --compare names */
    int log_descriptor;         /* for --compare */
    int history_descriptor;
    uint64_t history_size;            /* that earlier passes left */
    uint64_t devices_worked;          /* a bit for each that had memory, a stream or work */
    int devices_used;                 /* one more than the highest ordinal */
    uint64_t uses_end[HRR_API_COUNT]; /* one more than the index of each function's last call */
};

struct hrr_report_store {
    struct hrr_assignment assignment;
    _Atomic bool stopped;
    _Atomic bool asks_again;
    _Atomic uint64_t history_added; /* bytes of whole records */
    bool has_cut;                   /* the archive of --trim or --isolate is written */
    int runtime_version;            /* 0 until the runtime is loaded */
    char device[256];               /* the name of the first one */
    _Atomic uint64_t checks_passed;
    _Atomic uint64_t checks_failed;
    _Atomic uint64_t checked_bytes;
    _Atomic uint64_t supplied_bytes;
    _Atomic size_t timing_count;
    struct hrr_stored_section sections[HRR_SECTION_COUNT];
    struct hrr_progress progress;
    struct hrr_testimony testimony;
    struct hrr_stored_finding findings[HRR_SECTION_COUNT][HRR_REPORT_FINDINGS];
    struct hrr_stored_timing timings[HRR_REPORT_TIMINGS];
};

/* One side's view. The lock is its own, since a worker may die holding it. */
struct hrr_report {
    struct hrr_report_store *store;
    pthread_mutex_t lock;
    bool continue_on_error;
};

/* Maps the shared memory `descriptor`, which the caller may then close. */
struct hrr_report *hrr_report_open(int descriptor, struct hrr_error *error);
void hrr_report_close(struct hrr_report *report);

/*
 * Once the worker has ended: brings every count and string within bounds, whatever a stray write
 * did to them. From then on the supervisor may read the findings, and add its own.
 */
void hrr_report_seal(struct hrr_report *report);
