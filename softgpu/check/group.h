/* A workgroup that is being checked, as each check sees it. */
#pragma once

#include "common/gpu_observer.h"
#include "softgpu/isa/lanes.h"
#include "softgpu/isa/monitor.h"

struct hrr_checked_group {
    struct hrr_isa_monitor monitor; /* first, so that a wave leads here */
    struct hrr_isa_workgroup *workgroup;
    const struct hrr_gpu_observer *observer;
    const struct hrr_isa_instruction *instruction; /* the one that is running */
    struct hrr_gpu_site site;                      /* of its first lane */

    /* Each is NULL unless its check is wanted. */
    struct hrr_lds_races *races;
    struct hrr_wave_twins *twins;
    struct hrr_nans *nans;
};

/* The running instruction in one lane, apart from any memory that it touches. */
static inline struct hrr_item_access hrr_group_at(const struct hrr_checked_group *group,
                                                  unsigned lane)
{
    struct hrr_item_access at = {.site = group->site};

    at.site.item += lane;
    return at;
}

static inline void hrr_group_report(const struct hrr_checked_group *group,
                                    const struct hrr_gpu_finding *finding)
{
    group->observer->found(finding, group->observer->context);
}

static inline void hrr_group_fail_memory(const struct hrr_checked_group *group)
{
    group->observer->out_of_memory(group->observer->context);
}

/* Checks that keep something for each register number the vector ones first. */
#define HRR_REGISTERS (HRR_ISA_VGPRS + HRR_ISA_SGPRS)

static inline unsigned hrr_register_count(const struct hrr_isa_operand *operand)
{
    return operand->kind == HRR_ISA_VGPR || operand->kind == HRR_ISA_SGPR ? operand->words : 0;
}

static inline unsigned hrr_register_of(const struct hrr_isa_operand *operand, unsigned word)
{
    return (operand->kind == HRR_ISA_SGPR ? HRR_ISA_VGPRS : 0U) + operand->index + word;
}

static inline uint32_t hrr_register_value(const struct hrr_isa_wave *wave, unsigned number,
                                          unsigned lane)
{
    return number < HRR_ISA_VGPRS ? wave->vgprs[number * HRR_ISA_LANES + lane]
                                  : wave->sgprs[number - HRR_ISA_VGPRS];
}
