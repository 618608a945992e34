"""Operand kinds, modifiers, float modes, SDWA, DPP and the instructions that cross lanes."""

import math
from fractions import Fraction

from isa.float_cases import flushing, limited
from isa.lanewise import BIT, lanewise
from isa.machine import ACCUMULATOR, ALL, CDNA, DEFAULT_MODE, FAULT_UNSUPPORTED, LANES, Case
from isa.packed_cases import Pair
from isa.scalar_cases import effect, faults
from isa.values import F16, F32, F64, U16, U32, U64, bounded, fields, joined, signed

SELECTS = {**{f"BYTE_{i}": (8 * i, 8) for i in range(4)}, "WORD_0": (0, 16), "WORD_1": (16, 16),
           "DWORD": (0, 32)}


def operand_cases():
    for kind in (F16, F32, F64):
        d, a, b = (f"v[{i}:{i + 1}]" if kind is F64 else f"v{i}" for i in (8, 2, 4))
        add = f"add_{kind.name}"
        for constant in (0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, 1 / (2 * math.pi)):
            text = "0.15915494309189532" if 0 < constant < 0.2 else constant
            yield lanewise(add, kind, [kind], lambda x, c=kind.rounded(float(text)): x + c,
                           operands=f"{d}, {text}, {a}")
        yield lanewise(
            add, kind, [kind] * 2, lambda x, y: -abs(x) - y, operands=f"{d}, -|{a}|, -{b}"
        )
        yield lanewise(add, kind, [kind] * 2, lambda x, y: bounded(x + y, 0, 1) if x + y > 0 else 0,
                       suffix="clamp")
        for text, scale in (("mul:2", 2), ("mul:4", 4), ("div:2", 0.5)):
            small = limited(kind, (1, -3), lambda rng: rng.randrange(1, 99))
            yield lanewise(
                add, kind, [small] * 2, lambda x, y, s=scale: (x + y) * s, suffix=text, mode=0
            )
    yield lanewise("add_f32", F32, [F32] * 2, lambda a, b: a + b, suffix="mul:2")
    yield lanewise("fmac_f64", F64, [F64] * 2, lambda a, c: 2.0**-40 * a + c, accumulates=True,
                   operands="v[8:9], 0x3d700000, v[2:3]")
    yield lanewise(
        "lshrrev_b64", U64, [U32], lambda a: ALL - 2 >> a % 64, operands="v[8:9], v2, -3"
    )
    yield lanewise(
        "cndmask_b32",
        U32,
        [U32, U32, BIT],
        lambda a, b, c: b % 2**31 if c else a ^ 2**31,
        operands="v8, -v2, |v4|, vcc",
    )
    halves = Pair(U16)
    yield lanewise(
        "mad_u16",
        halves,
        [halves] * 4,
        lambda a, b, c, old: [old[0], a[1] * b[0] + c[1]],
        accumulates=True,
        suffix="op_sel:[1,0,1,1]",
    )
    yield effect("v_sad_u8 v8, v2, v4, v6 clamp", expect=faults(FAULT_UNSUPPORTED))


def mode_cases():
    for kind, shift in ((F32, 0), (F16, 2), (F64, 2)):
        ordinary = limited(kind, (1, -1 / 3, 0.1), lambda rng: rng.uniform(-9, 9))
        for mode, rounding in enumerate((round, math.ceil, math.floor, math.trunc)):
            def product(a, b, kind=kind, rounding=rounding):
                return kind.value(kind.encode(Fraction(a) * Fraction(b), rounding))
            yield lanewise(f"mul_{kind.name}", kind, [ordinary] * 2, product,
                           mode=DEFAULT_MODE | mode << shift)
    yield lanewise(
        "mul_f32", F32, [F32] * 2, flushing(lambda a, b: a * b), mode=DEFAULT_MODE & ~0x30
    )
    yield lanewise("cmp_eq_f32", None, [F32] * 2, None, mode=DEFAULT_MODE & ~0x30,
                   mask=lambda a, b: F32.flushed(a) == F32.flushed(b))
    for kind in (F16, F64):
        def flushed_sum(a, b, kind=kind):
            return kind.flushed(kind.rounded(kind.flushed(a) + kind.flushed(b)))
        yield lanewise(f"add_{kind.name}", kind, [kind] * 2, flushed_sum, mode=DEFAULT_MODE & ~0xC0)
    yield effect(
        "v_add_f16 v8, v2, v4",
        {},
        {"mode": DEFAULT_MODE | 1 << 23},
        expect=faults(FAULT_UNSUPPORTED),
    )


