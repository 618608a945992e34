/* Whole workgroups through isa.h alone: how they start, take turns, and survive any code. */
#include "softgpu/isa/isa.h"
#include "tests/unit.h"

#include <string.h>

#define CODE_ADDRESS 0x100000
#define MEMORY_ADDRESS 0x200000
#define ENTRY_AFTER_PRELOAD 64

/* Encodings, as llvm-mc gives them. */
#define S_ENDPGM 0xbf810000
#define S_ENDPGM_GFX11 0xbfb00000
#define STORE_V1_AT_V2 0xdc708000, 0x00000102 /* global_store_dword v2, v1, s[0:1] */

enum {
    WANTS_KERNARG = 1 << 3,
    WANTS_PRIVATE_SIZE = 1 << 6,
    WANTS_SHORT_WAVES = 1 << 10,
    TWO_USER_SGPRS = 2 << 1,
    WANTS_WORKGROUP_INFO = 1 << 10,
    WANTS_ALL_ITEM_IDS = 2 << 11,
};

static struct {
    uint32_t lds_size, private_size, unused_0[2];
    uint64_t entry_offset;
    uint32_t unused_1[5], resources_3, resources_1, resources_2;
    uint16_t properties, preload;
    uint32_t unused_2;
    uint32_t code[128];
} kernel;

static uint32_t memory[4096];
static struct hrr_isa_global_barrier barrier;
static struct hrr_isa_dispatch dispatch;
static struct hrr_isa_workgroup *workgroups[2];
static struct hrr_isa_fault fault;
static struct hrr_error error;

static bool resolve(void *context, uint64_t address, enum hrr_isa_access access,
                    struct hrr_isa_window *window)
{
    (void)context;
    (void)access;
    *window = (struct hrr_isa_window){MEMORY_ADDRESS, sizeof memory, memory, NULL};
    return address - MEMORY_ADDRESS < sizeof memory;
}

/* A kernel of 64 work-items with 64 registers, whose s[0:1] points at `memory`. */
static int set_up(void **state)
{
    (void)state;
    memset(&kernel, 0, sizeof kernel);
    memset(memory, 0xff, sizeof memory);
    kernel.entry_offset = 64;
    kernel.lds_size = 512;
    kernel.resources_3 = 15;
    kernel.resources_2 = TWO_USER_SGPRS | WANTS_ALL_ITEM_IDS;
    kernel.properties = WANTS_KERNARG;
    barrier.state = 0;
    dispatch =
        (struct hrr_isa_dispatch){.program = hrr_isa_program_create(HRR_ISA_GFX90A, CODE_ADDRESS,
                                                                    &kernel, sizeof kernel, NULL),
                                  .kernel_object = CODE_ADDRESS,
                                  .grid_size = {64, 1, 1},
                                  .workgroup_size = {64, 1, 1},
                                  .kernarg_address = MEMORY_ADDRESS,
                                  .global_barrier = &barrier,
                                  .device = {.resolve = resolve}};
    workgroups[0] = hrr_isa_workgroup_create(NULL);
    workgroups[1] = hrr_isa_workgroup_create(NULL);
    return !dispatch.program || !workgroups[0] || !workgroups[1];
}

static int tear_down(void **state)
{
    (void)state;
    hrr_isa_workgroup_destroy(workgroups[0]);
    hrr_isa_workgroup_destroy(workgroups[1]);
    hrr_isa_program_destroy(dispatch.program);
    return 0;
}

static bool start(unsigned which, uint32_t x)
{
    return hrr_isa_workgroup_start(workgroups[which], &dispatch, (const uint32_t[]){x, 0, 0},
                                   &error);
}

static enum hrr_isa_status run(unsigned which)
{
    return hrr_isa_workgroup_run(workgroups[which], 100000, &fault);
}

