#include "softgpu/memory/managed.h"

#include "common/range_map.h"
#include "softgpu/gpu.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#define DEFAULT_GRANULARITY 9

/* What holds for a run of pages. */
struct page_run {
    uint32_t preferred;
    uint32_t prefetched;
    uint32_t flags;
    uint32_t granularity;
    uint64_t with_access; /* sets of GPUs */
    uint64_t in_place;
    uint64_t birth;
};

/* It checks for errors, as malloc may unmap pages of its own while we hold it. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct hrr_range_map runs;

static struct page_run default_run(void)
{
    return (struct page_run){
        .preferred = KFD_IOCTL_SVM_LOCATION_UNDEFINED,
        .prefetched = KFD_IOCTL_SVM_LOCATION_UNDEFINED,
        .flags = KFD_IOCTL_SVM_FLAG_HOST_ACCESS | KFD_IOCTL_SVM_FLAG_COHERENT,
        .granularity = DEFAULT_GRANULARITY,
        .with_access = hrr_softgpu.xnack ? HRR_ALL_GPUS : 0,
    };
}

static struct hrr_range *add_run(uint64_t start, uint64_t end, struct page_run run)
{
    struct page_run *kept = malloc(sizeof(*kept));
    struct hrr_range *range =
        kept ? hrr_range_map_insert(&runs, start, end - start, kept, NULL) : NULL;

    if (range)
        *kept = run;
    else
        free(kept);
    return range;
}

static bool split_at(uint64_t address)
{
    struct hrr_range *range = hrr_range_map_find(&runs, address);

    if (!range || range->start == address)
        return true;
    uint64_t whole_size = range->size;
    range->size = address - range->start;
    if (add_run(address, range->start + whole_size, *(struct page_run *)range->pointer))
        return true;
    range->size = whole_size;
    return false;
}

/* The run that starts at `start`, made if there is none. Runs are already split at both ends. */
static struct hrr_range *run_at(uint64_t start, uint64_t end)
{
    struct hrr_range *next = hrr_range_map_ceiling(&runs, start);
    struct page_run fresh = default_run();

    if (next && next->start == start)
        return next;
    fresh.birth = hrr_space_tick();
    return add_run(start, next ? hrr_lesser(next->start, end) : end, fresh);
}

static bool is_about_access(uint32_t type)
{
    return type == KFD_IOCTL_SVM_ATTR_ACCESS || type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE ||
           type == KFD_IOCTL_SVM_ATTR_NO_ACCESS;
}

static bool are_valid(const struct kfd_ioctl_svm_attribute *attributes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (attributes[i].type > KFD_IOCTL_SVM_ATTR_GRANULARITY ||
            (is_about_access(attributes[i].type) && !hrr_gpu_by_id(attributes[i].value)))
            return false;
    }
    return true;
}

static void set_access(struct page_run *run, uint32_t type, uint64_t gpu)
{
    run->with_access &= ~gpu;
    run->in_place &= ~gpu;
    if (type == KFD_IOCTL_SVM_ATTR_ACCESS)
        run->with_access |= gpu;
    if (type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE)
        run->in_place |= gpu;
}

static void apply(struct page_run *run, struct kfd_ioctl_svm_attribute change)
{
    switch (change.type) {
    case KFD_IOCTL_SVM_ATTR_PREFERRED_LOC:
        run->preferred = change.value;
        break;
    case KFD_IOCTL_SVM_ATTR_PREFETCH_LOC:
        run->prefetched = change.value;
        break;
    case KFD_IOCTL_SVM_ATTR_SET_FLAGS:
        run->flags |= change.value;
        break;
    case KFD_IOCTL_SVM_ATTR_CLR_FLAGS:
        run->flags &= ~change.value;
        break;
    case KFD_IOCTL_SVM_ATTR_GRANULARITY:
        run->granularity = change.value;
        break;
    default:
        set_access(run, change.type, hrr_gpu_bit(hrr_gpu_by_id(change.value)));
        break;
    }
}

int hrr_managed_set(struct hrr_extent pages, const struct kfd_ioctl_svm_attribute *attributes,
                    uint32_t count)
{
    if (!are_valid(attributes, count))
        return EINVAL;
    pthread_mutex_lock(&lock);
    bool succeeded = split_at(pages.start) && split_at(pages.end);
    while (succeeded && pages.start < pages.end) {
        struct hrr_range *range = run_at(pages.start, pages.end);

        succeeded = range != NULL;
        for (uint32_t i = 0; range && i < count; i++)
            apply(range->pointer, attributes[i]);
        pages.start += range ? range->size : 0;
    }
    pthread_mutex_unlock(&lock);
    return succeeded ? 0 : ENOMEM;
}

