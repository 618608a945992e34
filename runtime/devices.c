#include "runtime/devices.h"

#include "archive/writer.h"
#include "common/log.h"
#include "common/number.h"
#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "model/api/slot.h"
#include "runtime/caveat.h"
#include "runtime/last_error.h"
#include "runtime/lock.h"
#include "runtime/session.h"
#include "runtime/status.h"

#include <stdatomic.h>
#include <stdlib.h>

struct device {
    struct hrr_target target;
    bool used;
};

static struct hrr_lock lock = HRR_LOCK_INIT;
static struct device *devices;
static int *used;
static _Atomic int device_count;
static _Atomic size_t used_count;

static const char *text_field(const struct hrr_type *type, void *memory, const char *name)
{
    struct hrr_slot slot = hrr_slot_by_name(type, memory, name);
    char *text = slot.memory;

    text[slot.field->type->length - 1] = '\0';
    return text;
}

static uint64_t number_field(const struct hrr_type *type, void *memory, const char *name)
{
    struct hrr_slot slot = hrr_slot_by_name(type, memory, name);

    return hrr_slot_load(&slot);
}

/* A setting of the software GPU's that can change a result. Replay takes it over. */
static void put_setting(struct hrr_encoder *note, const char *key, const char *variable)
{
    const char *text = getenv(variable);
    uint64_t number;

    if (text && hrr_number_parse(text, 1, UINT32_MAX, &number, NULL))
        hrr_put_unsigned(hrr_put_key(note, key), number);
}

static void describe(int ordinal, const struct hrr_type *type, void *properties)
{
    struct hrr_args_hipGetDeviceProperties arguments = {properties, ordinal};
    struct hrr_encoder note = {0};

    if (hrr_capture_ask(HRR_API_hipGetDeviceProperties, &arguments) != HRR_STATUS_SUCCESS)
        return;
    const char *target = text_field(type, properties, "gcnArchName");
    hrr_target_parse(target, &devices[ordinal].target);

    hrr_put_unsigned(hrr_put_key(&note, "ordinal"), (uint64_t)ordinal);
    hrr_put_string(hrr_put_key(&note, "name"), text_field(type, properties, "name"));
    hrr_put_string(hrr_put_key(&note, "target"), target);
    hrr_put_unsigned(hrr_put_key(&note, "memory"),
                     number_field(type, properties, "totalGlobalMem"));
    hrr_put_unsigned(hrr_put_key(&note, "compute_units"),
                     number_field(type, properties, "multiProcessorCount"));
    put_setting(&note, "ordered", "HRR_SOFTGPU_ORDERED");
    put_setting(&note, "shuffle", "HRR_SOFTGPU_SHUFFLE");
    hrr_writer_note(hrr_capture_writer(), "device", &note);
    if (number_field(type, properties, "isLargeBar"))
        hrr_capture_caveat(
            "large_bar",
            "the program was told of a large BAR, so it may use device memory directly, which is "
            "neither recorded nor checked: record without ROC_ENABLE_LARGE_BAR=1");
}

void hrr_devices_discover(void)
{
    const struct hrr_signature *signature =
        &hrr_capture_release()->signatures[HRR_API_hipGetDeviceProperties];
    const struct hrr_type *type = signature->arguments->fields[0].type->element;
    int count = 0;
    struct hrr_args_hipGetDeviceCount arguments = {&count};

    if (hrr_capture_ask(HRR_API_hipGetDeviceCount, &arguments) != HRR_STATUS_SUCCESS ||
        count <= 0) {
        hrr_log_warning("HIP finds no GPU; on a machine without one, put hrr-softgpu before "
                        "hrr-record");
        return;
    }

    /* With room to spare, in case a runtime newer than our layouts writes more. */
    void *properties = calloc(4, type->size);
    devices = calloc((size_t)count, sizeof *devices);
    used = calloc((size_t)count, sizeof *used);
    if (properties && devices && used) {
        for (int ordinal = 0; ordinal < count; ordinal++)
            describe(ordinal, type, properties);
        device_count = count;
    } else {
        hrr_capture_out_of_memory();
    }
    free(properties);
}

static bool exists(int device)
{
    return device >= 0 && device < device_count;
}

const struct hrr_target *hrr_devices_target(int device)
{
    static const struct hrr_target none;

    return exists(device) ? &devices[device].target : &none;
}

int hrr_devices_current(int otherwise)
{
    int device = otherwise;
    struct hrr_args_hipGetDevice arguments = {&device};

    hrr_capture_ask(HRR_API_hipGetDevice, &arguments);
    return device;
}

bool hrr_devices_use(int device)
{
    if (!exists(device))
        return false;
    hrr_lock(&lock);
    if (!devices[device].used) {
        devices[device].used = true;
        used[used_count] = device;
        used_count++;
    }
    hrr_unlock(&lock);
    return true;
}

size_t hrr_devices_used_count(void)
{
    return used_count;
}

int hrr_devices_used_at(size_t index)
{
    return used[index];
}

void hrr_devices_after_fork(void)
{
    hrr_lock_reset(&lock);
    device_count = 0;
    used_count = 0;
}
