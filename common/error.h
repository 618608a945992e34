/* Filling in a `struct hrr_error`. Each function returns false, for `return hrr_fail(...)`. */
#pragma once

#include <hrr/error.h>
#include <stdbool.h>

#define HRR_PRINTF(text, first) __attribute__((format(printf, text, first)))

bool hrr_fail(struct hrr_error *error, enum hrr_error_code code, const char *format, ...)
    HRR_PRINTF(3, 4);

/* Appends ": " and the text of the present errno. */
bool hrr_fail_errno(struct hrr_error *error, const char *format, ...) HRR_PRINTF(2, 3);

bool hrr_fail_memory(struct hrr_error *error);

/* Puts "CONTEXT: " in front of the message that `error` already holds. */
bool hrr_fail_within(struct hrr_error *error, const char *format, ...) HRR_PRINTF(2, 3);

/* The static analyser sees one file at a time, so it must be told what these return. */
#if defined(__clang_analyzer__) && !defined(HRR_DEFINING_ERRORS)
#define hrr_fail(...) (hrr_fail(__VA_ARGS__), false)
#define hrr_fail_errno(...) (hrr_fail_errno(__VA_ARGS__), false)
#define hrr_fail_memory(...) (hrr_fail_memory(__VA_ARGS__), false)
#define hrr_fail_within(...) (hrr_fail_within(__VA_ARGS__), false)
#endif
