/* Finding and reading all that hrrgen works from. What is wrong with it is refused. */
#pragma once

#include "codegen/gate/baseline.h"
#include "codegen/headers/exports.h"
#include "codegen/matrix/plan.h"

/* How one set of headers differs from the model nearest to it. */
struct hrr_sdk_comparison {
    const char *include;
    const char *version;
    const char *nearest; /* the model's release; NULL if there were no models */
    bool taken;          /* the headers are now a model; else their version has none */
    struct hrr_list changes;
    struct hrr_list undeclared_slots;
    bool is_added;              /* by --add-sdk */
    struct hrr_exports exports; /* only then */
};

struct hrr_inputs {
    const char *root;
    struct hrr_list models; /* oldest first */
    struct hrr_list comparisons;
    struct hrr_manifest manifest;
    struct hrr_draft draft; /* once joined: what the manifest lacks */
    struct hrr_baseline baseline;
    struct hrr_list plan_files;         /* the roots of the matrix's YAML files */
    const struct hrr_matrix_plan *plan; /* once joined; NULL if there are no such files */
    bool unreadable; /* something could not be read, so a join would only find false faults */
};

/* The present folder, or the nearest above it that has a manifest. */
const char *hrr_root_find(void);

/* The include folder of the SDK that this machine would compile with, or NULL. */
const char *hrr_installed_headers(void);

/* Reads the checked-in models, the manifest, the baseline and the plan of the matrix. */
void hrr_inputs_load(struct hrr_inputs *inputs, const char *root);

/* Parses headers, and refreshes the model of their version if there is one. */
void hrr_inputs_refresh(struct hrr_inputs *inputs, const char *sdk);

/*
 * Makes a model of an SDK, in place of any with the same major and minor version. `release` may
 * be NULL, for the name that the SDK gives itself.
 */
void hrr_inputs_add_sdk(struct hrr_inputs *inputs, const char *sdk, const char *release);

/* NULL if anything has been refused. */
const struct hrr_api *hrr_inputs_join(struct hrr_inputs *inputs);
