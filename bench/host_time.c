/*
 * Preloaded into llama.cpp, this prints the processor time of its main thread from each token's
 * logits to the next one's, without the time in which ROCr spins for the GPU.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

float *llama_get_logits_ith(void *context, int32_t index);
int64_t hsa_signal_wait_scacquire(uint64_t signal, int condition, int64_t value, uint64_t timeout,
                                  int state);

static _Thread_local int64_t waited_ns;

static int64_t thread_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t hsa_signal_wait_scacquire(uint64_t signal, int condition, int64_t value, uint64_t timeout,
                                  int state)
{
    static __typeof__(hsa_signal_wait_scacquire) *_Atomic real;
    int64_t start = thread_ns();

    /* ggml opens its back end privately, where RTLD_NEXT does not look. */
    if (!real)
        real = dlsym(dlopen("libhsa-runtime64.so.1", RTLD_LAZY), __func__);
    value = real(signal, condition, value, timeout, state);
    waited_ns += thread_ns() - start;
    return value;
}

float *llama_get_logits_ith(void *context, int32_t index)
{
    static __typeof__(llama_get_logits_ith) *real;
    static int64_t last_ns;

    if (real)
        fprintf(stderr, "host time: %ld ns\n", thread_ns() - waited_ns - last_ns);
    else
        real = dlsym(RTLD_NEXT, __func__);
    last_ns = thread_ns() - waited_ns;
    return real(context, index);
}
