/* Queues, signals and copies, in the corners that HIP's own use of them seldom reaches. */
#include "softgpu/abi/copy.h"
#include "softgpu/abi/queue.h"
#include "softgpu/agent.h"
#include "tests/unit.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define assert_ok(call) assert_int_equal(call, HSA_OK)

static struct hrr_signal *signal_of(int64_t value)
{
    struct hrr_signal *signal;

    assert_ok(hsa_signal_create(value, 0, NULL, &signal));
    return signal;
}

static void await_zero(struct hrr_signal *signal)
{
    assert_int_equal(hsa_signal_wait_scacquire(signal, HSA_EQUAL, 0, UINT64_MAX, 0), 0);
}

/* Hands a new queue its first packet. */
static struct hsa_queue *submit(enum hsa_packet_type type, const struct hsa_packet *packet)
{
    const size_t header_size = sizeof(packet->header);
    struct hsa_queue *queue;

    assert_ok(hsa_queue_create(hrr_agent_at(1), 64, 0, NULL, NULL, 0, 0, &queue));
    memcpy((char *)queue->ring + header_size, (const char *)packet + header_size,
           sizeof(*packet) - header_size);
    queue->ring->header = (uint16_t)type;
    hsa_signal_store_relaxed(queue->doorbell, 0);
    return queue;
}

/* Runs `cause` in a child, which starts a GPU of its own. */
static void expect_fault(void (*cause)(void), const char *text)
{
    char report[1024] = "";
    int status = 0;
    FILE *errors = tmpfile();

    assert_non_null(errors);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(fileno(errors), STDERR_FILENO);
        if (hsa_init() == HSA_OK)
            cause();
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_true(pread(fileno(errors), report, sizeof(report) - 1, 0) > 0);
    assert_non_null(strstr(report, text));
    fclose(errors);
}

static void finish(enum hsa_packet_type type, struct hsa_packet *packet)
{
    packet->completion = signal_of(1);
    submit(type, packet);
    await_zero(packet->completion);
}

static void send_unknown_type(void)
{
    finish(9, &(struct hsa_packet){0});
}

static void send_unknown_format(void)
{
    finish(HSA_PACKET_VENDOR, &(struct hsa_packet){.value_barrier.format = 7});
}

static void launch_no_kernel(void)
{
    finish(HSA_PACKET_DISPATCH, &(struct hsa_packet){.dispatch.kernel_object = 0x40});
}

static void copy_too_much(void)
{
    static char target[8192];
    uint64_t source;

    assert_ok(hsa_amd_memory_pool_allocate(hrr_agent_at(1)->pools, 4000, 0, &source));
    hsa_memory_copy((uintptr_t)target, source, sizeof(target));
}

UNIT_TEST(impossible_work_is_a_fault_that_names_it)
{
    expect_fault(send_unknown_type, "lacks packets of type 9");
    expect_fault(send_unknown_format, "lacks vendor packets of format 7");
    expect_fault(launch_no_kernel, "a launch of 0x40, where no kernel is loaded");
    expect_fault(copy_too_much, "96 bytes past the end of the allocation of 4000 bytes");
}

static enum hsa_status copy_word(int *target, const int *source, uint32_t count,
                                 struct hrr_signal *const *dependencies, struct hrr_signal *done)
{
    return hsa_amd_memory_async_copy((uintptr_t)target, NULL, (uintptr_t)source, NULL,
                                     sizeof(*target), count, dependencies, done);
}

/* Copies share a thread and keep their order, so any that was ready has run once this returns. */
static void drain_copies(void)
{
    struct hrr_signal *done = signal_of(1);
    int words[2] = {0};

    assert_ok(copy_word(&words[0], &words[1], 0, NULL, done));
    await_zero(done);
}

UNIT_TEST(a_copy_waits_for_each_dependency_and_holds_up_no_other)
{
    for (unsigned first = 0; first < 2; first++) {
        struct hrr_signal *dependencies[] = {signal_of(1), signal_of(1)};
        struct hrr_signal *done = signal_of(1);
        const int source = 7;
        int target = 0;

        assert_ok(copy_word(&target, &source, 2, dependencies, done));
        hsa_signal_store_screlease(dependencies[first], 0);
        drain_copies();
        assert_int_equal(hsa_signal_load_scacquire(done), 1);
        hsa_signal_store_screlease(dependencies[1 - first], 0);
        await_zero(done);
        assert_int_equal(target, 7);
    }
}

UNIT_TEST(a_barrier_sees_a_value_that_the_program_writes_itself)
{
    struct hsa_packet packet = {.value_barrier = {.format = HSA_VENDOR_FORMAT_VALUE_BARRIER,
                                                  .signal = signal_of(0x104),
                                                  .operand = 5,
                                                  .mask = 0xff,
                                                  .comparison = HSA_NOT_LESS},
                                .completion = signal_of(1)};
    const uint64_t five_milliseconds = 5000000;
    _Atomic int64_t *value;

    assert_ok(hsa_amd_signal_value_pointer(packet.value_barrier.signal, &value));
    struct hsa_queue *queue = submit(HSA_PACKET_VENDOR, &packet);
    assert_int_equal(
        hsa_signal_wait_scacquire(packet.completion, HSA_EQUAL, 0, five_milliseconds, 0), 1);
    *value = 6;
    await_zero(packet.completion);
    assert_ok(hsa_queue_destroy(queue));
}

UNIT_TEST(destroying_a_queue_drops_a_barrier_that_still_waits)
{
    struct hsa_packet packet = {.barrier.signals = {signal_of(1)}, .completion = signal_of(1)};

    assert_ok(hsa_queue_destroy(submit(HSA_PACKET_BARRIER, &packet)));
    assert_int_equal(hsa_signal_load_scacquire(packet.completion), 1);
}

static bool count_down(int64_t value, void *signal)
{
    hsa_signal_subtract_relaxed(signal, 1);
    return value > 1;
}

UNIT_TEST(a_handler_runs_for_as_long_as_it_asks)
{
    struct hrr_signal *signal = signal_of(3);

    assert_ok(hsa_amd_signal_async_handler(signal, HSA_NOT_EQUAL, 0, count_down, signal));
    await_zero(signal);
}

static int start(void **state)
{
    (void)state;
    return hsa_init() != HSA_OK;
}

int main(void)
{
    /* The test that forks comes first, while this process has one thread. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(impossible_work_is_a_fault_that_names_it),
        cmocka_unit_test_setup(a_copy_waits_for_each_dependency_and_holds_up_no_other, start),
        cmocka_unit_test_setup(a_barrier_sees_a_value_that_the_program_writes_itself, start),
        cmocka_unit_test_setup(destroying_a_queue_drops_a_barrier_that_still_waits, start),
        cmocka_unit_test_setup(a_handler_runs_for_as_long_as_it_asks, start),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
