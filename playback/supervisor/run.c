#include "playback/supervisor/run.h"

#include "archive/notes.h"
#include "common/arithmetic.h"
#include "model/api/lookup.h"
#include "model/attachments.h"
#include "model/obstacle.h"
#include "playback/shared_memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For the first call of a function. Returns its number, or -1. */
static int note_function(struct hrr_run *run, const struct hrr_call *call)
{
    int number = hrr_function_find(call->api);
    unsigned effect;

    if (number < 0) {
        hrr_report_add(run->report,
                       &(struct hrr_finding){HRR_SECTION_REFUSAL, call->index, .api = call->api,
                                             .text = hrr_function_obstacle(NULL).reason});
        return -1;
    }
    effect = hrr_functions[number].effect;
    run->shares_memory |= effect == HRR_EFFECT_EXPORT || effect == HRR_EFFECT_IMPORT;
    return number;
}

/* Host memory is the same on any, and memory can be freed from any. */
static bool needs_its_device(const struct hrr_function *function)
{
    return function->effect && function->effect != HRR_EFFECT_RELEASE &&
           !(function->traits & (HRR_TRAIT_PINNED | HRR_TRAIT_REGISTERED));
}

static void note_call(struct hrr_run *run, const struct hrr_call *call, int number)
{
    struct hrr_assignment *assignment = &run->report->store->assignment;

    run->recorded_calls++;
    run->recorded_ns = hrr_greater(run->recorded_ns, call->entry_ns + call->duration_ns);
    if (number >= 0)
        assignment->uses_end[number] = call->index + 1;
    if (number >= 0 && (unsigned)call->device < 64 && needs_its_device(&hrr_functions[number]))
        assignment->devices_worked |= UINT64_C(1) << call->device;
    if (call->device >= assignment->devices_used && call->device < INT32_MAX)
        assignment->devices_used = call->device + 1;
    if (!call->returned)
        hrr_report_add(
            run->report,
            &(struct hrr_finding){HRR_SECTION_NOTE, call->index, .api = call->api,
                                  .text = "it was in flight when the recording ended, so it has no "
                                          "result to compare"});
}

static bool survey_calls(struct hrr_run *run, struct hrr_error *error)
{
    struct api {
        bool is_seen;
        int number;
    } *apis = calloc((size_t)hrr_process_info(run->process)->api_count + 1, sizeof *apis);
    struct hrr_reader *reader = hrr_reader_open(run->process, error);
    bool succeeded = reader && (apis || hrr_fail_memory(error));
    const struct hrr_call *call = NULL;

    while (succeeded && (succeeded = hrr_reader_skim(reader, &call, error)) && call) {
        struct api *api = &apis[call->api_index];

        if (!api->is_seen)
            *api = (struct api){true, note_function(run, call)};
        note_call(run, call, api->number);
    }
    hrr_reader_close(reader);
    free(apis);
    return succeeded;
}

static void note_gap(struct hrr_obstacle gap, void *report)
{
    hrr_report_note(report,
                    gap.outlook == HRR_OUTLOOK_PARTLY ? HRR_SECTION_CAVEAT : HRR_SECTION_UNSEEN,
                    "%s", gap.reason);
}

static void note_gaps(const struct hrr_run *run)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(run->process, "caveat", note))) {
        if (!hrr_note_number(note, "blind"))
            hrr_report_note(run->report, HRR_SECTION_CAVEAT, "while recording: %s",
                            hrr_note_text(note, "text"));
    }
    while ((note = hrr_note_next(run->process, "checkpoint", note))) {
        bool is_gap = hrr_note_number(note, "gap");

        hrr_report_note(run->report, is_gap ? HRR_SECTION_SUSPECT : HRR_SECTION_NOTE, "%s%s",
                        is_gap ? "its checkpoint does not hold " : "", hrr_note_text(note, "text"));
    }
    hrr_gaps_visit(run->process, note_gap, run->report);
}

static bool start_report(struct hrr_run *run, struct hrr_error *error)
{
    run->report_descriptor =
        hrr_shared_memory_create("hrr-report", sizeof(struct hrr_report_store), error);
    if (run->report_descriptor < 0)
        return false;
    run->report = hrr_report_open(run->report_descriptor, error);
    if (!run->report)
        return false;
    run->report->store->assignment.process = run->process_index;
    run->report->store->assignment.ranks_descriptor = -1;
    note_gaps(run);
    return survey_calls(run, error);
}

bool hrr_run_open(struct hrr_run *run, const struct hrr_archive *archive, size_t index,
                  struct hrr_error *error)
{
    *run = (struct hrr_run){.process = hrr_process_open(archive, index, error),
                            .process_index = index,
                            .report_descriptor = -1};
    return run->process && start_report(run, error);
}

bool hrr_run_again(const struct hrr_run *run, struct hrr_run *next, struct hrr_error *error)
{
    *next = (struct hrr_run){.process = run->process,
                             .process_index = run->process_index,
                             .recorded_ns = run->recorded_ns};
    return start_report(next, error);
}

bool hrr_run_reaches_host(const struct hrr_run *run)
{
    struct hrr_reader *reader = hrr_reader_open(run->process, NULL);
    const struct hrr_call *call;
    bool reaches = false;

    while (!reaches && reader && hrr_reader_next(reader, &call, NULL) && call)
        reaches = hrr_attachments_have(&call->before, HRR_ATTACHED_HOST_REACH) ||
                  hrr_attachments_have(&call->after, HRR_ATTACHED_HOST_REACH);
    hrr_reader_close(reader);
    return reaches;
}

/* A kernel that prints has one of these kinds of argument in its metadata. */
static bool can_print(const struct hrr_process *process, const struct hrr_payload *payload)
{
    static const char hostcall[] = "hidden_hostcall_buffer", buffered[] = "hidden_printf_buffer";
    void *code = payload ? hrr_payload_load(process, payload, NULL) : NULL;
    bool can = code && (memmem(code, payload->size, hostcall, strlen(hostcall)) ||
                        memmem(code, payload->size, buffered, strlen(buffered)));

    free(code);
    return can;
}

bool hrr_run_may_print_unrecorded(const struct hrr_run *run)
{
    const struct hrr_value *object = NULL;

    if (hrr_holds_device_output(run->process))
        return false;
    while ((object = hrr_note_next(run->process, "code_object", object))) {
        if (can_print(run->process, hrr_value_payload(hrr_value_find(object, "payload"))))
            return true;
    }
    return false;
}

void hrr_run_discard(struct hrr_run *run)
{
    if (run->report_descriptor >= 0)
        close(run->report_descriptor);
    hrr_report_close(run->report);
    free(run->threads);
}

void hrr_run_close(struct hrr_run *run)
{
    hrr_run_discard(run);
    hrr_process_close(run->process);
}