/* What several runs have in common. */
struct summary {
    struct page_run common;
    uint32_t flags_anywhere;
};

static void merge(struct summary *summary, const struct page_run *run)
{
    struct page_run *common = &summary->common;

    if (common->preferred != run->preferred)
        common->preferred = KFD_IOCTL_SVM_LOCATION_UNDEFINED;
    if (common->prefetched != run->prefetched)
        common->prefetched = KFD_IOCTL_SVM_LOCATION_UNDEFINED;
    common->flags &= run->flags;
    common->granularity = (uint32_t)hrr_lesser(common->granularity, run->granularity);
    common->with_access &= run->with_access;
    common->in_place &= run->in_place;
    summary->flags_anywhere |= run->flags;
}

/* As in the real driver, pages that were never set count only if all are so. */
static struct summary summarize(struct hrr_extent pages)
{
    const struct hrr_range *range =
        hrr_range_map_overlap(&runs, pages.start, pages.end - pages.start);
    struct summary summary = {.common = range ? *(struct page_run *)range->pointer : default_run()};

    summary.flags_anywhere = summary.common.flags;
    for (; range && range->start < pages.end; range = hrr_range_map_next(&runs, range))
        merge(&summary, range->pointer);
    return summary;
}

static uint32_t access_of(const struct page_run *run, uint64_t gpu)
{
    if (run->with_access & gpu)
        return KFD_IOCTL_SVM_ATTR_ACCESS;
    return run->in_place & gpu ? KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE : KFD_IOCTL_SVM_ATTR_NO_ACCESS;
}

static void answer(const struct summary *summary, struct kfd_ioctl_svm_attribute *query)
{
    switch (query->type) {
    case KFD_IOCTL_SVM_ATTR_PREFERRED_LOC:
        query->value = summary->common.preferred;
        break;
    case KFD_IOCTL_SVM_ATTR_PREFETCH_LOC:
        query->value = summary->common.prefetched;
        break;
    case KFD_IOCTL_SVM_ATTR_SET_FLAGS:
        query->value = summary->common.flags;
        break;
    case KFD_IOCTL_SVM_ATTR_CLR_FLAGS:
        query->value = ~summary->flags_anywhere;
        break;
    case KFD_IOCTL_SVM_ATTR_GRANULARITY:
        query->value = summary->common.granularity;
        break;
    default:
        query->type = access_of(&summary->common, hrr_gpu_bit(hrr_gpu_by_id(query->value)));
        break;
    }
}

int hrr_managed_get(struct hrr_extent pages, struct kfd_ioctl_svm_attribute *attributes,
                    uint32_t count)
{
    if (!are_valid(attributes, count))
        return EINVAL;
    pthread_mutex_lock(&lock);
    struct summary summary = summarize(pages);
    pthread_mutex_unlock(&lock);
    for (uint32_t i = 0; i < count; i++)
        answer(&summary, &attributes[i]);
    return 0;
}

void hrr_managed_forget(struct hrr_extent pages)
{
    if (pthread_mutex_lock(&lock) != 0)
        return;
    if (split_at(pages.start) && split_at(pages.end))
        hrr_range_map_remove_overlaps(&runs, pages.start, pages.end - pages.start, free);
    pthread_mutex_unlock(&lock);
}

bool hrr_managed_find(uint64_t address, struct hrr_mapping *found)
{
    pthread_mutex_lock(&lock);
    const struct hrr_range *range = hrr_range_map_find(&runs, address);
    const struct page_run *run = range ? range->pointer : NULL;
    uint64_t users = run ? run->with_access | run->in_place : 0;
    if (users) {
        *found = (struct hrr_mapping){
            .kind = HRR_MAPPING_MANAGED,
            .address = range->start,
            .size = range->size,
            .host = range->start,
            .readers = users,
            .writers = run->flags & KFD_IOCTL_SVM_FLAG_GPU_RO ? 0 : users,
            .birth = run->birth,
        };
    }
    pthread_mutex_unlock(&lock);
    return users != 0;
}
