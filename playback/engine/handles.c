#include "playback/engine/handles.h"

#include "common/map.h"
#include "generated/hrr_api.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct hrr_handles {
    pthread_mutex_t lock;
    struct hrr_map live[HRR_HANDLE_COUNT];
    /* The handles that device code takes, from recorded to live and back. */
    struct hrr_map forwards;
    struct hrr_map backwards;
    _Atomic size_t device_handle_count;
    _Atomic uint64_t generation;
};

static bool is_for_device_code(unsigned kind)
{
    return kind == HRR_HANDLE_TEXTURE || kind == HRR_HANDLE_SURFACE;
}

static bool is_constant(unsigned kind, uint64_t handle)
{
    return handle == 0 || handle < hrr_handle_kinds[kind].reserved_below;
}

static bool put_number(struct hrr_map *map, uint64_t key, uint64_t number)
{
    struct hrr_map_entry *entry = hrr_map_insert(map, key);

    if (entry)
        entry->number = number;
    return entry != NULL;
}

struct hrr_handles *hrr_handles_new(void)
{
    struct hrr_handles *handles = calloc(1, sizeof *handles);

    if (handles)
        pthread_mutex_init(&handles->lock, NULL);
    return handles;
}

uint64_t hrr_handles_generation(const struct hrr_handles *handles)
{
    return handles->generation;
}

static void forget_device_handle(struct hrr_handles *handles, uint64_t recorded)
{
    const struct hrr_map_entry *entry = hrr_map_find(&handles->forwards, recorded);

    if (!entry)
        return;
    hrr_map_remove(&handles->backwards, entry->number);
    hrr_map_remove(&handles->forwards, recorded);
    handles->device_handle_count = handles->forwards.count;
}

bool hrr_handles_bind(struct hrr_handles *handles, unsigned kind, uint64_t recorded, uint64_t live)
{
    const struct hrr_map_entry *known;
    bool bound;

    if (is_constant(kind, recorded))
        return true;
    pthread_mutex_lock(&handles->lock);
    known = hrr_map_find(&handles->live[kind], recorded);
    if (known && known->number != live)
        handles->generation++;
    bound = put_number(&handles->live[kind], recorded, live);
    if (bound && is_for_device_code(kind)) {
        forget_device_handle(handles, recorded);
        bound = put_number(&handles->forwards, recorded, live) &&
                put_number(&handles->backwards, live, recorded);
        handles->device_handle_count = handles->forwards.count;
    }
    pthread_mutex_unlock(&handles->lock);
    return bound;
}

bool hrr_handles_find(struct hrr_handles *handles, unsigned kind, uint64_t recorded, uint64_t *live)
{
    const struct hrr_map_entry *entry;

    if (is_constant(kind, recorded)) {
        *live = recorded;
        return true;
    }
    pthread_mutex_lock(&handles->lock);
    entry = hrr_map_find(&handles->live[kind], recorded);
    if (entry)
        *live = entry->number;
    pthread_mutex_unlock(&handles->lock);
    return entry != NULL;
}

void hrr_handles_release(struct hrr_handles *handles, unsigned kind, uint64_t recorded)
{
    pthread_mutex_lock(&handles->lock);
    handles->generation++;
    hrr_map_remove(&handles->live[kind], recorded);
    if (is_for_device_code(kind))
        forget_device_handle(handles, recorded);
    pthread_mutex_unlock(&handles->lock);
}

bool hrr_handles_release_live(struct hrr_handles *handles, unsigned kind,
                              const struct hrr_map *live)
{
    struct hrr_map *bound = &handles->live[kind];
    const struct hrr_map_entry *entry = NULL;
    struct hrr_map kept = {0};
    bool succeeded = true;

    pthread_mutex_lock(&handles->lock);
    handles->generation++;
    while (succeeded && (entry = hrr_map_next(bound, entry)))
        succeeded =
            hrr_map_find(live, entry->number) || put_number(&kept, entry->key, entry->number);
    hrr_map_free(succeeded ? bound : &kept);
    if (succeeded)
        *bound = kept;
    pthread_mutex_unlock(&handles->lock);
    return succeeded;
}

void hrr_handles_translate(struct hrr_handles *handles, void *data, size_t size, bool backwards)
{
    const struct hrr_map *map = backwards ? &handles->backwards : &handles->forwards;
    uint8_t *bytes = data;
    uint64_t word;

    if (handles->device_handle_count == 0)
        return;
    pthread_mutex_lock(&handles->lock);
    for (size_t offset = 0; offset + sizeof word <= size;) {
        const struct hrr_map_entry *entry;

        memcpy(&word, bytes + offset, sizeof word);
        entry = hrr_map_find(map, word);
        if (entry)
            memcpy(bytes + offset, &entry->number, sizeof word);
        offset += entry ? sizeof word : 1;
    }
    pthread_mutex_unlock(&handles->lock);
}
