/*
 * The one error type. A function that can fail takes a `struct hrr_error *` last, returns false
 * or NULL on failure, and fills it in only then. The pointer may be NULL.
 */
#pragma once

enum hrr_error_code {
    HRR_ERROR_NONE,
    HRR_ERROR_NO_MEMORY,
    HRR_ERROR_SYSTEM,      /* a system call failed */
    HRR_ERROR_INVALID,     /* the input is malformed or damaged */
    HRR_ERROR_UNSUPPORTED, /* the input is well formed, but beyond this release */
    HRR_ERROR_NOT_FOUND,
    HRR_ERROR_LIMIT, /* the input is beyond a stated limit */
};

struct hrr_error {
    enum hrr_error_code code;
    /* Names the cause. It may quote untrusted text, so escape it for where it is shown. */
    char message[512];
};
