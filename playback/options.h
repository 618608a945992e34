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

    bool check_memory;
    bool sync_after_launch;
    bool sync_after_event;
    bool hash_launches;
    bool trace_kernels;
    bool timing;
    const char *kernel_filter;
    uint64_t repeat;
    struct hrr_position isolate;  /* its index is HRR_NO_CALL if it was not given */
    struct hrr_option_list print; /* see view_request.h */
    struct hrr_option_list save;
    const char *output;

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

void hrr_replay_options_free(struct hrr_replay_options *options);

/* One value of --replace-kernel, taken apart. */
struct hrr_replacement_request {
    char name[4096];
    const char *path; /* "" if there is none */
};

struct hrr_replacement_request hrr_replacement_request(const char *text);
