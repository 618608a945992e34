/*
 * Messages for the user. Each is one line on stderr, made by one write with no lock and no
 * allocation, so it is safe in any thread and after fork. errno is kept, control characters are
 * escaped, and a closed stderr raises no SIGPIPE.
 *
 * HRR_LOG sets the level: off, error, warning, info (the default) or debug.
 */
#pragma once

#include "common/error.h"

enum hrr_log_level {
    HRR_LOG_OFF,
    HRR_LOG_ERROR,
    HRR_LOG_WARNING,
    HRR_LOG_INFO,
    HRR_LOG_DEBUG,
};

/* The name in front of each line, "hrr" until set. It must outlive all logging. */
void hrr_log_set_program(const char *name);

/* Overrides HRR_LOG. */
void hrr_log_set_level(enum hrr_log_level level);

void hrr_log(enum hrr_log_level level, const char *format, ...) HRR_PRINTF(2, 3);

#define hrr_log_error(...) hrr_log(HRR_LOG_ERROR, __VA_ARGS__)
#define hrr_log_warning(...) hrr_log(HRR_LOG_WARNING, __VA_ARGS__)
#define hrr_log_info(...) hrr_log(HRR_LOG_INFO, __VA_ARGS__)
#define hrr_log_debug(...) hrr_log(HRR_LOG_DEBUG, __VA_ARGS__)

/* Warns unless this process has already given the same text. Returns whether the text is new. */
bool hrr_warn_once(const char *format, ...) HRR_PRINTF(1, 2);
