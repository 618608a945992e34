#include "runtime/session.h"

#include "api/lookup.h"
#include "archive/writer.h"
#include "common/log.h"
#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "runtime/caveat.h"
#include "runtime/code/registry.h"
#include "runtime/devices.h"
#include "runtime/interpose/survey.h"
#include "runtime/job.h"
#include "runtime/lock.h"
#include "runtime/settings.h"
#include "runtime/status.h"
#include "runtime/thread.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

_Atomic enum hrr_session_state hrr_session_state;
static struct hrr_writer *_Atomic writer;
const struct hrr_release *_Atomic hrr_session_release = &hrr_releases[HRR_RELEASE_COUNT - 1];
static struct hrr_lock open_lock = HRR_LOCK_INIT;
static struct hrr_lock identify_lock = HRR_LOCK_INIT;

const struct hrr_release *hrr_capture_release(void)
{
    return hrr_session_release;
}

struct hrr_writer *hrr_capture_writer(void)
{
    return writer;
}

bool hrr_capture_store(const void *data, size_t size, struct hrr_payload *payload)
{
    return hrr_writer_payload(writer, data, size, payload);
}

void hrr_capture_stop(const struct hrr_error *error)
{
    if (hrr_session_open())
        hrr_writer_stop(writer, error->message);
}

void hrr_capture_out_of_memory(void)
{
    struct hrr_error error;

    hrr_fail_memory(&error);
    hrr_capture_stop(&error);
}

static void announce_stop(const char *reason, void *context)
{
    (void)context;
    hrr_session_state = HRR_SESSION_OFF;
    hrr_log_error("recording stopped, and the program carries on: %s", reason);
}

/* Never undoes a stop, which any thread may have made meanwhile. */
static void advance(enum hrr_session_state from, enum hrr_session_state to)
{
    atomic_compare_exchange_strong(&hrr_session_state, &from, to);
}

static void note_process(const struct hrr_settings *settings, const struct hrr_job *job)
{
    struct hrr_encoder note = {0};

    hrr_put_unsigned(hrr_put_key(&note, "pid"), (uint64_t)getpid());
    hrr_put_unsigned(hrr_put_key(&note, "parent_pid"), (uint64_t)getppid());
    hrr_put_string(hrr_put_key(&note, "program"), program_invocation_short_name);
    if (job->has_rank)
        hrr_put_unsigned(hrr_put_key(&note, "rank"), job->rank);
    if (job->world_size)
        hrr_put_unsigned(hrr_put_key(&note, "world_size"), job->world_size);
    if (settings->has_fill)
        hrr_put_unsigned(hrr_put_key(&note, "fill"), settings->fill);
    hrr_writer_note(writer, "process", &note);
}

/* With no hrr-record to make the folder, the first process of the job or the run does. */
static bool create_folder(const struct hrr_settings *settings, const struct hrr_job *job,
                          struct hrr_error *error)
{
    char run[32];

    snprintf(run, sizeof run, "run %" PRIx64, settings->run);
    return hrr_folder_create(settings->path, job->name[0] ? job->name : run, HRR_EXISTING_REFUSE,
                             error);
}

static bool open_part(void)
{
    const struct hrr_settings *settings = hrr_settings();
    struct hrr_job job = hrr_job_from_environment();
    struct hrr_writer_options options = {
        .path = settings->path,
        .run = settings->run,
        .max_size = settings->max_size,
        .functions = hrr_functions,
        .function_count = HRR_API_COUNT,
        .release = hrr_session_release,
        .on_stop = announce_stop,
    };
    struct hrr_error error;

    if (!settings->path || !hrr_job_is_selected(&job, settings->ranks))
        return false;
    if (settings->folder_exists || create_folder(settings, &job, &error))
        writer = hrr_writer_open(&options, &error);
    if (!writer) {
        hrr_log_error("process %d is not recorded: %s", (int)getpid(), error.message);
        return false;
    }
    note_process(settings, &job);
    return true;
}

bool hrr_session_open(void)
{
    if (hrr_session_state == HRR_SESSION_UNOPENED) {
        hrr_lock(&open_lock);
        if (hrr_session_state == HRR_SESSION_UNOPENED)
            advance(HRR_SESSION_UNOPENED, open_part() ? HRR_SESSION_OPEN : HRR_SESSION_OFF);
        hrr_unlock(&open_lock);
    }
    return hrr_session_state != HRR_SESSION_OFF;
}

bool hrr_session_is_wanted(void)
{
    return hrr_settings()->path != NULL;
}

static void identify_runtime(void)
{
    int version = 0;
    struct hrr_args_hipRuntimeGetVersion arguments = {&version};
    struct hrr_encoder note = {0};

    hrr_capture_ask(HRR_API_hipRuntimeGetVersion, &arguments);

    const struct hrr_release *release = hrr_release_for(version);
    hrr_session_release = release;
    hrr_writer_set_release(writer, release);
    hrr_put_unsigned(hrr_put_key(&note, "version"), (uint64_t)version);
    hrr_put_string(hrr_put_key(&note, "release"), release->name);
    hrr_writer_note(writer, "runtime", &note);
    hrr_log_debug("recording HIP %d with the layouts of %s", version, release->name);
    if (hrr_release_is_newer(version))
        hrr_capture_caveat("newer_runtime",
                           "HIP %d.%d is newer than this build of hrr, which reads its structs as "
                           "those of %s",
                           version / 10000000, version / 100000 % 100, release->name);
    hrr_devices_discover();
}

bool hrr_session_start(const struct hrr_capture_call *call)
{
    if (!hrr_session_open())
        return false;
    /* Asking for the version starts the runtime, which then reads its environment and cannot
     * survive a fork. An inert call has the same types in every release, so it need not wait. */
    if (hrr_call_is_inert(call))
        return true;
    hrr_lock(&identify_lock);
    if (hrr_session_state == HRR_SESSION_OPEN) {
        identify_runtime();
        advance(HRR_SESSION_OPEN, HRR_SESSION_RECORDING);
    }
    hrr_unlock(&identify_lock);
    return hrr_session_state == HRR_SESSION_RECORDING;
}

static void restart_in_child(void)
{
    if (writer)
        hrr_writer_abandon(writer);
    writer = NULL;
    hrr_session_state = HRR_SESSION_UNOPENED;
    hrr_lock_reset(&open_lock);
    hrr_lock_reset(&identify_lock);
    hrr_thread_after_fork();
    hrr_caveat_after_fork();
    hrr_devices_after_fork();
    hrr_survey_after_fork();
    hrr_registry_after_fork();
}

/* Early among our constructors, so that the registry's lock is the last one that a fork takes. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    if (hrr_session_is_wanted())
        pthread_atfork(hrr_registry_lock, hrr_registry_unlock, restart_in_child);
}

__attribute__((destructor)) static void finish(void)
{
    hrr_survey_at_exit();
    if (writer)
        hrr_writer_finish(writer);
}
