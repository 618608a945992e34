#include "runtime/window/window.h"

#include "common/clock.h"
#include "common/log.h"
#include "model/api/slot.h"
#include "model/checkpoint/checkpoint.h"
#include "runtime/caveat.h"
#include "runtime/code/kernel.h"
#include "runtime/code/variable.h"
#include "runtime/devices.h"
#include "runtime/memory/memory.h"
#include "runtime/session.h"
#include "runtime/settings.h"
#include "runtime/window/keeper.h"
#include "runtime/window/triggers.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* Threads or kernels that take longer may be waiting for the very thread that waits for them.
     */
    TIMEOUT_SECONDS = 5,
    /* Before the window, this many calls pile up before those of ended objects are dropped. */
    PILE_SIZE = 1 << 14,
};

atomic_bool hrr_window_is_open;
atomic_bool hrr_window_ignores[HRR_API_COUNT];

static struct window {
    _Atomic uint64_t launches;
    _Atomic uint64_t next_checkpoint; /* at this number of launches */
    _Atomic int64_t room;             /* for calls before the window */
    _Atomic uint64_t not_before_ns;   /* after an attempt that was given up */
    atomic_flag is_changing;
    /* For the thread that has set that flag. */
    uint64_t generation;
    unsigned attempts;
    bool has_note;
} window;

void hrr_window_start(void)
{
    const struct hrr_settings *settings = hrr_settings();

    hrr_window_is_used = settings->from.kind || settings->until.kind || settings->keep_last;
    if (!hrr_window_is_used)
        return;
    hrr_window_is_open = !settings->from.kind;
    window.next_checkpoint = settings->keep_last ? settings->keep_last : UINT64_MAX;
    window.room = PILE_SIZE;
    window.generation = 1;
    hrr_triggers_start();
}

/* Returns with the gate closed and the GPU idle, or else false. */
static bool bring_to_rest(void)
{
    bool is_closed = hrr_gate_close(TIMEOUT_SECONDS);
    bool is_capturing = is_closed && hrr_capture_memory_is_capturing();

    if (is_closed && !is_capturing && hrr_keeper_await_idle(TIMEOUT_SECONDS)) {
        window.attempts = 0;
        return true;
    }
    if (is_closed)
        hrr_gate_open();
    if (is_capturing)
        return false;
    hrr_warn_once("a checkpoint is put off, since %s for over %d s",
                  is_closed ? "the GPU has been busy" : "another thread has been inside a HIP call",
                  TIMEOUT_SECONDS);
    /* A wait for the GPU goes on by itself, and its end is the time to try again. */
    if (!is_closed)
        window.not_before_ns =
            hrr_now() + (uint64_t)++window.attempts * TIMEOUT_SECONDS * HRR_NS_PER_SECOND;
    return false;
}

static void schedule_checkpoint(void)
{
    if (hrr_settings()->keep_last)
        window.next_checkpoint = window.launches + hrr_settings()->keep_last;
}

static void note_start(const char *text)
{
    if (!window.has_note)
        hrr_checkpoint_note(hrr_capture_writer(), text);
    window.has_note = true;
}

static void open_window(void)
{
    char text[128];

    if (!bring_to_rest())
        return;
    hrr_log_info("the window opens at launch %" PRIu64 ", after one wait for the GPU",
                 (uint64_t)window.launches);
    window.generation = hrr_keeper_checkpoint(HRR_CHECKPOINT_FIRST);
    snprintf(text, sizeof text, "it starts with a checkpoint, at launch %" PRIu64 "%s",
             (uint64_t)window.launches, hrr_settings()->keep_last ? " or later" : "");
    note_start(text);
    hrr_writer_drop_before(hrr_capture_writer(), window.generation);
    schedule_checkpoint();
    hrr_window_is_open = true;
    hrr_gate_open();
}

/* The last checkpoint now has enough launches behind it, so all before it can go. */
static void roll_on(void)
{
    if (window.generation > 1) {
        note_start("it starts with a checkpoint, and holds the program's last launches");
        hrr_writer_drop_before(hrr_capture_writer(), window.generation);
    }
    if (!bring_to_rest())
        return;
    window.generation = hrr_keeper_checkpoint(HRR_CHECKPOINT_LATER);
    schedule_checkpoint();
    hrr_gate_open();
}

static void clear_pile(void)
{
    window.room = PILE_SIZE;
    if (!hrr_gate_close(1))
        return;
    if (!hrr_capture_memory_is_capturing()) {
        window.generation = hrr_keeper_checkpoint(HRR_CHECKPOINT_OBJECTS);
        hrr_writer_drop_before(hrr_capture_writer(), window.generation);
    }
    hrr_gate_open();
}