def sdwa_cases():
    for name, (low, width) in SELECTS.items():
        def field(word, low=low, width=width):
            return word >> low & 2**width - 1

        yield lanewise("sub_u32_sdwa", U32, [U32] * 2,
                       lambda a, b, f=field, width=width: signed(f(a), width) - f(b),
                       operands="v8, sext(v2), v4", suffix=f"src0_sel:{name} src1_sel:{name}")
        for unused in ("PAD", "SEXT", "PRESERVE"):
            def insert(a, old, low=low, width=width, unused=unused):
                kept = old & ~(2**width - 1 << low) if unused == "PRESERVE" else 0
                return (signed(a, width) if unused == "SEXT" else a % 2**width) << low | kept
            yield lanewise("mov_b32_sdwa", U32, [U32] * 2, insert, accumulates=True,
                           suffix=f"dst_sel:{name} dst_unused:UNUSED_{unused}")
    yield lanewise("mul_f16_sdwa", F16, [Pair(F16)], lambda a: -abs(a[1]) * 2,
                   operands="v8, -|v2|, 2.0", suffix="src0_sel:WORD_1 src1_sel:DWORD", archs=CDNA)
    yield lanewise(
        "cmp_lt_u32_sdwa",
        None,
        [U32] * 2,
        None,
        suffix="src0_sel:BYTE_3 src1_sel:BYTE_1",
        mask=lambda a, b: fields(a, 8)[3] < fields(b, 8)[1],
    )


def crossing(text, function, **options):
    """`function(before, lane)` is what v8 gets in an active lane, or None if it is left alone."""
    def model(state, turn, rng):
        state.exec = (ALL, 0, rng.getrandbits(64))[turn]
        yield
        for lane, value in [(lane, function(state, lane)) for lane in state.active()]:
            if value is not None:
                state.set(8, lane, value, 2 if "v[8:9]" in text else 1)
    return Case(text, model, 3, **options)


def shifted(lanes, count):
    return [lanes[i + count] if 0 <= i + count < len(lanes) else None for i in range(len(lanes))]


def in_groups(size, function):
    return [
        lane for first in range(0, 64, size) for lane in function(list(range(first, first + size)))
    ]


