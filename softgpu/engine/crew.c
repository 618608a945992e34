#include "softgpu/engine/crew.h"

#include "common/log.h"
#include "softgpu/engine/thread.h"

#include <sched.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t offered = PTHREAD_COND_INITIALIZER;
static pthread_cond_t helper_left = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, hrr_offer) open_offers = TAILQ_HEAD_INITIALIZER(open_offers);

static void close_offer(struct hrr_offer *offer)
{
    if (offer->is_open)
        TAILQ_REMOVE(&open_offers, offer, among_open);
    offer->is_open = false;
}

static void *work(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        struct hrr_offer *offer = TAILQ_FIRST(&open_offers);

        if (!offer) {
            pthread_cond_wait(&offered, &lock);
            continue;
        }
        offer->helpers++;
        pthread_mutex_unlock(&lock);
        offer->help(offer->context);
        pthread_mutex_lock(&lock);
        close_offer(offer);
        if (--offer->helpers == 0)
            pthread_cond_broadcast(&helper_left);
    }
    return unused;
}

static void hire(void)
{
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    struct hrr_error error;
    pthread_t thread;

    for (int i = 1; i < cores; i++) {
        if (!hrr_thread_start(&thread, "hrr-crew", work, NULL, &error)) {
            hrr_log_warning("kernels run on only %d cores: %s", i, error.message);
            return;
        }
    }
}

void hrr_crew_offer(struct hrr_offer *offer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, hire);
    pthread_mutex_lock(&lock);
    offer->is_open = true;
    TAILQ_INSERT_TAIL(&open_offers, offer, among_open);
    pthread_cond_broadcast(&offered);
    pthread_mutex_unlock(&lock);
}

void hrr_crew_withdraw(struct hrr_offer *offer)
{
    pthread_mutex_lock(&lock);
    close_offer(offer);
    while (offer->helpers > 0)
        pthread_cond_wait(&helper_left, &lock);
    pthread_mutex_unlock(&lock);
}
