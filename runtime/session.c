#include "runtime/session.h"

#include "archive/writer.h"
#include "common/log.h"
#include "generated/hrr_api.h"
#include "runtime/job.h"
#include "runtime/lock.h"
#include "runtime/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

_Atomic enum hrr_session_state hrr_session_state;
static struct hrr_writer *_Atomic writer;
const struct hrr_release *_Atomic hrr_session_release = &hrr_releases[HRR_RELEASE_COUNT - 1];
static struct hrr_lock open_lock = HRR_LOCK_INIT;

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
    if (!hrr_writer_payload(writer, data, size, payload))
        return false;
    hrr_writer_keep_payload(writer, payload);
    return true;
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

static void note_process(const struct hrr_settings *settings, const struct hrr_launcher_job *job)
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
static bool create_folder(const struct hrr_settings *settings, const struct hrr_launcher_job *job,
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
    struct hrr_launcher_job job = hrr_job_from_environment();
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
    if (settings->from.kind || settings->keep_last)
        hrr_writer_begin_generation(writer, &(uint64_t){0});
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

void hrr_session_end(void)
{
    hrr_session_state = HRR_SESSION_OFF;
    hrr_writer_finish(writer);
}

bool hrr_session_is_wanted(void)
{
    return hrr_settings()->path != NULL;
}

void hrr_session_set_release(const struct hrr_release *release)
{
    hrr_session_release = release;
    hrr_writer_set_release(writer, release);
}

void hrr_session_mark_identified(void)
{
    advance(HRR_SESSION_OPEN, HRR_SESSION_RECORDING);
}

void hrr_session_after_fork(void)
{
    if (writer)
        hrr_writer_abandon(writer);
    writer = NULL;
    hrr_session_state = HRR_SESSION_UNOPENED;
    hrr_lock_reset(&open_lock);
}
