/* hrr-replay's command line. The supervisor and its workers parse the same one. */
#pragma once

#include "playback/position.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The values of an option that may be repeated. */
struct hrr_option_list {
    const char **items;
    size_t count;
};

struct hrr_call_range {
    uint64_t first;
    uint64_t last;
};

struct hrr_launch_choice {
    enum {
        HRR_CHOOSE_NONE,
        HRR_CHOOSE_POSITION,
        HRR_CHOOSE_KERNEL,
        HRR_CHOOSE_LAST,
    } by;
    struct hrr_position position;
    char kernel[4096];
    uint64_t number; /* among that kernel's launches, from 0 */
};

/* A number that was not given. */
#define HRR_OPTION_UNSET UINT64_MAX

/* To add an option, add a field here and a row to the table in options.c. */
struct hrr_replay_options {
    const char *archive;
    uint64_t process; /* a recorded pid */

    const char *runtime;
    const char *loader;
    const char *library_path;
    bool softgpu;
    bool gpu;
    const char *devices;

    bool no_placement;
    const char *tolerance; /* as typed: f32:ATOL:RTOL */
    bool continue_on_error;
    bool stub_callbacks;
    struct hrr_option_list replace_kernel; /* NAME=FILE */
    struct hrr_option_list drop;
    uint64_t stop_at;

    uint64_t sync_watchdog_ms;
    double max_wall_seconds; /* 0 for no limit */
    double progress_seconds; /* 0 for no lines */
    bool verbose;
    bool json;

    bool check_memory;
    bool check_races;
    bool check_uninitialized;
    const char *find_nan; /* its type, or "" */
    const char *compare;
    bool sync_after_launch;
    bool sync_after_event;
    bool hash_launches;
    bool trace_kernels;
    bool timing;
    const char *kernel_filter;
    uint64_t repeat;
    struct hrr_option_list print; /* see view_request.h */
    struct hrr_option_list save;

    struct hrr_call_range trim; /* its `last` is HRR_NO_CALL for the end */
    bool trims;
    bool reduce;
    struct hrr_launch_choice isolate;
    const char *output;
    /* The options that also hold for an archive cut from this one, each as one word. */
    struct hrr_option_list lasting;

    bool info;
    bool events;
    bool repair;

    bool examines; /* a tool is on */
    bool alters;   /* something is replaced or dropped */
};

/*
 * False if help, the version or an error was printed instead: then exit with `*status`. For a quiet
 * pass, it passes over the options that show, examine or alter something.
 */
bool hrr_replay_options_parse(struct hrr_replay_options *options, int argc, char **argv,
                              bool is_quiet, int *status);

/* Whether they ask for what only the software GPU can do. */
static inline bool hrr_replay_options_need_softgpu(const struct hrr_replay_options *options)
{
    return options->softgpu || options->check_memory || options->check_races ||
           options->check_uninitialized || (options->find_nan && !*options->find_nan);
}

/* Whether HRR_FOLLOW_POINTERS has replay do without what only the software GPU can tell it. */
bool hrr_options_as_on_hardware(void);

/* Makes them those for the other recording of --compare, which nothing alters. */
void hrr_replay_options_for_other(struct hrr_replay_options *options);

void hrr_replay_options_free(struct hrr_replay_options *options);

/* Whether they ask for a smaller archive. */
static inline bool hrr_options_cut(const struct hrr_replay_options *options)
{
    return options->trims || options->reduce || options->isolate.by != HRR_CHOOSE_NONE;
}

/* One value of --replace-kernel, taken apart. */
struct hrr_replacement_request {
    char name[4096];
    const char *path; /* "" if there is none */
};

struct hrr_replacement_request hrr_replacement_request(const char *text);
