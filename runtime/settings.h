/* How hrr-record, or a user who preloads the library, tells it what to do. */
#pragma once

#include "runtime/options.h"

#include <stdbool.h>
#include <stdint.h>

/* The name that AMD's recorder uses. The library hides it, or both would write to one folder. */
#define HRR_ENV_OUTPUT "HIP_HRR_CAPTURE_OUTPUT"

/* "RUN:PATH", in hexadecimal and absolute: the first from hrr-record, the second from us. */
#define HRR_ENV_RECORDING "HRR_RECORDING"
#define HRR_ENV_PRELOADED "HRR_PRELOADED"

#define HRR_ENV_MAX_SIZE "HRR_MAX_SIZE"
#define HRR_ENV_WATCH_LIMIT "HRR_WATCH_LIMIT"
#define HRR_ENV_WATCH_ALL "HRR_WATCH_ALL"
#define HRR_ENV_RANKS "HRR_RANKS"
#define HRR_ENV_FILL "HRR_FILL"
#define HRR_ENV_FROM "HRR_FROM"
#define HRR_ENV_UNTIL "HRR_UNTIL"
#define HRR_ENV_KEEP_LAST "HRR_KEEP_LAST"
#define HRR_ENV_KEEP_DEBUG_INFO "HRR_KEEP_DEBUG_INFO"

struct hrr_settings {
    const char *path; /* NULL if nothing is to be recorded */
    bool folder_exists;
    uint64_t run;
    uint64_t max_size;
    uint64_t watch_limit; /* 0 for none */
    const char *ranks;    /* NULL for all */
    bool watch_all;
    bool has_fill;
    uint8_t fill;
    bool keep_debug_info;
    struct hrr_moment from, until;
    uint64_t keep_last; /* 0 to keep all */
};

/* Read once, at the first HIP call or our constructor, whichever comes first. */
const struct hrr_settings *hrr_settings(void);
