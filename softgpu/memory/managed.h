/*
 * The program's own pages that GPUs reach at the same address, which the driver calls SVM: managed
 * memory, and registered memory from ROCm 5.7 on. Pages never move, so advice is only remembered.
 */
#pragma once

#include "softgpu/memory/space.h"

#include <linux/kfd_ioctl.h>

/* These return 0 or an errno. */
int hrr_managed_set(struct hrr_extent pages, const struct kfd_ioctl_svm_attribute *attributes,
                    uint32_t count);
int hrr_managed_get(struct hrr_extent pages, struct kfd_ioctl_svm_attribute *attributes,
                    uint32_t count);

/* The pages were unmapped. */
void hrr_managed_forget(struct hrr_extent pages);

/* The run of pages around `address`, if some GPU was given access to it. */
bool hrr_managed_find(uint64_t address, struct hrr_mapping *found);
