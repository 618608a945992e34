/*
 * A release in stream order leaves the memory to the kernels queued before it. So a change waits
 * for running kernels. If they outlast that wait, it is held back, and until they end the checks
 * allow both the old bounds and the new: they may miss an error, but never invent one.
 */
#include "playback/tools/bounds.h"

#include "api/lookup.h"
#include "common/array.h"
#include "playback/tools/running.h"

#include <pthread.h>

#define API_BITS 16

struct change {
    uint64_t address;
    uint64_t size;
    uint64_t tag;
    bool is_live;
    uint64_t allowed_start; /* while it is held back */
    uint64_t allowed_end;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct change *held;
static size_t held_count;
static size_t held_capacity;

static uint64_t tag_of(const struct hrr_allocation_origin *allocation)
{
    int function = allocation->api ? hrr_function_find(allocation->api) : -1;

    return function < 0 ? 0 : allocation->index << API_BITS | (uint64_t)(function + 1);
}

void hrr_bounds_read_tag(uint64_t tag, uint64_t *index, const char **api)
{
    uint64_t function = (tag & ((1U << API_BITS) - 1)) - 1;

    *index = function < HRR_API_COUNT ? tag >> API_BITS : HRR_NO_CALL;
    *api = function < HRR_API_COUNT ? hrr_functions[function].name : NULL;
}

/* A release is declared first, since wider bounds may have replaced its own. */
static bool apply(const struct hrr_memory_check *check, const struct change *change)
{
    if (!check->declare(change->address, change->size, change->tag))
        return false;
    if (!change->is_live)
        check->retire(change->address);
    return true;
}

static bool apply_held(const struct hrr_memory_check *check)
{
    bool succeeded = true;

    for (size_t i = 0; i < held_count; i++)
        succeeded &= apply(check, &held[i]);
    held_count = 0;
    return succeeded;
}

static bool hold(const struct hrr_memory_check *check, struct change change)
{
    change.allowed_start = change.address;
    change.allowed_end = change.address + change.size;
    for (size_t i = 0; i < held_count; i++) {
        const struct change *earlier = &held[i];

        if (earlier->allowed_start >= change.allowed_end ||
            earlier->allowed_end <= change.allowed_start)
            continue;
        if (earlier->allowed_start < change.allowed_start)
            change.allowed_start = earlier->allowed_start;
        if (earlier->allowed_end > change.allowed_end)
            change.allowed_end = earlier->allowed_end;
    }
    if (!HRR_ARRAY_RESERVE(held, held_capacity, held_count + 1))
        return false;
    held[held_count++] = change;
    return !change.is_live || check->declare(change.allowed_start,
                                             change.allowed_end - change.allowed_start, change.tag);
}

bool hrr_bounds_change(const struct hrr_memory_check *check,
                       const struct hrr_allocation_origin *allocation, bool is_live)
{
    struct change change = {.address = allocation->live,
                            .size = allocation->size,
                            .tag = tag_of(allocation),
                            .is_live = is_live};
    bool is_quiet = hrr_running_await();

    pthread_mutex_lock(&lock);
    bool succeeded = is_quiet ? apply_held(check) && apply(check, &change) : hold(check, change);
    pthread_mutex_unlock(&lock);
    return succeeded;
}

bool hrr_bounds_settle(const struct hrr_memory_check *check)
{
    pthread_mutex_lock(&lock);
    bool succeeded = held_count == 0 || !hrr_running_is_empty() || apply_held(check);
    pthread_mutex_unlock(&lock);
    return succeeded;
}
