/* The values that hrr-record takes as options, and the library as variables. */
#pragma once

#include "common/error.h"

#include <limits.h>
#include <stdint.h>

/* In decimal, or in hexadecimal after 0x. */
bool hrr_fill_parse(const char *text, uint8_t *byte, struct hrr_error *error);

bool hrr_max_size_parse(const char *text, uint64_t *size, struct hrr_error *error);

bool hrr_keep_last_parse(const char *text, uint64_t *launches, struct hrr_error *error);

/* The value of --from or --until. */
struct hrr_moment {
    enum {
        HRR_MOMENT_NONE,
        HRR_MOMENT_LAUNCH,
        HRR_MOMENT_SECONDS,
        HRR_MOMENT_RANGE,
        HRR_MOMENT_PROFILER,
        HRR_MOMENT_FILE,
    } kind;
    uint64_t number;     /* of launches, or of nanoseconds */
    char text[PATH_MAX]; /* the name of a range, or an absolute path */
};

bool hrr_moment_parse(const char *text, struct hrr_moment *moment, struct hrr_error *error);
