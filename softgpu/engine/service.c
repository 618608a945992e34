#include "softgpu/engine/service.h"

#include <stdlib.h>

struct hrr_service {
    pthread_mutex_t lock;
    struct hrr_bell bell;
    STAILQ_HEAD(, hrr_job) ready;
};

struct hrr_service hrr_handler_service = {.lock = PTHREAD_MUTEX_INITIALIZER};
struct hrr_service hrr_copy_service = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct hrr_job *take_ready(struct hrr_service *service)
{
    pthread_mutex_lock(&service->lock);
    struct hrr_job *job = STAILQ_FIRST(&service->ready);
    if (job)
        STAILQ_REMOVE_HEAD(&service->ready, among_ready);
    pthread_mutex_unlock(&service->lock);
    return job;
}

static void *serve(void *context)
{
    struct hrr_service *service = context;

    for (;;) {
        struct hrr_job *job = take_ready(service);

        if (job)
            job->run(job);
        else
            hrr_bell_wait(&service->bell, HRR_NEVER);
    }
    return NULL;
}

static bool start(struct hrr_service *service, const char *name, struct hrr_error *error)
{
    pthread_t thread;

    STAILQ_INIT(&service->ready);
    return hrr_thread_start(&thread, name, serve, service, error);
}

bool hrr_services_start(struct hrr_error *error)
{
    return start(&hrr_handler_service, "hrr-handlers", error) &&
           start(&hrr_copy_service, "hrr-copies", error);
}

static void make_ready(void *context)
{
    struct hrr_job *job = context;
    struct hrr_service *service = job->service;

    pthread_mutex_lock(&service->lock);
    STAILQ_INSERT_TAIL(&service->ready, job, among_ready);
    pthread_mutex_unlock(&service->lock);
    hrr_bell_ring(&service->bell);
}

void hrr_job_submit(struct hrr_job *job)
{
    job->watch.fire = make_ready;
    job->watch.context = job;
    if (job->watch.condition.signal)
        hrr_watch_start(&job->watch);
    else
        make_ready(job);
}

struct handler {
    struct hrr_job job;
    bool (*handle)(int64_t value, void *context);
    void *context;
};

static void run_handler(struct hrr_job *job)
{
    struct handler *handler = (struct handler *)job;

    if (handler->handle(job->watch.value, handler->context))
        hrr_job_submit(job);
    else
        free(handler);
}

enum hsa_status hsa_amd_signal_async_handler(struct hrr_signal *signal,
                                             enum hsa_comparison comparison, int64_t operand,
                                             bool (*handle)(int64_t value, void *context),
                                             void *context)
{
    if (!signal)
        return HSA_BAD_SIGNAL;
    struct handler *handler = malloc(sizeof(*handler));
    if (!handler)
        return HSA_OUT_OF_RESOURCES;
    *handler = (struct handler){
        .job = {run_handler, &hrr_handler_service,
                .watch.condition = {signal, comparison, operand, 0}},
        .handle = handle,
        .context = context,
    };
    hrr_job_submit(&handler->job);
    return HSA_OK;
}
