/* Compares two copies of some data, byte for byte or as numbers of a type that the user named. */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

enum hrr_element_type {
    HRR_ELEMENT_BYTE, /* compared exactly */
    HRR_ELEMENT_F16,
    HRR_ELEMENT_BF16,
    HRR_ELEMENT_F32,
    HRR_ELEMENT_F64,
};

/*
 * Two numbers agree if |actual - expected| <= absolute + relative * |expected|. A NaN agrees
 * only with a NaN, and an infinity only with itself. A zeroed tolerance compares bytes.
 *
 * Small integers, read as floats, are all next to zero or NaN, and would all agree. So data that
 * holds nothing else is compared exactly.
 */
struct hrr_tolerance {
    enum hrr_element_type type;
    double absolute;
    double relative;
};

struct hrr_comparison {
    size_t mismatches;   /* elements that do not agree */
    size_t tolerated;    /* elements that agree, though their bytes differ */
    size_t ambiguous;    /* those of them that may be integers, among floats */
    size_t first_offset; /* the first mismatch, in bytes */
    double expected;     /* its two values */
    double actual;
    double largest_error; /* the largest finite |actual - expected| of any element */
};

#define HRR_AMBIGUITY_TEXT                                                                         \
    "values that --tolerance would pass may be small integers, not floats near zero: replay "      \
    "without --tolerance to see the first of them"

/* TYPE:ATOL:RTOL, where TYPE is f16, bf16, f32 or f64. */
bool hrr_tolerance_parse(const char *text, struct hrr_tolerance *tolerance,
                         struct hrr_error *error);

/* False unless it is the name of a floating-point type. */
bool hrr_element_parse(const char *text, enum hrr_element_type *type);

double hrr_element_read(enum hrr_element_type type, const uint8_t *bytes);
const char *hrr_element_name(enum hrr_element_type type);
size_t hrr_element_size(enum hrr_element_type type);

/*
 * Returns whether all elements agree. The data need not be aligned, and bytes after the last
 * whole element are compared exactly.
 */
bool hrr_tolerance_compare(const struct hrr_tolerance *tolerance, const void *expected,
                           const void *actual, size_t size, struct hrr_comparison *comparison);
