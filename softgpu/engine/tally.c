#include "softgpu/engine/tally.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define MOST_UNSTEADY 6
#define NAME_SIZE 1024

struct unsteady {
    char name[NAME_SIZE];
    bool has_atomics;
    bool has_read_clock;
};

static _Atomic uint64_t dispatches;
static _Atomic uint64_t work_items;
static _Atomic uint64_t host_fences;

static pthread_mutex_t unsteady_lock = PTHREAD_MUTEX_INITIALIZER;
static struct unsteady unsteady[MOST_UNSTEADY]; /* the latest first */

void hrr_tally_dispatch(const struct hrr_isa_dispatch *dispatch)
{
    work_items +=
        (uint64_t)dispatch->grid_size[0] * dispatch->grid_size[1] * dispatch->grid_size[2];
    dispatches++;
}

static void remember(const char *kernel, const struct hrr_isa_contacts *contacts)
{
    struct unsteady latest = {0};
    size_t place = 0;

    snprintf(latest.name, sizeof(latest.name), "%s", kernel);
    pthread_mutex_lock(&unsteady_lock);
    while (place < MOST_UNSTEADY - 1 && strcmp(unsteady[place].name, latest.name) != 0)
        place++;
    if (strcmp(unsteady[place].name, latest.name) == 0)
        latest = unsteady[place];
    latest.has_atomics |= contacts->has_atomics;
    latest.has_read_clock |= contacts->has_read_clock;
    memmove(&unsteady[1], &unsteady[0], place * sizeof(*unsteady));
    unsteady[0] = latest;
    pthread_mutex_unlock(&unsteady_lock);
}

void hrr_tally_contacts(struct hrr_launch_tally *tally, const struct hrr_isa_contacts *contacts)
{
    bool is_first_atomic = contacts->has_atomics && !atomic_exchange(&tally->has_atomics, true);
    bool is_first_clock =
        contacts->has_read_clock && !atomic_exchange(&tally->has_read_clock, true);

    if (is_first_atomic || is_first_clock)
        remember(tally->kernel, contacts);
    if (contacts->host_fences)
        host_fences += contacts->host_fences;
}

struct hrr_gpu_counts hrr_tally_counts(void)
{
    return (struct hrr_gpu_counts){
        .dispatches = dispatches, .work_items = work_items, .host_fences = host_fences};
}

void hrr_tally_list_unsteady(void (*visit)(const struct hrr_gpu_kernel *kernel, void *context),
                             void *context)
{
    pthread_mutex_lock(&unsteady_lock);
    for (const struct unsteady *kernel = unsteady; kernel < unsteady + MOST_UNSTEADY; kernel++) {
        if (kernel->has_atomics || kernel->has_read_clock)
            visit(
                &(struct hrr_gpu_kernel){kernel->name, kernel->has_atomics, kernel->has_read_clock},
                context);
    }
    pthread_mutex_unlock(&unsteady_lock);
}
