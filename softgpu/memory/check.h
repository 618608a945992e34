/* Memory checking: the exact bounds that a replayer declares, and the pages that it watches. */
#pragma once

#include "common/memory_check.h"
#include "softgpu/memory/space.h"

/* As in the bridge. */
void hrr_check_on_fault(void (*report)(const struct hrr_gpu_fault *fault, void *context),
                        void *context);
bool hrr_check_declare(uint64_t address, uint64_t size, uint64_t tag);
void hrr_check_retire(uint64_t address);
void hrr_check_watch(void (*touched)(const struct hrr_touch *touch, void *context), void *context);

/*
 * Whether a program's kernel may touch `address` in `mapping`. If so, it narrows `reach` to the
 * addresses around it that it may touch too.
 */
bool hrr_check_allows(const struct hrr_mapping *mapping, uint64_t address,
                      struct hrr_extent *reach);

/* Call these inside the space, where the answer cannot change. */
bool hrr_check_is_watching(void);
void hrr_check_touch(const struct hrr_touch *touch);

/* Where declarations know more about a refused access, sets the fault's kind and allocation. */
void hrr_check_explain(struct hrr_gpu_fault *fault, uint64_t refused);

/* Hands the fault to the replayer. Returns false if none listens. */
bool hrr_check_report(const struct hrr_gpu_fault *fault);
