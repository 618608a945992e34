#include "playback/supervisor/ending.h"

#include "common/array.h"
#include "common/buffer.h"
#include "playback/kernel_name.h"
#include "playback/supervisor/watch.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

/* The thread that the watchdog caught, else the one that has been inside a call the longest. */
static const struct hrr_activity *find_activity(const struct hrr_run *run)
{
    const struct hrr_activity *threads = run->report->store->progress.threads;
    const struct hrr_activity *oldest = NULL;

    if (run->cut == HRR_CUT_WATCHDOG && run->stuck_thread != SIZE_MAX)
        return &threads[run->stuck_thread];
    for (size_t slot = 0; slot < HRR_PROGRESS_THREADS; slot++) {
        if (threads[slot].serial % 2 == 1 && (!oldest || threads[slot].index < oldest->index))
            oldest = &threads[slot];
    }
    return oldest;
}

static struct hrr_demangled name_of(const struct hrr_run *run,
                                    const struct hrr_launch_record *launch)
{
    return launch->kernel ? hrr_kernel_whole_name(run->process, launch->kernel)
                          : (struct hrr_demangled){"a graph"};
}

/* Lists the launches that no call had waited for, and returns the last launch, if any. */
static const struct hrr_launch_record *list_launches(const struct hrr_run *run,
                                                     struct hrr_buffer *text)
{
    const struct hrr_progress *progress = &run->report->store->progress;
    const struct hrr_launch_record *last = NULL;
    const char *lead = "; not known to have finished: ";

    for (uint64_t age = 1; age <= HRR_PROGRESS_LAUNCHES && age <= progress->recent_count; age++) {
        const struct hrr_launch_record *launch =
            &progress->recent[(progress->recent_count - age) % HRR_PROGRESS_LAUNCHES];

        if (!last)
            last = launch;
        if (!launch->pending && launch != last)
            continue;
        hrr_buffer_printf(text, "%s%s (%s)", launch->pending ? lead : "; the last launch was ",
                          hrr_name_shorten(name_of(run, launch).text).text,
                          hrr_position_format(launch->index, launch->node).text);
        if (launch->pending)
            lead = ", ";
    }
    if (progress->pending_forgotten)
        hrr_buffer_append_text(text, ", and earlier ones");
    return last;
}

static size_t describe_running(const struct hrr_running_kernel *running, struct hrr_buffer *text,
                               struct hrr_detail *details)
{
    bool has_call = running->position.index != HRR_NO_CALL;

    hrr_buffer_printf(text, "; the kernel that is running is %s",
                      hrr_name_shorten(running->kernel).text);
    if (has_call)
        hrr_buffer_printf(
            text, " (%s)",
            hrr_position_format(running->position.index, running->position.node).text);
    hrr_buffer_printf(text, ", in %s; %s%s", running->source, running->waves,
                      has_call ? "" : "; --sync-after-launch finds its call");
    details[0] = (struct hrr_detail){"kernel", running->kernel, 0};
    details[1] = (struct hrr_detail){"source", running->source, 0};
    details[2] = (struct hrr_detail){"launch", NULL, running->position.index};
    return 2 + has_call;
}

static void report_with_position(struct hrr_run *run, enum hrr_section section, const char *what)
{
    const struct hrr_activity *activity = find_activity(run);
    struct hrr_finding finding = {.section = section, .index = HRR_NO_CALL};
    const struct hrr_running_kernel *running = &run->report->store->progress.running;
    const struct hrr_launch_record *last = NULL;
    struct hrr_buffer text = {0};
    struct hrr_demangled kernel;
    struct hrr_detail details[3];

    hrr_buffer_append_text(&text, what);
    if (running->is_known)
        finding.detail_count = describe_running(running, &text, details);
    else
        last = list_launches(run, &text);
    if (last) {
        kernel = name_of(run, last);
        details[finding.detail_count++] = (struct hrr_detail){"kernel", kernel.text, 0};
        details[finding.detail_count++] = (struct hrr_detail){"launch", NULL, last->index};
    }
    if (activity && activity->function < HRR_API_COUNT) {
        finding.index = activity->index;
        finding.node = activity->node;
        finding.api = hrr_functions[activity->function].name;
    }
    finding.text = hrr_buffer_text(&text);
    finding.details = details;
    hrr_report_add(run->report, &finding);
    hrr_buffer_free(&text);
}

