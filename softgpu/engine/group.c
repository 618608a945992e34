#include "softgpu/engine/group.h"

#include "common/error.h"

#include "softgpu/check/monitor.h"
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_group *spares[HRR_SPARE_GROUPS];
static size_t spare_count;

struct hrr_group *hrr_group_obtain(struct hrr_error *error)
{
    pthread_mutex_lock(&lock);
    struct hrr_group *group = spare_count ? spares[--spare_count] : NULL;
    pthread_mutex_unlock(&lock);
    if (group)
        return group;
    group = calloc(1, sizeof(*group));
    if (!group) {
        hrr_fail_memory(error);
        return NULL;
    }
    group->state = hrr_isa_workgroup_create(error);
    if (group->state)
        return group;
    free(group);
    return NULL;
}

void hrr_group_recycle(struct hrr_group *group)
{
    pthread_mutex_lock(&lock);
    bool is_kept = spare_count < HRR_SPARE_GROUPS;
    if (is_kept)
        spares[spare_count++] = group;
    pthread_mutex_unlock(&lock);
    if (is_kept)
        return;
    hrr_monitor_free(group->checked);
    hrr_isa_workgroup_destroy(group->state);
    free(group);
}
