/* What is wrong with the input. Each stage notes all that it finds, so one run reports it all. */
#pragma once

#include "codegen/base/pool.h"

#include <stdio.h>

struct hrr_origin {
    const char *file;
    unsigned line;   /* from 1; 0 for the whole file */
    const char *key; /* such as "real.hipMalloc.params.ptr", or NULL */
};

/* A repeat, as when several releases share a fault, is dropped. */
void hrr_refuse(const struct hrr_origin *origin, const char *format, ...) HRR_PRINTF(2, 3);

/* Refuses `name` as an unknown `what`, and suggests the nearest of the `known` strings. */
void hrr_refuse_unknown(const struct hrr_origin *origin, const char *what, const char *name,
                        struct hrr_list known);

/* The same with the names of an index, which are listed only if a suggestion is wanted. */
void hrr_refuse_missing(const struct hrr_origin *origin, const char *what, const char *name,
                        const struct hrr_index *known);

size_t hrr_refusal_count(void);

/* Prints them by file and line. */
void hrr_refusals_print(FILE *stream);

/* Must come before hrr_pool_release(), if there is to be another run. */
void hrr_refusals_forget(void);
