#include "playback/engine/devices.h"

#include "archive/notes.h"
#include "common/arithmetic.h"
#include "common/code_object/target.h"
#include "common/number.h"
#include "model/api/slot.h"
#include "playback/engine/hip.h"
#include "playback/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct hrr_value *hrr_recorded_device(const struct hrr_replay *replay, uint64_t ordinal)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(replay->process, "device", note))) {
        if (hrr_note_number(note, "ordinal") == ordinal)
            break;
    }
    return note;
}

bool hrr_recorded_with_xnack(const struct hrr_replay *replay)
{
    struct hrr_target target;

    hrr_target_parse(hrr_note_text(hrr_note_next(replay->process, "device", NULL), "target"),
                     &target);
    return target.xnack == HRR_FEATURE_ON;
}

/* Kernels can tell either, so results may differ for a reason that lies in neither run. */
static void note_differences(const struct hrr_replay *replay, const struct hrr_value *recorded,
                             const struct hrr_target *target, const struct hrr_type *type,
                             void *properties)
{
    struct hrr_slot units = hrr_slot_by_name(type, properties, "multiProcessorCount");
    uint64_t recorded_units = hrr_note_number(recorded, "compute_units");
    struct hrr_target recorded_target;

    hrr_target_parse(hrr_note_text(recorded, "target"), &recorded_target);
    if (recorded_target.xnack != target->xnack && recorded_target.xnack != HRR_FEATURE_ANY &&
        target->xnack != HRR_FEATURE_ANY)
        hrr_report_note(replay->report, HRR_SECTION_CAVEAT,
                        "recorded with xnack %s: HSA_XNACK=%d would match that",
                        recorded_target.xnack == HRR_FEATURE_ON ? "on" : "off",
                        recorded_target.xnack == HRR_FEATURE_ON);
    if (recorded_units && recorded_units != hrr_slot_load(&units))
        hrr_report_note(replay->report, HRR_SECTION_CAVEAT,
                        "recorded on %" PRIu64 " compute units, and replayed on %" PRIu64
                        ": if results differ, try a GPU of the recorded size, or --softgpu",
                        recorded_units, hrr_slot_load(&units));
}

static bool describe(struct hrr_replay *replay, int ordinal, struct hrr_target *target,
                     struct hrr_error *error)
{
    const struct hrr_signature *signature =
        &replay->release->signatures[HRR_API_hipGetDeviceProperties];
    const struct hrr_type *type = signature->arguments->fields[0].type->element;
    const struct hrr_value *recorded = hrr_recorded_device(replay, (uint64_t)ordinal);
    struct hrr_report_store *store = replay->report->store;
    void *properties = calloc(1, type->size);
    struct hrr_target recorded_target;
    const char *name;
    int32_t status;

    if (!properties)
        return hrr_fail_memory(error);
    status = HRR_HIP(hipGetDeviceProperties, properties, ordinal);
    name = hrr_slot_by_name(type, properties, "name").memory;
    hrr_target_parse(hrr_slot_by_name(type, properties, "gcnArchName").memory, target);
    hrr_target_parse(hrr_note_text(recorded, "target"), &recorded_target);
    if (recorded && (strcmp(recorded_target.processor, target->processor) != 0 ||
                     strcmp(hrr_note_text(recorded, "name"), name) != 0))
        replay->same_devices = false;
    if (recorded && store->assignment.devices_worked >> (ordinal & 63) & 1)
        note_differences(replay, recorded, target, type, properties);
    if (ordinal == 0)
        snprintf(store->device, sizeof store->device, "%.200s (%s)", name, target->processor);
    free(properties);
    return status == HRR_HIP_SUCCESS ||
           hrr_fail(error, HRR_ERROR_SYSTEM, "the runtime cannot describe GPU %d: %s", ordinal,
                    hrr_hip_status_name(status));
}

/* Reads --devices. Returns how many it lists, or 0 on failure. */
static int read_choice(const char *text, int present_count, int *chosen, struct hrr_error *error)
{
    uint64_t seen = 0;
    int count = 0;

    for (bool has_more = true; has_more; text++) {
        char word[32];
        uint64_t ordinal;

        snprintf(word, sizeof word, "%.*s", (int)strcspn(text, ","), text);
        text += strcspn(text, ",");
        has_more = *text != '\0';
        if (!hrr_number_parse(word, 0,
                              hrr_lesser((uint64_t)present_count, HRR_MOST_MAPPED_DEVICES) - 1,
                              &ordinal, error))
            return hrr_fail_within(error, "--devices, on a machine with %d", present_count);
        if (seen >> ordinal & 1)
            return hrr_fail(error, HRR_ERROR_INVALID, "--devices lists %s twice", word);
        seen |= UINT64_C(1) << ordinal;
        chosen[count++] = (int)ordinal;
    }
    return count;
}

/* The GPUs that did work take the chosen ones in order, or else this machine's first. */
static bool map_devices(struct hrr_replay *replay, struct hrr_error *error)
{
    static struct hrr_ordinals ordinals;
    const struct hrr_assignment *assignment = &replay->report->store->assignment;
    const char *choice = replay->options->devices;
    int needed = __builtin_popcountll(assignment->devices_worked);
    int chosen[HRR_MOST_MAPPED_DEVICES];
    int chosen_count = replay->device_count;

    if (replay->device_count == 0 || replay->recorded_device_count > HRR_MOST_MAPPED_DEVICES ||
        assignment->devices_used > replay->recorded_device_count ||
        (!choice && (assignment->devices_used <= chosen_count || needed > chosen_count)))
        return true;
    for (int i = 0; i < HRR_MOST_MAPPED_DEVICES; i++)
        chosen[i] = i;
    if (choice && !(chosen_count = read_choice(choice, replay->device_count, chosen, error)))
        return false;
    if (chosen_count < needed)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "--devices lists %d, and the program used %d GPUs", chosen_count, needed);
    ordinals = (struct hrr_ordinals){replay->release, replay->recorded_device_count,
                                     .used = assignment->devices_worked};
    for (int recorded = 0, taken = 0; recorded < ordinals.recorded_count; recorded++) {
        bool has_worked = ordinals.used >> recorded & 1;

        ordinals.live[recorded] = chosen[has_worked ? taken++ : 0];
        if (has_worked && ordinals.live[recorded] != recorded)
            hrr_report_note(replay->report, HRR_SECTION_NOTE, "GPU %d stands in for GPU %d",
                            ordinals.live[recorded], recorded);
    }
    hrr_hip_map_devices(&ordinals);
    replay->device_count = ordinals.recorded_count;
    replay->maps_devices = true;
    return true;
}

bool hrr_devices_find(struct hrr_replay *replay, struct hrr_error *error)
{
    struct hrr_target *targets;

    replay->recorded_device_count = (int)hrr_note_count(replay->process, "device");
    if (HRR_HIP(hipGetDeviceCount, &replay->device_count) != HRR_HIP_SUCCESS)
        replay->device_count = 0;
    if (!map_devices(replay, error))
        return false;
    replay->targets = targets = calloc((size_t)replay->device_count + 1, sizeof *targets);
    if (!targets)
        return hrr_fail_memory(error);
    replay->same_devices = true;
    for (int ordinal = 0; ordinal < replay->device_count; ordinal++) {
        if (!describe(replay, ordinal, &targets[ordinal], error))
            return false;
    }
    return true;
}
