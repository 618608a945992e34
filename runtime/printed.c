#include "runtime/printed.h"

#include "archive/writer.h"
#include "common/buffer.h"
#include "common/device_output.h"
#include "runtime/interpose/hip_library.h"
#include "runtime/lock.h"
#include "runtime/session.h"
#include "runtime/window/window.h"

static struct hrr_lock lock = HRR_LOCK_INIT;
static struct hrr_buffer messages;
static atomic_bool has_messages;

static void keep(const char *message, size_t size)
{
    bool is_kept;

    if (hrr_session_state != HRR_SESSION_RECORDING || (hrr_window_is_used && !hrr_window_is_open))
        return;
    hrr_lock(&lock);
    is_kept = message && hrr_buffer_append(&messages, message, size);
    has_messages = true;
    hrr_unlock(&lock);
    if (!is_kept)
        hrr_capture_out_of_memory();
}

void hrr_printed_listen(void)
{
    if (hrr_device_output_listen(hrr_hip_function(HRR_API_hipRuntimeGetVersion), keep))
        hrr_writer_note(hrr_capture_writer(), "device_output", &(struct hrr_encoder){0});
}

bool hrr_printed_is_pending(void)
{
    return has_messages;
}

void hrr_printed_attach(struct hrr_capture_call *call)
{
    struct hrr_payload payload;

    if (!has_messages)
        return;
    hrr_lock(&lock);
    if (messages.size > 0 &&
        hrr_writer_payload(hrr_capture_writer(), messages.data, messages.size, &payload))
        hrr_put_payload(hrr_capture_attach(call, "device_output"), &payload);
    hrr_buffer_clear(&messages);
    has_messages = false;
    hrr_unlock(&lock);
}

void hrr_printed_after_fork(void)
{
    hrr_lock_reset(&lock);
    /* Not freed: another thread may have been changing it. */
    messages = (struct hrr_buffer){0};
}
