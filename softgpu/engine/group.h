/* Workgroups that have been started. Their buffers are large, so finished ones are used again. */
#pragma once

#include "softgpu/isa/isa.h"

#include <sys/queue.h>

/* So many are kept for the next launch. */
#define HRR_SPARE_GROUPS 64

struct hrr_group {
    struct hrr_isa_workgroup *state;
    struct hrr_checked_group *checked; /* NULL until a check has needed it */
    struct hrr_isa_dispatch dispatch;  /* its own copy, which names the running thread's view */
    uint64_t position;                 /* in the order of starting */
    uint32_t id[3];
    enum hrr_isa_status status; /* after its last slice */
    bool is_in_contact;         /* in that slice, it made a contact or came to one */
    uint64_t survey;            /* the last for which it was watched */
    TAILQ_ENTRY(hrr_group) link;
};

TAILQ_HEAD(hrr_groups, hrr_group);

struct hrr_group *hrr_group_obtain(struct hrr_error *error);
void hrr_group_recycle(struct hrr_group *group);
