#include "playback/ranks.h"

#include "playback/shared_memory.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ENTRY_COUNT = 1 << 18
};

struct published_value {
    bool used;
    struct hrr_hash key;
    uint8_t value[HRR_RANKS_VALUE_SIZE];
};

/* A rank that dies here leaves the others waiting, until the supervisor ends them too. */
struct meeting {
    size_t count;
    _Atomic uint32_t advances; /* the futex on which ranks wait for each other */
    _Atomic uint32_t waiters;
    _Atomic uint64_t times[HRR_RANKS_LIMIT];
    pthread_mutex_t lock;
    struct published_value
        entries[ENTRY_COUNT]; /* a hash table that cannot grow, since it is shared */
};

struct hrr_ranks {
    struct meeting *meeting;
    size_t rank;
};

int hrr_ranks_create(size_t count, struct hrr_error *error)
{
    pthread_mutexattr_t shared;
    struct meeting *meeting;
    int descriptor;

    if (count > HRR_RANKS_LIMIT) {
        hrr_fail(error, HRR_ERROR_LIMIT, "%zu processes share memory, and the limit is %d", count,
                 HRR_RANKS_LIMIT);
        return -1;
    }
    descriptor = hrr_shared_memory_create("hrr-ranks", sizeof *meeting, error);
    if (descriptor < 0)
        return -1;
    meeting = hrr_shared_memory_map(descriptor, sizeof *meeting, error);
    if (!meeting) {
        close(descriptor);
        return -1;
    }
    meeting->count = count;
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&meeting->lock, &shared);
    pthread_mutexattr_destroy(&shared);
    munmap(meeting, sizeof *meeting);
    return descriptor;
}

struct hrr_ranks *hrr_ranks_join(int descriptor, size_t rank, struct hrr_error *error)
{
    struct hrr_ranks *ranks = malloc(sizeof *ranks);

    if (!ranks) {
        hrr_fail_memory(error);
        return NULL;
    }
    ranks->rank = rank;
    ranks->meeting = hrr_shared_memory_map(descriptor, sizeof *ranks->meeting, error);
    if (ranks->meeting)
        return ranks;
    free(ranks);
    return NULL;
}

static void set_time(struct hrr_ranks *ranks, uint64_t time_ns)
{
    struct meeting *meeting = ranks->meeting;

    meeting->times[ranks->rank] = time_ns;
    meeting->advances++;
    if (meeting->waiters > 0)
        syscall(SYS_futex, &meeting->advances, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void hrr_ranks_advance(struct hrr_ranks *ranks, uint64_t time_ns)
{
    if (time_ns > ranks->meeting->times[ranks->rank])
        set_time(ranks, time_ns);
}

static bool is_ahead(const struct hrr_ranks *ranks)
{
    const struct meeting *meeting = ranks->meeting;
    uint64_t own = meeting->times[ranks->rank];

    for (size_t other = 0; other < meeting->count; other++) {
        if (meeting->times[other] < own)
            return true;
    }
    return false;
}

void hrr_ranks_await(struct hrr_ranks *ranks)
{
    struct meeting *meeting = ranks->meeting;

    meeting->waiters++;
    for (;;) {
        uint32_t advances = meeting->advances;

        if (!is_ahead(ranks))
            break;
        syscall(SYS_futex, &meeting->advances, FUTEX_WAIT, advances, NULL, NULL, 0);
    }
    meeting->waiters--;
}

/* The entry that has the key, else the free one where it belongs, else NULL. */
static struct published_value *find_entry(struct meeting *meeting, struct hrr_hash key)
{
    for (uint64_t step = 0; step < ENTRY_COUNT; step++) {
        struct published_value *entry = &meeting->entries[(key.low + step) % ENTRY_COUNT];

        if (!entry->used || hrr_hash_equal(entry->key, key))
            return entry;
    }
    return NULL;
}

bool hrr_ranks_publish(struct hrr_ranks *ranks, struct hrr_hash key, const void *value, size_t size)
{
    struct published_value *entry;

    if (!ranks)
        return true;
    if (size > HRR_RANKS_VALUE_SIZE)
        return false;
    pthread_mutex_lock(&ranks->meeting->lock);
    entry = find_entry(ranks->meeting, key);
    if (entry) {
        *entry = (struct published_value){.used = true, .key = key};
        memcpy(entry->value, value, size);
    }
    pthread_mutex_unlock(&ranks->meeting->lock);
    return entry != NULL;
}

static bool copy_value(struct meeting *meeting, struct hrr_hash key, void *value, size_t size)
{
    const struct published_value *entry;
    bool found;

    pthread_mutex_lock(&meeting->lock);
    entry = find_entry(meeting, key);
    found = entry && entry->used;
    if (found)
        memcpy(value, entry->value, size);
    pthread_mutex_unlock(&meeting->lock);
    return found;
}

bool hrr_ranks_find(struct hrr_ranks *ranks, struct hrr_hash key, void *value, size_t size)
{
    enum {
        PAUSE_US = 1000,
        IDLE_LIMIT = 200
    };
    unsigned idle = 0;
    uint64_t time_ns;

    if (!ranks || size > HRR_RANKS_VALUE_SIZE)
        return false;
    if (copy_value(ranks->meeting, key, value, size))
        return true;
    time_ns = ranks->meeting->times[ranks->rank];
    set_time(ranks, HRR_RANKS_NEVER);
    /* A rank that waits here too looks finished, so give it a moment to find its own key. */
    while (idle < IDLE_LIMIT && !copy_value(ranks->meeting, key, value, size)) {
        idle = is_ahead(ranks) ? 0 : idle + 1;
        usleep(PAUSE_US);
    }
    set_time(ranks, time_ns);
    return idle < IDLE_LIMIT;
}