static void report_cut(const struct hrr_job *job, struct hrr_run *run)
{
    enum hrr_section section = HRR_SECTION_UNSEEN;
    char what[128];

    switch (run->cut) {
    case HRR_CUT_WATCHDOG:
        section = HRR_SECTION_TIMEOUT;
        snprintf(what, sizeof what, "still running after %" PRIu64 " ms",
                 job->options->sync_watchdog_ms);
        break;
    case HRR_CUT_WALL_LIMIT:
        section = HRR_SECTION_TIMEOUT;
        snprintf(what, sizeof what, "the replay reached its limit of %g s",
                 job->options->max_wall_seconds);
        break;
    case HRR_CUT_INTERRUPT:
        snprintf(what, sizeof what, "the replay was interrupted");
        break;
    case HRR_CUT_PEER:
        /* --stop-at and a cut end every rank, and leave none of them inconclusive. */
        if (job->options->stop_at != HRR_OPTION_UNSET || hrr_options_cut(job->options))
            section = HRR_SECTION_CAVEAT;
        snprintf(what, sizeof what,
                 "stopped, because a process that shares its memory ended early");
        break;
    case HRR_CUT_STALL:
        section = HRR_SECTION_DOUBT;
        snprintf(what, sizeof what,
                 "the GPU seems to be waiting for a write which has not come: if it is only slow, "
                 "--max-wall-seconds waits longer");
        break;
    case HRR_CUT_DRAIN:
        section = HRR_SECTION_CAVEAT;
        snprintf(what, sizeof what,
                 "work that the program left behind was still running after %d s",
                 HRR_DRAIN_SECONDS);
        break;
    default:
        return;
    }
    report_with_position(run, section, what);
}

static bool is_crash(int signal_number)
{
    return signal_number == SIGABRT || signal_number == SIGSEGV || signal_number == SIGBUS ||
           signal_number == SIGILL || signal_number == SIGFPE || signal_number == SIGTRAP;
}

static void report_death(struct hrr_run *run)
{
    const struct hrr_report_store *store = run->report->store;
    int signal_number = WIFSIGNALED(run->wait_status) ? WTERMSIG(run->wait_status) : 0;
    char what[192];

    if (store->progress.abort_explained || store->sections[HRR_SECTION_ERROR].count > 0)
        return;
    if (signal_number)
        snprintf(what, sizeof what, "signal %d (%s)", signal_number, strsignal(signal_number));
    else
        snprintf(what, sizeof what, "exit status %d", WEXITSTATUS(run->wait_status));
    if (signal_number == SIGXFSZ) {
        hrr_report_note(run->report, HRR_SECTION_ERROR,
                        "replay met the limit on the size of files, which GPU memory may count as: "
                        "raise it with ulimit -f");
    } else if (store->progress.stage == HRR_STAGE_STARTING) {
        hrr_report_note(run->report, HRR_SECTION_ERROR,
                        "the replaying process ended with %s before the first call: check that the "
                        "runtime works here, and can load the recorded code",
                        what);
    } else if (signal_number && !is_crash(signal_number)) {
        hrr_report_note(run->report, HRR_SECTION_ERROR, "the replaying process was ended by %s%s",
                        what, signal_number == SIGKILL ? ", as happens when memory runs out" : "");
    } else {
        char text[320];

        snprintf(text, sizeof text, "the replaying process ended with %s%s", what,
                 signal_number == SIGABRT ? ", as the runtime ends it on a GPU fault" : "");
        report_with_position(run, HRR_SECTION_FAULT, text);
    }
}

static void report_program(struct hrr_run *run)
{
    const struct hrr_process_info *info = hrr_process_info(run->process);
    const struct hrr_report_store *store = run->report->store;
    const char *sequel = "";

    if (info->ending == HRR_ENDING_EXITED && info->ending_code != 0)
        hrr_report_note(run->report, HRR_SECTION_NOTE, "the recorded program exited with status %d",
                        info->ending_code);
    if (info->ending != HRR_ENDING_SIGNALLED)
        return;
    if (is_crash(info->ending_code) && store->sections[HRR_SECTION_FAULT].count > 0)
        sequel = ", and replay faulted too";
    else if (is_crash(info->ending_code) && store->progress.calls == run->recorded_calls)
        sequel = ", but replay did not fault: try --check-memory, or look in the host code";
    hrr_report_note(run->report, HRR_SECTION_NOTE, "the recorded program %s signal %d (%s)%s",
                    is_crash(info->ending_code) ? "died of" : "was stopped by", info->ending_code,
                    strsignal(info->ending_code), sequel);
}

void hrr_ending_report(const struct hrr_job *job, struct hrr_run *run)
{
    hrr_report_seal(run->report);
    if (!run->started && !hrr_report_stopped(run->report) && run->cut == HRR_CUT_NONE)
        run->cut = job->cut;
    if (run->report->store->progress.stage != HRR_STAGE_FINISHED ||
        run->report->store->progress.running.is_asked) {
        if (run->cut != HRR_CUT_NONE)
            report_cut(job, run);
        else if (run->started)
            report_death(run);
    }
    report_program(run);
}
