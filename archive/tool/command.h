/* The commands of hrr-archive, and what they share. */
#pragma once

#include "common/buffer.h"
#include "common/tolerance.h"

#include <hrr/archive.h>

#define HRR_ANY UINT64_MAX

struct hrr_patterns {
    const char **items;
    size_t count;
};

struct hrr_request {
    const char *path;
    const char *other_path;
    const char *output;
    bool json;
    bool salvage;
    bool verify;
    bool payloads;
    bool nodes;
    bool times;
    bool data;
    bool whole_code;
    struct hrr_tolerance tolerance;
    struct hrr_patterns functions;
    struct hrr_patterns kernels;
    uint64_t pid;    /* or HRR_ANY */
    uint64_t thread; /* or HRR_ANY */
    uint64_t first_index;
    uint64_t last_index;
};

/* Each returns its exit status, and fills in `error` if that is 2. */
typedef int hrr_command(const struct hrr_request *request, struct hrr_error *error);
hrr_command hrr_run_info, hrr_run_dump, hrr_run_diff, hrr_run_timeline, hrr_run_extract,
    hrr_run_export, hrr_run_pack, hrr_run_repair;

enum {
    HRR_EXIT_TROUBLE = 2
};

static inline int hrr_exit_status(bool ok)
{
    return ok ? 0 : HRR_EXIT_TROUBLE;
}

/* Opens an archive as the request says, and warns of damage that is overlooked. */
struct hrr_archive *hrr_open_requested(const struct hrr_request *request, const char *path,
                                       struct hrr_error *error);

/* Runs `visit` on each process that the request chooses. */
typedef bool hrr_process_visitor(const struct hrr_process *process, size_t index, void *context,
                                 struct hrr_error *error);
bool hrr_visit_processes(const struct hrr_request *request, const struct hrr_archive *archive,
                         hrr_process_visitor *visit, void *context, struct hrr_error *error);

/* With --salvage, turns damage into a warning and returns true. */
bool hrr_overlook(const struct hrr_request *request, const struct hrr_error *error);

/* hrr_reader_skim, which with --salvage goes on to what is intact. */
bool hrr_skim_requested(const struct hrr_request *request, struct hrr_reader *reader,
                        const struct hrr_call **call, struct hrr_error *error);

/* Writes `text` to stdout and empties it. False if it is incomplete, or stdout has failed. */
bool hrr_emit(struct hrr_buffer *text, struct hrr_error *error);
