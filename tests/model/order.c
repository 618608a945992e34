/* Random programs of streams, events and waits, beside plain sets of the work that each follows. */
#include "tests/model/calls.h"

#include <stdlib.h>

enum {
    SEEDS = 2000,
    STREAMS = 5, /* the legacy one, two that block and two that do not */
    BLOCKING_END = 3,
    EVENTS = 3,
    MOST_WORK = 64,
};

/* A bit for each piece of work. */
struct expectation {
    uint64_t streams[STREAMS];
    uint64_t events[EVENTS];
    uint64_t over;
    struct hrr_ticket tickets[MOST_WORK];
    size_t count;
};

static void *stream_handle(size_t stream)
{
    return HANDLE(stream * 0x1000);
}

static uint64_t behind(const struct expectation *expected, size_t stream, bool adds_work)
{
    uint64_t work = expected->streams[stream];

    for (size_t other = 1; stream == 0 && other < BLOCKING_END; other++)
        work |= expected->streams[other];
    return adds_work && stream < BLOCKING_END ? work | expected->streams[0] : work;
}

static void take_step(struct hrr_model *model, struct expectation *expected, unsigned *seed)
{
    struct hrr_caller caller = {0};
    size_t stream = (size_t)rand_r(seed) % STREAMS;
    size_t event = (size_t)rand_r(seed) % EVENTS;
    void *handle = stream_handle(stream);
    void *marker = HANDLE(0x100 + event);
    int choice = rand_r(seed) % 16;

    if (choice < 6) {
        expected->streams[stream] = behind(expected, stream, true) | UINT64_C(1) << expected->count;
        expected->tickets[expected->count++] =
            feed(model, OPERATION(&caller, hipMemsetAsync, NULL, 0, 4, handle)).ticket;
    } else if (choice < 9) {
        expected->events[event] = expected->streams[stream] = behind(expected, stream, true);
        feed(model, OPERATION(&caller, hipEventRecord, marker, handle));
    } else if (choice < 12) {
        expected->streams[stream] |= expected->events[event];
        feed(model, OPERATION(&caller, hipStreamWaitEvent, handle, marker, 0));
    } else if (choice < 14) {
        expected->over |= expected->events[event];
        feed(model, OPERATION(&caller, hipEventSynchronize, marker));
    } else if (choice < 15 || rand_r(seed) % 4) {
        expected->over |= behind(expected, stream, false);
        feed(model, OPERATION(&caller, hipStreamSynchronize, handle));
    } else {
        for (size_t i = 0; i < STREAMS; i++)
            expected->over |= expected->streams[i];
        feed(model, OPERATION(&caller, hipDeviceSynchronize, 0));
    }
}

UNIT_TEST(a_wait_ends_just_the_work_that_it_stands_behind)
{
    for (unsigned first = 1; first <= SEEDS; first++) {
        struct hrr_model model = {0};
        struct expectation expected = {0};
        unsigned seed = first;

        for (size_t i = 1; i < STREAMS; i++) {
            void *handle = stream_handle(i);

            feed(&model, OPERATION(&(struct hrr_caller){0}, hipStreamCreateWithFlags,
                                   (void *)&handle, i >= BLOCKING_END));
        }
        while (expected.count < MOST_WORK) {
            take_step(&model, &expected, &seed);
            for (size_t i = 0; i < expected.count; i++) {
                if (hrr_streams_is_over(&model.streams, expected.tickets[i]) !=
                    (expected.over >> i & 1))
                    fail_msg("seed %u: work %zu of %zu", first, i, expected.count);
            }
        }
        hrr_model_free(&model);
    }
}

UNIT_TEST(a_wait_does_not_end_work_that_was_queued_while_it_waited)
{
    struct hrr_caller caller = {0};
    struct hrr_model model = {0};
    struct hrr_error error;
    struct hrr_operation fill = OPERATION(&caller, hipMemsetAsync, NULL, 0, 4, NULL);
    struct hrr_operation wait = OPERATION(&caller, hipDeviceSynchronize, 0);
    struct hrr_ticket before = feed(&model, fill).ticket;

    assert_true(hrr_model_enter(&model, &wait, &error));
    struct hrr_ticket during = feed(&model, fill).ticket;
    assert_true(hrr_model_leave(&model, &wait, &error));
    assert_true(hrr_streams_is_over(&model.streams, before));
    assert_false(hrr_streams_is_over(&model.streams, during));
    hrr_clock_free(&wait.order.follows);
    hrr_model_free(&model);
}

UNIT_TEST(an_execution_context_stands_for_its_own_streams)
{
    struct hrr_model model = {0};
    struct hrr_caller caller = {0};
    void *contexts[] = {HANDLE(0x100), HANDLE(0x100), HANDLE(0x200), HANDLE(0x300)};
    void *event = HANDLE(0x400);
    struct hrr_ticket work[4];

    for (size_t i = 0; i < 4; i++) {
        void *stream = stream_handle(i + 1);

        feed(&model,
             OPERATION(&caller, hipExecutionCtxStreamCreate, (void *)&stream, contexts[i], 1, 0));
        work[i] = feed(&model, OPERATION(&caller, hipMemsetAsync, NULL, 0, 4, stream)).ticket;
    }
    feed(&model, OPERATION(&caller, hipExecutionCtxSynchronize, contexts[0]));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(hrr_streams_is_over(&model.streams, work[i]), i < 2);
    feed(&model, OPERATION(&caller, hipExecutionCtxRecordEvent, contexts[2], event));
    feed(&model, OPERATION(&caller, hipExecutionCtxWaitEvent, contexts[0], event));
    feed(&model, OPERATION(&caller, hipStreamSynchronize, stream_handle(2)));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(hrr_streams_is_over(&model.streams, work[i]), i < 3);
    hrr_model_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_ends_just_the_work_that_it_stands_behind),
        cmocka_unit_test(a_wait_does_not_end_work_that_was_queued_while_it_waited),
        cmocka_unit_test(an_execution_context_stands_for_its_own_streams),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