static void set_shape(uint32_t grid_x, uint16_t x, uint16_t y, uint16_t z)
{
    memcpy(dispatch.grid_size, (uint32_t[]){grid_x, y, z}, sizeof dispatch.grid_size);
    memcpy(dispatch.workgroup_size, (uint16_t[]){x, y, z}, sizeof dispatch.workgroup_size);
}

UNIT_TEST(a_workgroup_at_the_edge_has_only_its_own_items)
{
    /* Each item stores 7 at the index x + 8 y + 64 z. */
    /* clang-format off */
    static const uint32_t code[] = {
        0x26040087,             /* v_and_b32 v2, 7, v0 */
        0xd1c80003, 0x02291500, /* v_bfe_u32 v3, v0, 10, 10 */
        0xd1fd0002, 0x04090703, /* v_lshl_add_u32 v2, v3, 3, v2 */
        0x20060094,             /* v_lshrrev_b32 v3, 20, v0 */
        0xd1fd0002, 0x04090d03, /* v_lshl_add_u32 v2, v3, 6, v2 */
        0x24040482,             /* v_lshlrev_b32 v2, 2, v2 */
        0x7e020287,             /* v_mov_b32 v1, 7 */
        STORE_V1_AT_V2, S_ENDPGM,
    };
    /* clang-format on */

    memcpy(kernel.code, code, sizeof code);
    set_shape(8 + 5, 8, 7, 3);
    assert_true(start(0, 1));
    assert_int_equal(run(0), HRR_ISA_DONE);
    for (unsigned i = 0; i < 512; i++)
        assert_int_equal(memory[i], i % 8 < 5 && i / 8 % 8 < 7 && i / 64 < 3 ? 7 : UINT32_MAX);
}

UNIT_TEST(a_wave_that_spins_lets_a_later_wave_release_it)
{
    /* clang-format off */
    static const uint32_t code[] = {
        0x20020086,             /* v_lshrrev_b32 v1, 6, v0 */
        0xd8540000, 0x03000102, /* ds_or_rtn_b32 v3, v2, v1 */
        0x7d940680,             /* v_cmp_eq_u32 vcc, 0, v3 */
        0xbf87fffc,             /* s_cbranch_vccnz -4 */
        S_ENDPGM,
    };
    /* clang-format on */

    memcpy(kernel.code, code, sizeof code);
    set_shape(128, 128, 1, 1);
    assert_true(start(0, 0));
    assert_int_equal(run(0), HRR_ISA_DONE);
    /* Alone, the first wave spins for ever, and gives up each slice. */
    set_shape(64, 64, 1, 1);
    assert_true(start(0, 0));
    assert_int_equal(run(0), HRR_ISA_PREEMPTED);
    assert_int_equal(run(0), HRR_ISA_PREEMPTED);
}

static unsigned sleeps_until_waiting(void)
{
    unsigned sleeps = 0;

    hrr_isa_workgroup_watch(workgroups[0]);
    for (; !hrr_isa_workgroup_waiting(workgroups[0]).is_waiting; sleeps++)
        assert_int_equal(run(0), HRR_ISA_WAITING);
    return sleeps;
}

UNIT_TEST(a_known_poller_is_watched_briefly_until_it_reads_something_new)
{
    /* clang-format off */
    static const uint32_t code[] = {
        0xdc518000, 0x01000002, /* global_load_dword v1, v2, s[0:1] glc */
        0xbf8e0001,             /* s_sleep 1 */
        0xbf82fffc,             /* s_branch -4 */
    };
    /* clang-format on */

    memcpy(kernel.code, code, sizeof code);
    assert_true(start(0, 0));
    for (int round = 0; round < 2; round++) {
        assert_in_range(sleeps_until_waiting(), 2000, 2100);
        assert_in_range(sleeps_until_waiting(), 2000, 2100);
        assert_in_range(sleeps_until_waiting(), 2, 20);
        assert_in_range(sleeps_until_waiting(), 2, 20);
        memory[0]++;
    }
}

