#include "runtime/lifecycle.h"

#include "archive/writer.h"
#include "common/log.h"
#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "model/api/lookup.h"
#include "model/api/version.h"
#include "runtime/caveat.h"
#include "runtime/code/kernel.h"
#include "runtime/code/module.h"
#include "runtime/code/registry.h"
#include "runtime/code/variable.h"
#include "runtime/devices.h"
#include "runtime/interpose/survey.h"
#include "runtime/last_error.h"
#include "runtime/lock.h"
#include "runtime/printed.h"
#include "runtime/status.h"
#include "runtime/thread.h"
#include "runtime/window/ranges.h"
#include "runtime/window/window.h"

#include <stdlib.h>

static struct hrr_lock identify_lock = HRR_LOCK_INIT;

static void identify_runtime(void)
{
    int version = 0;
    struct hrr_args_hipRuntimeGetVersion arguments = {&version};
    struct hrr_encoder note = {0};

    hrr_capture_ask(HRR_API_hipRuntimeGetVersion, &arguments);

    const struct hrr_release *release = hrr_release_for(version);
    hrr_session_set_release(release);
    hrr_put_unsigned(hrr_put_key(&note, "version"), (uint64_t)version);
    hrr_put_string(hrr_put_key(&note, "release"), release->name);
    hrr_writer_note(hrr_capture_writer(), "runtime", &note);
    hrr_log_debug("recording HIP %d with the layouts of %s", version, release->name);
    if (hrr_release_is_newer(version))
        hrr_capture_caveat("newer_runtime",
                           "HIP %s is newer than this build of hrr, which reads its structs as "
                           "those of %s: upgrade hrr if the replay goes wrong",
                           hrr_version_name(version).text, release->name);
    hrr_caveat_inherit();
    hrr_devices_discover();
    hrr_printed_listen();
}

bool hrr_lifecycle_start(const struct hrr_capture_call *call)
{
    static pthread_once_t window_once = PTHREAD_ONCE_INIT;

    pthread_once(&window_once, hrr_window_start);
    if (!hrr_session_open())
        return false;
    /* Asking for the version starts the runtime, which then reads its environment and cannot
     * survive a fork. An inert call has the same types in every release, so it need not wait. */
    if (hrr_call_is_inert(call))
        return true;
    hrr_lock(&identify_lock);
    if (hrr_session_state == HRR_SESSION_OPEN) {
        identify_runtime();
        hrr_session_mark_identified();
    }
    hrr_unlock(&identify_lock);
    return hrr_session_state == HRR_SESSION_RECORDING;
}

static void restart_in_child(void)
{
    hrr_lock_reset(&identify_lock);
    hrr_session_after_fork();
    hrr_thread_after_fork();
    hrr_caveat_after_fork();
    hrr_devices_after_fork();
    hrr_printed_after_fork();
    hrr_survey_after_fork();
    hrr_module_after_fork();
    hrr_kernel_after_fork();
    hrr_variable_after_fork();
    hrr_registry_after_fork();
    hrr_ranges_after_fork();
    hrr_window_after_fork();
}

/* Early among our constructors, so that the registry's lock is the last one that a fork takes. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    if (hrr_session_is_wanted())
        pthread_atfork(hrr_registry_lock, hrr_registry_unlock, restart_in_child);
}

/*
 * Told of a large BAR, programs read results straight from device memory, where no call shows them.
 * Otherwise they copy them, and replay has something to check.
 */
__attribute__((constructor)) static void hide_large_bar(void)
{
    if (hrr_session_is_wanted())
        setenv("ROC_ENABLE_LARGE_BAR", "0", 0);
}

__attribute__((destructor)) static void finish(void)
{
    hrr_survey_at_exit();
    hrr_window_at_exit();
    if (hrr_capture_writer())
        hrr_writer_finish(hrr_capture_writer());
}
