/* hrr-replay's command line. The supervisor and its workers parse the same one. */
#pragma once

#include <hrr/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The values of an option that may be repeated. */
struct hrr_option_list {
    const char **items;
    size_t count;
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

    bool info;
    bool events;
    bool repair;
    bool help;
    bool version;
};

bool hrr_replay_options_parse(struct hrr_replay_options *options, int argc, char **argv,
                              struct hrr_error *error);