static void close_window(void)
{
    hrr_log_info("the window closes at launch %" PRIu64 ", and the program carries on",
                 (uint64_t)window.launches);
    hrr_session_end();
}

typedef void change(void);

/* A checkpoint comes just before a launch, where the options count launches. */
static change *find_change(bool is_launch)
{
    if (hrr_window_is_open && hrr_trigger_has_fired(HRR_TRIGGER_UNTIL, window.launches, is_launch))
        return close_window;

    change *due = NULL;
    if (hrr_window_is_open)
        due = is_launch && window.launches >= window.next_checkpoint ? roll_on : NULL;
    else if (hrr_trigger_has_fired(HRR_TRIGGER_FROM, window.launches, is_launch))
        due = open_window;
    else if (window.room <= 0)
        due = clear_pile;
    if (due && (hrr_capture_memory_is_capturing() || hrr_keeper_is_waiting() ||
                hrr_now() < window.not_before_ns))
        return NULL;
    return due;
}

static void change_if_due(bool is_launch)
{
    if (!find_change(is_launch) || atomic_flag_test_and_set(&window.is_changing))
        return;

    /* Another thread may have made the change meanwhile. */
    change *due = find_change(is_launch);
    if (due && hrr_session_state == HRR_SESSION_RECORDING)
        due();
    atomic_flag_clear(&window.is_changing);
}

/* Its module's globals may change, so a checkpoint must know of it. */
static void note_kernel(const struct hrr_capture_call *call)
{
    struct hrr_capture_thread *thread = call->thread;
    struct hrr_slot kernel =
        hrr_slot_by_role(call->signature->arguments, call->arguments, HRR_ROLE_KERNEL);

    if (!thread->device_is_used)
        thread->device_is_used = hrr_devices_use(call->device);
    hrr_kernel_find(hrr_slot_pointer(&kernel));
}

static bool only_asks(const struct hrr_capture_call *call)
{
    const struct hrr_function *function = call->function;

    return function->effect == HRR_EFFECT_NONE && function->replay_class == HRR_CLASS_REAL &&
           !function->capture_hook && !(function->traits & HRR_TRAIT_CHANGES_DEVICE) &&
           !hrr_inventory_wants(function, call->signature);
}

bool hrr_window_admit(struct hrr_capture_call *call)
{
    struct hrr_capture_thread *thread = call->thread;
    unsigned effect = call->function->effect;
    bool is_local = call->function->traits & HRR_TRAIT_LOCAL;

    if (!hrr_window_is_open && only_asks(call)) {
        hrr_window_ignores[call->api] = true;
        /* A launch that is being captured needs the call that pops its configuration. */
        return thread->window.configurations && hrr_capture_memory_is_capturing();
    }
    if (!is_local && !thread->window.is_inside)
        change_if_due(hrr_effect_runs_kernels(effect) || effect == HRR_EFFECT_CONFIGURE_LAUNCH);
    hrr_triggers_follow(call);
    hrr_gate_enter(&thread->window, &thread->stream);
    if (hrr_session_state == HRR_SESSION_OFF)
        return false;
    if (hrr_window_is_open || hrr_capture_memory_is_capturing())
        return true;
    if (effect == HRR_EFFECT_LAUNCH)
        note_kernel(call);
    else if (effect == HRR_EFFECT_COPY)
        hrr_capture_variables_note(call);
    if (!hrr_inventory_wants(call->function, call->signature))
        return false;
    window.room--;
    return true;
}

/* A thread stays inside the gate from a launch's configuration to the launch itself. */
void hrr_window_leave(const struct hrr_capture_call *call)
{
    struct hrr_thread_window *thread = &call->thread->window;
    unsigned effect = call->function->effect;

    if (effect == HRR_EFFECT_CONFIGURE_LAUNCH && call->succeeded)
        thread->configurations++;
    else if (effect == HRR_EFFECT_LAUNCH && thread->configurations)
        thread->configurations--;
    if (hrr_effect_runs_kernels(effect) && call->succeeded && !hrr_capture_memory_is_capturing())
        window.launches++;
    if (!thread->configurations)
        hrr_gate_leave(thread);
}

void hrr_window_at_exit(void)
{
    if (hrr_window_is_used && !hrr_window_is_open && hrr_session_state == HRR_SESSION_RECORDING)
        hrr_capture_caveat(
            "window",
            "the window never opened, so no work is recorded: the program ended after %" PRIu64
            " launches; give an earlier --from",
            (uint64_t)window.launches);
}

void hrr_window_after_fork(void)
{
    memset(&window, 0, sizeof window);
    hrr_gate_after_fork();
    hrr_keeper_after_fork();
    hrr_window_start();
}