def dpp_cases():
    patterns = {
        "quad_perm:[2,0,3,3]": in_groups(4, lambda quad: [quad[i] for i in (2, 0, 3, 3)]),
        "row_shl:3": in_groups(16, lambda row: shifted(row, 3)),
        "row_shr:15": in_groups(16, lambda row: shifted(row, -15)),
        "row_ror:5": in_groups(16, lambda row: row[-5:] + row[:-5]),
        "wave_shl:1": shifted(LANES, 1), "wave_rol:1": [*LANES[1:], 0],
        "wave_shr:1": shifted(LANES, -1), "wave_ror:1": [63, *LANES[:-1]],
        "row_mirror": in_groups(16, reversed), "row_half_mirror": in_groups(8, reversed),
        "row_bcast:15": [*LANES[:16]] + [15] * 16 + [31] * 16 + [47] * 16,
        "row_bcast:31": [*LANES[:32]] + [31] * 32,
        "row_newbcast:6": in_groups(16, lambda row: [row[6]] * 16),
    }
    for control, sources in patterns.items():
        for rows, banks, zero in ((15, 15, False), (15, 15, True), (0xA, 0xD, True)):
            def difference(state, lane, sources=sources, rows=rows, banks=banks, zero=zero):
                valid = sources[lane] is not None and state.exec >> sources[lane] & 1
                if not (rows >> lane // 16 & banks >> lane // 4 % 4 & 1 and (valid or zero)):
                    return None
                return (state.get(8, sources[lane]) if valid else 0) - state.get(4, lane)
            yield crossing(f"v_sub_u32_dpp v8, v8, v4 {control} row_mask:{rows} bank_mask:{banks}"
                           + " bound_ctrl:1" * zero, difference)
    yield crossing("v_mov_b64_dpp v[8:9], v[2:3] row_newbcast:1 bound_ctrl:1",
                   lambda state, lane: pulled(state, 2, lane // 16 * 16 + 1, 2))


def pulled(state, register, lane, words=1):
    return state.get(register, lane, words) if state.exec >> lane & 1 else 0


def pushed(state, lane):
    senders = [other for other in state.active() if (state.get(2, other) + 8) // 4 % 64 == lane]
    return state.get(4, senders[-1]) if senders else 0


def with_lanes(text, change):
    def model(state, turn, rng):
        state.exec = (ALL, rng.getrandbits(64) << 9 & ALL, 0)[turn]
        state.set_scalar(2, (0, 63, 70)[turn])
        yield
        change(state)
    return Case(text, model, 3)


def moving(*moves):
    def change(state):
        for lane in state.active():
            for target, value in [(target, state.get(source, lane)) for target, source in moves]:
                state.set(target, lane, value)
    return change


def cross_lane_cases():
    yield crossing("ds_bpermute_b32 v8, v2, v8 offset:8",
                   lambda state, lane: pulled(state, 8, (state.get(2, lane) + 8) // 4 % 64))
    yield crossing("ds_permute_b32 v8, v2, v4 offset:8", pushed)
    for pattern, sources in (
        ("QUAD_PERM,1,1,3,0", in_groups(4, lambda q: [q[1], q[1], q[3], q[0]])),
        ("REVERSE,8", in_groups(8, reversed)),
        ("SWAP,16", in_groups(32, lambda half: half[16:] + half[:16])),
        ("BROADCAST,32,5", in_groups(32, lambda half: [half[5]] * 32)),
        ("ROTATE,0,3", in_groups(32, lambda half: [*half[3:], *half[:3]])),
        ("ROTATE,1,3", in_groups(32, lambda half: [*half[-3:], *half[:-3]])),
        ("FFT,0", in_groups(32, lambda half: [half[int(f"{i:05b}"[::-1], 2)] for i in range(32)])),
    ):
        yield crossing(f"ds_swizzle_b32 v8, v2 offset:swizzle({pattern})",
                       lambda state, lane, sources=sources: pulled(state, 2, sources[lane]))
    yield crossing("v_sub_u32 v8, s3, v2", lambda state, lane: state.scalar(3) - state.get(2, lane))
    yield crossing("v_lshlrev_b64 v[8:9], 1, s[4:5]", lambda state, lane: 2 * state.scalar(4, 2))
    yield with_lanes(
        "v_readfirstlane_b32 s8, v2",
        lambda state: state.set_scalar(8, state.get(2, min(state.active(), default=0))),
    )
    yield with_lanes("v_readlane_b32 s8, v2, s2",
                     lambda state: state.set_scalar(8, state.get(2, state.scalar(2) % 64)))
    yield with_lanes(
        "v_writelane_b32 v8, 7, s2", lambda state: state.set(8, state.scalar(2) % 64, 7)
    )
    yield with_lanes(
        "v_cmp_gt_u32 s[8:9], v2, v4",
        lambda state: state.set_scalar(
            8,
            joined(
                [
                    lane in state.active() and state.get(2, lane) > state.get(4, lane)
                    for lane in LANES
                ],
                1,
            ),
            2,
        ),
    )
    for group in (16, 32):
        def swap_groups(state, turn, rng, group=group):
            yield
            for lane in (lane for lane in LANES if not lane & group):
                even, odd = state.get(2, lane), state.get(8, lane + group)
                state.set(2, lane, odd)
                state.set(8, lane + group, even)
        yield Case(f"v_permlane{group}_swap_b32 v8, v2", swap_groups, 1)
    yield with_lanes("v_swap_b32 v8, v2", moving((8, 2), (2, 8)))
    yield with_lanes("v_accvgpr_read_b32 v8, a2", moving((8, ACCUMULATOR + 2)))
    yield with_lanes("v_accvgpr_write_b32 a8, v2", moving((ACCUMULATOR + 8, 2)))
    yield with_lanes("v_accvgpr_mov_b32 a8, a2", moving((ACCUMULATOR + 8, ACCUMULATOR + 2)))


def cases():
    yield from operand_cases()
    yield from mode_cases()
    yield from sdwa_cases()
    yield from dpp_cases()
    yield from cross_lane_cases()
