"""What RDNA adds or changes: short waves, register halves, dual issue, its DPP and its barriers."""

import time

from isa.lanewise import lanewise
from isa.machine import (CODE, DEFAULT_MODE, EXEC, FAULT_UNSUPPORTED, LONG_RDNA, M0, MEMORY, RDNA,
                         VCC, WAITING, Case, read, write)
from isa.memory_cases import each_lane, set_buffer
from isa.modifier_cases import crossing, moving, pulled
from isa.packed_cases import Pair
from isa.scalar_cases import effect, faults
from isa.values import F16, U16, fma, signed

EVERY = (*RDNA, *LONG_RDNA)
MARK = "s_mov_b32 s20, 1"


def rdna(text, after=None, before=None, archs=RDNA, **options):
    return effect(text, after, before, archs=archs, **options)


def clock(text, megahertz, shift, bits, archs):
    def model(state, turn, rng):
        start = time.monotonic_ns() * megahertz // 1000 >> shift
        ticks = (yield).scalar(8, (bits + 31) // 32)
        end = time.monotonic_ns() * megahertz // 1000 >> shift
        is_between = ticks < 2**bits and (ticks - start) % 2**bits <= end - start
        state.set_scalar(8, ticks if is_between else ~ticks, (bits + 31) // 32)
    return Case(text, model, 1, archs=archs)


def control_cases():
    for text in (
        "s_version 1",
        "s_clause 1",
        "s_delay_alu 0",
        "s_inst_prefetch 1",
        "s_wait_idle",
        "s_wait_event 0",
        "s_waitcnt_depctr 0",
        "s_ttracedata_imm 0",
        "v_pipeflush",
        "s_gl1_inv",
        "buffer_gl0_inv",
        "buffer_gl1_inv",
        "global_inv",
        "global_wb",
        "global_wbinv",
        "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
        "s_prefetch_inst s[2:3], 0, s4, 1",
        "s_prefetch_inst_pc_rel 0, s4, 1",
        "s_prefetch_data s[2:3], 0, s4, 1",
        "s_prefetch_data_pc_rel 0, s4, 1",
        "s_buffer_prefetch_data s[4:7], 0, s4, 1",
        "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s2",
        *(f"s_waitcnt_{name}cnt null, 0" for name in ("vs", "vm", "exp", "lgkm")),
        *(
            f"s_wait_{name}cnt 0"
            for name in "load store sample bvh exp ds km loadcnt_ds storecnt_ds".split()
        ),
    ):
        yield rdna(f"{text}; {MARK}", {20: 1}, archs=("gfx1030",) if "SCR" in text else RDNA)
    yield rdna(f"s_cbranch_execz 1; {MARK}", {}, {EXEC: 0})
    yield rdna(f"s_cbranch_execz 1; {MARK}", {20: 1}, {EXEC: 0}, LONG_RDNA)
    yield rdna(f"s_cbranch_vccnz 1; {MARK}", {20: 1}, {VCC: 0, VCC + 1: 1})
    yield rdna(
        "s_mov_b32 m0, 5; s_add_u32 null, m0, -1; s_mov_b32 s8, null", {M0: 5, "scc": 1, 8: 0}
    )
    yield rdna("s_round_mode 9; s_denorm_mode 6", {"mode": DEFAULT_MODE & ~0xFF | 0x69})
    yield rdna("s_denorm_mode 12", {"mode": DEFAULT_MODE & ~0x30})
    yield rdna("s_sleep_var s2", expect={"status": WAITING})
    yield rdna(f"s_barrier_signal -1; s_barrier_wait -1; {MARK}", {20: 1})
    yield rdna(f"s_barrier_wait -1; {MARK}", expect={"status": WAITING, "pc": CODE + 4})
    yield rdna("s_barrier_signal_isfirst -1", {"scc": 1})
    yield rdna("s_barrier_signal -1; s_barrier_signal_isfirst -1", {"scc": 0}, {"scc": 1})
    yield rdna("s_barrier_signal 1", expect=faults(FAULT_UNSUPPORTED))
    yield rdna("s_movrelsd_2_b32 s8, s2", {11: 7}, {M0: 0x30002, 4: 7})
    yield clock("s_sendmsg_rtn_b64 s[8:9], sendmsg(MSG_RTN_GET_REALTIME)", 100, 0, 64, RDNA)
    yield clock("s_sendmsg_rtn_b32 s8, sendmsg(MSG_RTN_GET_REALTIME)", 100, 0, 32, RDNA)
    yield clock("s_getreg_b32 s8, hwreg(29)", 1700, 0, 20, ("gfx1030", "gfx1100"))
    yield clock("s_getreg_b32 s8, hwreg(29)", 1700, 0, 32, ("gfx1200",))
    yield clock("s_getreg_b32 s8, hwreg(30)", 1700, 32, 32, ("gfx1200",))


def small_load(name, size, is_buffer):
    def model(state, turn, rng):
        set_buffer(state, MEMORY, 100)
        state.memory[7] |= 0x80
        yield
        value = read(state.memory, 8 - size % 4, size)
        state.set_scalar(8, signed(value, 8 * size) if name[0] == "i" else value, (size + 3) // 4)
    return Case(f"s_{'buffer_' * is_buffer}load_{name} {'s[8:10]' if size > 4 else 's8'}, "
                f"{'s[4:7]' if is_buffer else 's[4:5]'}, {8 - size % 4}", model, 1, archs=RDNA)


def memory_cases():
    for name, size in (("u8", 1), ("i8", 1), ("u16", 2), ("i16", 2), ("b96", 12)):
        yield from (small_load(name, size, is_buffer) for is_buffer in (False, True))

    def aim(state, lane):
        state.set_scalar(4, MEMORY, 2)
    yield each_lane("global_load_dword_addtid v8, s[4:5] offset:8", aim, lambda state, lane:
                    state.set(8, lane, read(state.memory, 8 + 4 * lane, 4)), archs=EVERY)
    yield each_lane("global_store_dword_addtid v8, s[4:5] offset:8", aim, lambda state, lane:
                    write(state.memory, 8 + 4 * lane, 4, state.get(8, lane)), archs=EVERY)
    # Five records of 16 bytes. Each lane reads the word `lane % 8` of the record `lane // 4`.
    for checks, inside in enumerate(
        (
            lambda lane: lane < 20 and lane % 8 < 4,
            lambda lane: lane < 20,
            lambda lane: True,
            lambda lane: lane % 8 == 0,
        )
    ):
        def records(state, lane, checks=checks):
            state.set_scalar(4, MEMORY | 16 << 48 | 5 << 64 | checks << 124, 4)
            state.set(2, lane, lane // 4 | lane % 8 * 4 << 32, 2)
        yield each_lane(
            "buffer_load_dword v8, v[2:3], s[4:7], null idxen offen",
            records,
            lambda state, lane, inside=inside: state.set(
                8, lane, read(state.memory, lane // 4 * 16 + lane % 8 * 4, 4 * inside(lane))
            ),
            archs=RDNA,
        )


def changing(text, change, m0=0, archs=RDNA):
    def model(state, turn, rng):
        state.exec = rng.getrandbits(64)
        state.set_scalar(M0, m0)
        yield
        change(state)
    return Case(text, model, 1, archs=archs)


def swap_halves(state):
    for lane in state.active():
        first, second = state.get(8, lane), state.get(2, lane)
        state.set(8, lane, first & 0xFFFF0000 | second >> 16)
        state.set(2, lane, first << 16 | second & 0xFFFF)


def register_cases():
    yield changing("v_movrels_b32 v8, v2", moving((8, 5)), 3)
    yield changing("v_movreld_b32 v8, v2", moving((11, 2)), 3)
    yield changing("v_movrelsd_b32 v8, v2", moving((11, 5)), 3)
    yield changing("v_movrelsd_2_b32 v8, v2", moving((9, 5)), 0x10003)
    yield rdna("v_movreld_b32 v8, v2", {}, {M0: 248}, expect=faults(FAULT_UNSUPPORTED))
    for sources in ((2, 5), (2, 8), (9, 4), (9, 8)):
        yield changing(f"v_dual_mov_b32 v8, v{sources[0]} :: v_dual_mov_b32 v9, v{sources[1]}",
                       moving(*zip((8, 9), sources)))
    halves, words = Pair(F16), Pair(U16)
    yield changing("v_swap_b16 v8.l, v2.h", swap_halves)
    yield lanewise("sub_f16_e32", halves, [halves] * 3, lambda a, b, old: [old[0], a[1] - b[0]],
                   operands="v8.h, v2.h, v4.l", accumulates=True)
    yield lanewise(
        "fmac_f16_e32",
        halves,
        [halves] * 3,
        lambda a, b, c: [c[0], fma(a[0], b[1], c[1])],
        operands="v8.h, v2.l, v4.h",
        accumulates=True,
    )
    yield lanewise("sub_nc_u16", words, [words] * 2, lambda a, old: [old[0], 0x1234 - a[1]],
                   operands="v8.h, 0x1234, v2.h", accumulates=True)
    yield lanewise(
        "pk_fmac_f16",
        halves,
        [halves] * 2,
        lambda b, c: [fma(2, b[i], c[i]) for i in (0, 1)],
        operands="v8, 0x40004000, v2",
        accumulates=True,
        archs=("gfx1100",),
    )


def lane_cases():
    def fetch(state, lane, source, reads_inactive, zeroes):
        if reads_inactive or state.exec >> source & 1:
            return state.get(2, source)
        return 0 if zeroes else None

    def choice(state, lane):
        return (state.scalar(4, 2) >> lane % 16 * 4) % 16

    def row(lane):
        return lane // 16 * 16

    for fi, bc in ((0, 0), (0, 1), (1, 0)):
        dpp, op_sel = f"{'bound_ctrl:1' * bc} fi:{fi}", f"op_sel:[{fi},{bc}]"
        for text, source in {
            f"v_mov_b32_dpp v8, v2 row_share:3 {dpp}": lambda state, lane: row(lane) + 3,
            f"v_mov_b32_e64_dpp v8, v2 row_xmask:9 {dpp}": lambda state, lane: lane ^ 9,
            f"v_mov_b32_dpp v8, v2 dpp8:[7,6,5,4,3,2,1,0] fi:{fi}": lambda state, lane: lane ^ 7,
            f"v_permlane16_b32 v8, v2, s4, s5 {op_sel}": lambda state, lane: (
                row(lane) + choice(state, lane)
            ),
            f"v_permlanex16_b32 v8, v2, s4, s5 {op_sel}": lambda state, lane: (
                row(lane ^ 16) + choice(state, lane)
            ),
            f"v_permlane16_var_b32 v8, v2, v4 {op_sel}": lambda state, lane: (
                row(lane) + state.get(4, lane) % 16
            ),
            f"v_permlanex16_var_b32 v8, v2, v4 {op_sel}": lambda state, lane: (
                row(lane ^ 16) + state.get(4, lane) % 16
            ),
        }.items():
            yield crossing(
                text,
                lambda state, lane, source=source, fi=fi, zeroes=bc or "dpp8" in text: fetch(
                    state, lane, source(state, lane), fi, zeroes
                ),
                archs=EVERY,
            )
    yield crossing(
        "v_permlane64_b32 v8, v2",
        archs=EVERY,
        function=lambda state, lane: state.get(2, lane ^ 32) if state.size == 64 else None,
    )

    def addressed(state, lane):
        reach = state.size if state.generation == 12 else 32
        return lane // reach * reach + state.get(4, lane) // 4 % reach
    yield crossing("ds_bpermute_b32 v8, v4, v2", archs=EVERY,
                   function=lambda state, lane: pulled(state, 2, addressed(state, lane)))
    yield crossing("ds_bpermute_fi_b32 v8, v4, v2", archs=EVERY,
                   function=lambda state, lane: state.get(2, addressed(state, lane)))
    yield changing("v_readlane_b32 s8, v2, 37", archs=EVERY,
                   change=lambda state: state.set_scalar(8, state.get(2, 37 % state.size)))


def cases():
    yield from control_cases()
    yield from memory_cases()
    yield from register_cases()
    yield from lane_cases()
