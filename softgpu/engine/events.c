#include "softgpu/engine/events.h"

#include "softgpu/engine/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* Events of other kinds, such as for faults, have the ids after those of signals. */
#define EVENT_COUNT (KFD_SIGNAL_EVENT_LIMIT + 256)

#define EMPTY_MAILBOX UINT64_MAX
#define NO_TIMEOUT UINT32_MAX
#define NS_PER_MS UINT64_C(1000000)

/* One thread's interest in one event. */
struct waiter {
    struct event *event; /* NULL once that is destroyed */
    struct hrr_bell *bell;
    bool is_activated;
    LIST_ENTRY(waiter) link;
};

struct event {
    bool exists;
    bool resets_itself;
    bool is_set;
    uint64_t age; /* counts the times that it was set, so that several threads can sleep on it */
    LIST_HEAD(, waiter) waiters;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct event events[EVENT_COUNT];
static _Atomic uint64_t *mailboxes;
static uint32_t mailboxes_used;

bool hrr_events_set_page(struct hrr_backing *page)
{
    size_t size = KFD_SIGNAL_EVENT_LIMIT * sizeof(uint64_t);

    if (mailboxes || page->size < size)
        return false;
    mailboxes = memset(hrr_backing_retain(page)->bytes, UINT8_MAX, size);
    return true;
}

static struct event *find(uint32_t id)
{
    return id < EVENT_COUNT && events[id].exists ? &events[id] : NULL;
}

int hrr_event_create(bool is_for_signal, bool resets_itself, uint32_t *id)
{
    uint32_t end = is_for_signal ? KFD_SIGNAL_EVENT_LIMIT : EVENT_COUNT;

    if (is_for_signal && !mailboxes)
        return EINVAL;
    pthread_mutex_lock(&lock);
    /* No event has the id 0. */
    for (*id = is_for_signal ? 1 : KFD_SIGNAL_EVENT_LIMIT; *id < end && events[*id].exists;)
        ++*id;
    if (*id < end)
        events[*id] = (struct event){.exists = true, .resets_itself = resets_itself, .age = 1};
    if (*id < end && is_for_signal && *id >= mailboxes_used)
        mailboxes_used = *id + 1;
    pthread_mutex_unlock(&lock);
    return *id < end ? 0 : ENOSPC;
}

static void destroy(struct event *event)
{
    for (struct waiter *waiter; (waiter = LIST_FIRST(&event->waiters));) {
        LIST_REMOVE(waiter, link);
        waiter->event = NULL;
        hrr_bell_ring(waiter->bell);
    }
    event->exists = false;
}

static void set(struct event *event)
{
    event->is_set = !event->resets_itself || LIST_EMPTY(&event->waiters);
    event->age++;
    for (struct waiter *waiter = LIST_FIRST(&event->waiters); waiter;
         waiter = LIST_NEXT(waiter, link)) {
        waiter->is_activated = true;
        hrr_bell_ring(waiter->bell);
    }
}

static void reset(struct event *event)
{
    event->is_set = false;
}

static int change(uint32_t id, void (*act)(struct event *event))
{
    pthread_mutex_lock(&lock);
    struct event *event = find(id);
    if (event)
        act(event);
    pthread_mutex_unlock(&lock);
    return event ? 0 : EINVAL;
}

int hrr_event_destroy(uint32_t id)
{
    return change(id, destroy);
}

int hrr_event_set(uint32_t id)
{
    return change(id, set);
}

int hrr_event_reset(uint32_t id)
{
    return change(id, reset);
}

void hrr_events_interrupt(void)
{
    pthread_mutex_lock(&lock);
    for (uint32_t id = 0; id < mailboxes_used; id++) {
        if (mailboxes[id] == EMPTY_MAILBOX)
            continue;
        mailboxes[id] = EMPTY_MAILBOX;
        if (events[id].exists)
            set(&events[id]);
    }
    pthread_mutex_unlock(&lock);
    hrr_announce_change();
}

/* From version 1.14, a signal's data starts with the age that the caller last saw, or with 0. */
static void start_waiting(struct waiter *waiter, const struct kfd_event_data *data,
                          struct hrr_bell *bell)
{
    struct event *event = find(data->event_id);
    uint64_t seen_age;

    *waiter = (struct waiter){.event = event, .bell = bell};
    if (!event)
        return;
    memcpy(&seen_age, data, sizeof(seen_age));
    waiter->is_activated = event->is_set || (seen_age && seen_age != event->age);
    event->is_set &= !event->resets_itself;
    LIST_INSERT_HEAD(&event->waiters, waiter, link);
}

static void stop_waiting(struct waiter *waiter, struct kfd_event_data *data)
{
    uint64_t seen_age;

    if (!waiter->event)
        return;
    LIST_REMOVE(waiter, link);
    memcpy(&seen_age, data, sizeof(seen_age));
    if (seen_age && waiter->is_activated)
        memcpy(data, &waiter->event->age, sizeof(seen_age));
}

static uint32_t result_so_far(const struct waiter *waiters, uint32_t count, bool needs_all)
{
    uint32_t activated = 0;

    for (uint32_t i = 0; i < count; i++) {
        if (!waiters[i].event)
            return KFD_IOC_WAIT_RESULT_FAIL;
        activated += waiters[i].is_activated;
    }
    return activated >= (needs_all ? count : 1) ? KFD_IOC_WAIT_RESULT_COMPLETE
                                                : KFD_IOC_WAIT_RESULT_TIMEOUT;
}

int hrr_events_wait(struct kfd_ioctl_wait_events_args *request)
{
    struct kfd_event_data *data = hrr_host_pointer(request->events_ptr);
    uint32_t count = request->num_events;
    struct waiter *waiters = calloc(count, sizeof(*waiters));
    uint64_t deadline =
        request->timeout == NO_TIMEOUT ? HRR_NEVER : hrr_now() + request->timeout * NS_PER_MS;
    struct hrr_bell bell = {0};

    if (!waiters)
        return ENOMEM;
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; i < count; i++)
        start_waiting(&waiters[i], &data[i], &bell);
    for (;;) {
        request->wait_result = result_so_far(waiters, count, request->wait_for_all);
        if (request->wait_result != KFD_IOC_WAIT_RESULT_TIMEOUT || hrr_now() >= deadline)
            break;
        pthread_mutex_unlock(&lock);
        hrr_bell_wait(&bell, deadline);
        pthread_mutex_lock(&lock);
    }
    for (uint32_t i = 0; i < count; i++)
        stop_waiting(&waiters[i], &data[i]);
    pthread_mutex_unlock(&lock);
    free(waiters);
    return request->wait_result == KFD_IOC_WAIT_RESULT_FAIL ? EIO : 0;
}