UNIT_TEST(a_poller_of_a_large_ring_is_known_after_fewer_laps)
{
    /* clang-format off */
    static const uint32_t code[] = {
        0x68040484,             /* v_add_u32 v2, 4, v2 */
        0x260404ff, 0x00000fff, /* v_and_b32 v2, 0xfff, v2 */
        0xdc518000, 0x01000002, /* global_load_dword v1, v2, s[0:1] glc */
        0xbf8e0001,             /* s_sleep 1 */
        0xbf82fff9,             /* s_branch -7 */
    };
    /* clang-format on */

    memcpy(kernel.code, code, sizeof code);
    assert_true(start(0, 0));
    assert_in_range(sleeps_until_waiting() / 1024, 60, 120);
}

UNIT_TEST(a_barrier_waits_for_every_wave_that_has_not_ended)
{
    /* Of three waves, the last ends early. The others count themselves, meet, and store the sum. */
    /* clang-format off */
    static const uint32_t code[] = {
        0x7d9800ff, 0x00000080, /* v_cmp_gt_u32 vcc, 0x80, v0 */
        0xbf870001,             /* s_cbranch_vccnz 1 */
        0xbf810000,             /* s_endpgm */
        0x7e020281,             /* v_mov_b32 v1, 1 */
        0xd8000000, 0x00000102, /* ds_add_u32 v2, v1 */
        0xbf8a0000,             /* s_barrier */
        0xd86c0000, 0x01000002, /* ds_read_b32 v1, v2 */
        0x24040082,             /* v_lshlrev_b32 v2, 2, v0 */
        STORE_V1_AT_V2, S_ENDPGM,
    };
    /* clang-format on */

    memcpy(kernel.code, code, sizeof code);
    set_shape(192, 192, 1, 1);
    assert_true(start(0, 0));
    assert_int_equal(run(0), HRR_ISA_DONE);
    for (unsigned i = 0; i < 192; i++)
        assert_int_equal(memory[i], i < 128 ? 128 : UINT32_MAX);
}

UNIT_TEST(workgroups_meet_at_the_global_barrier_each_time)
{
    /* clang-format off */
    static const uint32_t code[] = {
        0x7e040281,             /* v_mov_b32 v2, 1 */
        0xd93b0000, 0x00000002, /* ds_gws_barrier v2 gds */
        0xd93b0000, 0x00000002, /* ds_gws_barrier v2 gds */
        S_ENDPGM,
    };
    /* clang-format on */

    memcpy(kernel.code, code, sizeof code);
    set_shape(128, 64, 1, 1);
    assert_true(start(0, 0) && start(1, 1));
    assert_int_equal(run(0), HRR_ISA_WAITING);
    assert_int_equal(run(0), HRR_ISA_WAITING);
    assert_int_equal(run(1), HRR_ISA_WAITING);
    assert_int_equal(run(0), HRR_ISA_DONE);
    assert_int_equal(run(1), HRR_ISA_DONE);
}

UNIT_TEST(preloaded_arguments_follow_the_other_user_registers)
{
    /* clang-format off */
    static const uint32_t code[] = {
        0x7e020203,             /* v_mov_b32 v1, s3 */
        STORE_V1_AT_V2, S_ENDPGM,
    };
    /* clang-format on */

    kernel.code[0] = S_ENDPGM;
    memcpy(kernel.code + ENTRY_AFTER_PRELOAD, code, sizeof code);
    kernel.resources_2 = 4 << 1;
    kernel.preload = 2 | 5 << 7; /* two words, from the sixth on */
    memory[6] = 1234;
    assert_true(start(0, 0));
    assert_int_equal(run(0), HRR_ISA_DONE);
    assert_int_equal(memory[0], 1234);
}

