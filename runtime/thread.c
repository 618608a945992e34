#include "runtime/thread.h"

#include "archive/writer.h"
#include "runtime/caveat.h"
#include "runtime/session.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>

/* The kernel places no mapping within 128 MiB of the top of the main thread's stack. */
enum {
    MAIN_STACK_REACH = 64 << 20
};

HRR_THREAD_LOCAL struct hrr_capture_thread hrr_this_thread;

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_exit_key;

static void close_stream(void *value)
{
    struct hrr_capture_thread *thread = value;

    if (hrr_window_is_used)
        hrr_gate_enter(&thread->window, &thread->stream);
    /* A thread that was cancelled inside the runtime leaves its call in flight, with its stream. */
    if (thread->stream && !thread->call) {
        hrr_stream_close(thread->stream);
        thread->stream = NULL;
        free(thread->routines);
        free(thread->launch_keys);
        thread->routines = NULL;
        thread->launch_keys = NULL;
    }
    hrr_gate_leave(&thread->window);
}

static void create_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, close_stream) == 0;
}

/* For this stack, libc would parse /proc/self/maps, which a framework makes thousands of lines. */
static bool find_main_stack(struct hrr_capture_thread *thread)
{
    /* The kernel puts these bytes above the first frame. */
    uintptr_t top = getauxval(AT_RANDOM);

    if (top < MAIN_STACK_REACH || top - thread->frame > MAIN_STACK_REACH)
        return false;
    thread->stack_bottom = top - MAIN_STACK_REACH;
    thread->stack_top = top;
    return true;
}

static void find_other_stack(struct hrr_capture_thread *thread)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;

    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &bottom, &size) == 0) {
        thread->stack_bottom = (uintptr_t)bottom;
        thread->stack_top = (uintptr_t)bottom + size;
    }
    pthread_attr_destroy(&attributes);
}

bool hrr_thread_open_stream(struct hrr_capture_thread *thread)
{
    if (!thread->stack_top && !find_main_stack(thread))
        find_other_stack(thread);
    thread->stack_in_use = hrr_thread_stack_from(thread, thread->frame);
    thread->stream = hrr_stream_open(hrr_capture_writer(), &thread->identity);
    /* Without the key nothing is lost, but later threads cannot reuse the stream's space. */
    pthread_once(&key_once, create_key);
    if (has_exit_key)
        pthread_setspecific(exit_key, thread);
    return thread->stream != NULL;
}

bool hrr_thread_recover(const struct hrr_capture_thread *thread, uintptr_t frame)
{
    uintptr_t outer = thread->stack_in_use;
    int saved_errno = errno;

    /* A call that is really within the other lies deeper in the stack, or on another stack. */
    if (frame < outer || frame >= thread->stack_top)
        return false;
    hrr_capture_blind_spot("abandoned_call",
                           "the program jumped out of a HIP call, so that call and some after it "
                           "may not be recorded: avoid longjmp and exceptions across HIP calls");
    errno = saved_errno;
    return true;
}

bool hrr_thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    errno = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return errno == 0;
}

void hrr_thread_after_fork(void)
{
    hrr_this_thread.stream = NULL;
    hrr_this_thread.identity = 0;
    hrr_this_thread.window = (struct hrr_thread_window){0};
    hrr_this_thread.device_is_used = false;
}
