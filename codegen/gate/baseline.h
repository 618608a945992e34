/* The classes and meanings that a person has accepted. Only --update-baseline writes them. */
#pragma once

#include "codegen/join/api.h"

#define HRR_BASELINE_PATH "matrix/baseline.txt"

struct hrr_baseline {
    const char *text;
    struct hrr_index entries; /* the words after each name: its class, then its meaning */
    bool holds_only_classes;  /* as the first release wrote it */
};

/* It has no entries if there is no file. */
struct hrr_baseline hrr_baseline_read(const char *root);

const char *hrr_baseline_format(const struct hrr_api *api);

/* A line for each entry that was added, removed, reclassified or given another meaning. */
struct hrr_list hrr_baseline_compare(const struct hrr_baseline *baseline,
                                     const struct hrr_api *api);
