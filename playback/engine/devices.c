#include "playback/engine/devices.h"

#include "archive/notes.h"
#include "common/code_object/target.h"
#include "model/api/slot.h"
#include "playback/engine/hip.h"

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
    if (ordinal == 0)
        snprintf(store->device, sizeof store->device, "%.200s (%s)", name, target->processor);
    free(properties);
    return status == HRR_HIP_SUCCESS ||
           hrr_fail(error, HRR_ERROR_SYSTEM, "the runtime cannot describe GPU %d: %s", ordinal,
                    hrr_hip_status_name(status));
}

bool hrr_devices_find(struct hrr_replay *replay, struct hrr_error *error)
{
    struct hrr_target *targets;

    replay->recorded_device_count = (int)hrr_note_count(replay->process, "device");
    if (HRR_HIP(hipGetDeviceCount, &replay->device_count) != HRR_HIP_SUCCESS)
        replay->device_count = 0;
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
