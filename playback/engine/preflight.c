#include "playback/engine/preflight.h"

#include "archive/notes.h"
#include "common/code_object/target.h"
#include "common/map.h"
#include "model/api/lookup.h"
#include "model/api/version.h"
#include "playback/engine/apis.h"
#include "playback/engine/devices.h"
#include "playback/engine/hip.h"
#include "playback/options.h"
#include "playback/report_store.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool refuse(const struct hrr_replay *replay, const char *api, const char *format, ...)
    HRR_PRINTF(3, 4);

static bool refuse(const struct hrr_replay *replay, const char *api, const char *format, ...)
{
    char text[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hrr_report_add(replay->report, &(struct hrr_finding){HRR_SECTION_REFUSAL, HRR_NO_CALL,
                                                         .api = api, .text = text});
    return false;
}

static bool check_device_count(const struct hrr_replay *replay)
{
    const char *target = hrr_note_text(hrr_note_next(replay->process, "device", NULL), "target");
    int needed = replay->report->store->assignment.devices_used;

    if (replay->device_count >= needed || replay->recorded_device_count == 0)
        return true;
    if (replay->device_count > 0)
        return refuse(replay, "hipSetDevice",
                      "the program used %d GPUs, and the runtime finds %d: %s",
                      __builtin_popcountll(replay->report->store->assignment.devices_worked),
                      replay->device_count,
                      replay->softgpu ? "raise HRR_SOFTGPU_GPUS, or replay on a larger machine"
                                      : "replay on a larger machine, or with --softgpu");
    if (replay->softgpu)
        return refuse(replay, "hipInit",
                      "the software GPU cannot stand in for %s: replay on that hardware", target);
    return refuse(
        replay, "hipInit",
        "the runtime finds no GPU: check access to /dev/kfd or /dev/dxg, or replay with --softgpu");
}

/* The target of a code object, from its bundle entry or else from the device that loaded it. */
static struct hrr_target target_of(const struct hrr_replay *replay, const struct hrr_value *object)
{
    const struct hrr_value *device;
    struct hrr_target target;

    if (hrr_target_parse(hrr_note_text(object, "target"), &target))
        return target;
    device = hrr_recorded_device(replay, hrr_note_number(object, "device"));
    hrr_target_parse(hrr_note_text(device, "target"), &target);
    target.sramecc = target.xnack = HRR_FEATURE_ANY;
    return target;
}

static uint64_t key_of(const struct hrr_value *object)
{
    return hrr_note_number(object, "module") << 16 ^ hrr_note_number(object, "device");
}

/* A variable that would make this GPU take the code, or "". */
static void suggest_setting(char *text, size_t size, const struct hrr_target *device,
                            const struct hrr_target *code)
{
    struct hrr_target switched = *device;
    size_t length = strlen(code->processor);
    /* Chips of one RDNA family, such as gfx1030 and gfx1032, differ only in their last digit. */
    bool is_sibling = length == strlen("gfx1030") && strlen(device->processor) == length &&
                      strncmp(device->processor, code->processor, length - 1) == 0;

    switched.xnack = code->xnack;
    *text = '\0';
    if (device->xnack != HRR_FEATURE_ANY && hrr_target_runs(&switched, code))
        snprintf(text, size, "set HSA_XNACK=%d, or ", code->xnack == HRR_FEATURE_ON);
    else if (is_sibling)
        snprintf(text, size, "try HSA_OVERRIDE_GFX_VERSION=%.2s.%c.%c, or ", code->processor + 3,
                 code->processor[5], code->processor[6]);
}

/* A module may have several code objects for one device, of which one must run. */
static bool check_architecture(const struct hrr_replay *replay)
{
    const struct hrr_value *object = NULL;
    struct hrr_map served = {0};
    bool runs = true;
    char setting[64];

    for (int pass = 0; pass < 2; pass++) {
        while (runs && (object = hrr_note_next(replay->process, "code_object", object))) {
            uint64_t device = hrr_note_number(object, "device");
            struct hrr_target code = target_of(replay, object);

            if (device >= (uint64_t)replay->device_count || !*code.processor)
                continue;
            if (hrr_target_runs(&replay->targets[device], &code) &&
                hrr_map_insert(&served, key_of(object)))
                continue;
            suggest_setting(setting, sizeof setting, &replay->targets[device], &code);
            if (pass == 1 && !hrr_map_find(&served, key_of(object)))
                runs = refuse(replay, "hipInit",
                              "the recorded code is for %s, and GPU %d is a %s: %sreplay on the "
                              "recorded kind%s",
                              hrr_target_format(&code).text, (int)device,
                              hrr_target_format(&replay->targets[device]).text, setting,
                              replay->softgpu ? "" : ", or with --softgpu");
        }
    }
    hrr_map_free(&served);
    return runs;
}

static void check_functions(const struct hrr_replay *replay, const char *recorded_runtime)
{
    for (unsigned number = 0; number < HRR_API_COUNT; number++) {
        const struct hrr_function *function = &hrr_functions[number];
        struct hrr_api_use use;

        if (!replay->uses_end[number] || (function->replay_class != HRR_CLASS_REAL &&
                                          function->replay_class != HRR_CLASS_MANUAL))
            continue;
        use = hrr_api_use_of(replay, function->name);
        if (!use.dropped && !hrr_hip_has((unsigned)use.number))
            refuse(replay, function->name, "HIP %s lacks it: replay on HIP %s, with --runtime",
                   hrr_version_name(hrr_hip_version()).text, recorded_runtime);
    }
}

static void note_differences(const struct hrr_replay *replay, const char *recorded_runtime)
{
    struct hrr_version_name runtime = hrr_version_name(hrr_hip_version());
    const struct hrr_value *device = hrr_note_next(replay->process, "device", NULL);

    if (!replay->same_runtime && hrr_note_count(replay->process, "runtime") > 0)
        hrr_report_note(replay->report, HRR_SECTION_CAVEAT,
                        "recorded on HIP %s and replayed on HIP %s: this tests that runtime only, "
                        "since the kernels are the recorded ones",
                        recorded_runtime, runtime.text);
    if (hrr_release_is_newer(hrr_hip_version()))
        hrr_report_note(replay->report, HRR_SECTION_CAVEAT,
                        "HIP %s is newer than this hrr, which takes its structs to be those of HIP "
                        "%s: upgrade hrr if a call goes wrong",
                        runtime.text, replay->release->name);
    if (!replay->same_devices)
        hrr_report_note(replay->report, HRR_SECTION_NOTE,
                        "recorded on another kind of GPU: %s (%s)", hrr_note_text(device, "name"),
                        hrr_note_text(device, "target"));
}

/* A replay that passes would else seem to show that the function does not matter. */
static void note_idle_drops(const struct hrr_replay *replay)
{
    const struct hrr_option_list *drop = &replay->options->drop;

    for (size_t i = 0; i < drop->count; i++) {
        if (!replay->uses_end[hrr_function_find(drop->items[i])])
            hrr_report_note(replay->report, HRR_SECTION_NOTE,
                            "--drop left nothing out, since this process never called %s",
                            drop->items[i]);
    }
}

bool hrr_preflight(struct hrr_replay *replay)
{
    const struct hrr_value *runtime = hrr_note_next(replay->process, "runtime", NULL);
    struct hrr_version_name recorded = hrr_version_name((int)hrr_note_number(runtime, "version"));

    if (!check_device_count(replay) || !check_architecture(replay))
        return false;
    note_differences(replay, recorded.text);
    note_idle_drops(replay);
    check_functions(replay, recorded.text);
    return !hrr_report_stopped(replay->report);
}