UNIT_TEST(a_wave_is_told_its_private_size_and_its_place)
{
    /* Each wave stores s2 and s3 as a pair, at its own index. */
    /* clang-format off */
    static const uint32_t code[] = {
        0x20080086,             /* v_lshrrev_b32 v4, 6, v0 */
        0x24080883,             /* v_lshlrev_b32 v4, 3, v4 */
        0x7e040202,             /* v_mov_b32 v2, s2 */
        0x7e060203,             /* v_mov_b32 v3, s3 */
        0xdc748000, 0x00000204, /* global_store_dwordx2 v4, v[2:3], s[0:1] */
        S_ENDPGM,
    };
    /* clang-format on */
    const uint32_t expected[] = {48, 1U << 31 | 2, 48, 1 << 6 | 2};

    memcpy(kernel.code, code, sizeof code);
    kernel.private_size = 40;
    kernel.properties |= WANTS_PRIVATE_SIZE;
    kernel.resources_2 = 3 << 1 | WANTS_WORKGROUP_INFO;
    set_shape(128, 128, 1, 1);
    assert_true(start(0, 0));
    assert_int_equal(run(0), HRR_ISA_DONE);
    assert_memory_equal(memory, expected, sizeof expected);
}

static void expect_refusal(uint32_t x, const char *words)
{
    assert_false(start(0, x));
    assert_non_null(strstr(error.message, words));
}

UNIT_TEST(an_impossible_launch_is_refused_with_its_cause)
{
    expect_refusal(1, "outside the grid");
    kernel.preload = 3;
    expect_refusal(0, "preloads 3 words");
    dispatch.private_segment_size = UINT32_MAX;
    expect_refusal(0, "bytes of scratch");
    kernel.lds_size = 65537;
    expect_refusal(0, "bytes of LDS");
    set_shape(1025, 1025, 1, 1);
    expect_refusal(0, "1025 x 1 x 1");
    dispatch.kernel_object += sizeof kernel - 63;
    expect_refusal(0, "outside its code object");
}

static uint32_t random_word(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(state >> 32);
}

/* Mostly for the sanitizers. Sparse bits make more of the words valid instructions. */
UNIT_TEST(any_code_ends_or_faults_cleanly)
{
    unsigned outcomes[HRR_ISA_FAULTED + 1] = {0};

    dispatch.private_segment_size = 32;
    for (unsigned round = 0; round < 40000; round++) {
        enum hrr_isa_arch arch = round % (HRR_ISA_GFX1200 + 1);

        for (unsigned i = 0; i < 4; i++) {
            uint32_t word = random_word();

            kernel.code[i] = word & (random_word() | (i % 2 ? 0 : 0xffff0000));
        }
        kernel.code[4] = kernel.code[5] = arch < HRR_ISA_GFX1100 ? S_ENDPGM : S_ENDPGM_GFX11;
        kernel.properties = WANTS_KERNARG | (round % 2 ? WANTS_SHORT_WAVES : 0);
        kernel.resources_1 = random_word() & 0x00fff000;
        hrr_isa_program_destroy(dispatch.program);
        dispatch.program = hrr_isa_program_create(arch, CODE_ADDRESS, &kernel, sizeof kernel, NULL);
        assert_true(dispatch.program && start(0, 0));
        outcomes[hrr_isa_workgroup_run(workgroups[0], 8, &fault)]++;
    }
    assert_in_range(outcomes[HRR_ISA_DONE], 1000, 39000);
    assert_in_range(outcomes[HRR_ISA_FAULTED], 1000, 39000);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_workgroup_at_the_edge_has_only_its_own_items),
        TEST(a_wave_that_spins_lets_a_later_wave_release_it),
        TEST(a_known_poller_is_watched_briefly_until_it_reads_something_new),
        TEST(a_poller_of_a_large_ring_is_known_after_fewer_laps),
        TEST(a_barrier_waits_for_every_wave_that_has_not_ended),
        TEST(workgroups_meet_at_the_global_barrier_each_time),
        TEST(preloaded_arguments_follow_the_other_user_registers),
        TEST(a_wave_is_told_its_private_size_and_its_place),
        TEST(an_impossible_launch_is_refused_with_its_cause),
        TEST(any_code_ends_or_faults_cleanly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
