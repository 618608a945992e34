/* A thread that runs jobs one after another, each once its condition has held. */
#pragma once

#include "softgpu/engine/signal.h"

struct hrr_job {
    void (*run)(struct hrr_job *job); /* runs with no lock held, and may submit or free the job */
    struct hrr_service *service;
    struct hrr_watch watch;
    STAILQ_ENTRY(hrr_job) among_ready;
};

/* Handlers run a program's callbacks, which may block, so copies have a thread of their own. */
extern struct hrr_service hrr_handler_service;
extern struct hrr_service hrr_copy_service;

bool hrr_services_start(struct hrr_error *error);

/* Runs it once `job->watch.condition` holds. */
void hrr_job_submit(struct hrr_job *job);
