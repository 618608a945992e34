"""Scalar arithmetic and control flow."""

import operator
import time

from isa.machine import (
    ALL,
    ARCHS,
    CODE,
    DEFAULT_MODE,
    EXEC,
    FAULT_JUMP,
    FAULT_TRAP,
    FAULT_UNSUPPORTED,
    FAULTED,
    LANES,
    M0,
    VCC,
    WAITING,
    Case,
    registers,
)
from isa.values import I32, I64, U32, U64, Integer, fields, joined, signed

NONZERO = "SCC is set if the result is"
RELATIONS = {"eq": operator.eq, "lg": operator.ne, "gt": operator.gt, "ge": operator.ge,
             "lt": operator.lt, "le": operator.le}
LOGIC = {"and": lambda a, b: a & b, "or": lambda a, b: a | b, "xor": lambda a, b: a ^ b,
         "andn2": lambda a, b: a & ~b, "orn2": lambda a, b: a | ~b, "nand": lambda a, b: ~(a & b),
         "nor": lambda a, b: ~(a | b), "xnor": lambda a, b: ~(a ^ b)}

FIELD = Integer(32, False)
FIELD.edges = [offset | width << 16 for offset in (0, 5, 63) for width in (0, 7, 32, 64)]
FIELD.sample = lambda rng: rng.randrange(64) | rng.randrange(66) << 16


def arithmetic(name, result, sources, function, scc=None, *, stateful=False, immediate=None,
               operands=None, ulps=0):
    """A stateful function also gets SCC and the old result. With `immediate`, s8 is the source."""
    places = [8] if immediate is not None else [2, 4]
    words = [registers("s", 8, result.words)] if result and immediate is None else []
    words += [registers("s", place, kind.words) for place, kind in zip(places, sources)]
    words += [] if immediate is None else [hex(immediate & 0xFFFF)]
    mnemonic = name if name.startswith("v_") else f"s_{name}"
    edge_turns = 12**len(sources)

    def model(state, turn, rng):
        values = []
        for i, (place, kind) in enumerate(zip(places, sources)):
            bits = kind.edges[turn // 12**i % 12] if turn < edge_turns else kind.sample(rng)
            if turn == edge_turns and immediate is not None:
                bits = immediate
            state.set_scalar(place, bits, kind.words)
            values.append(kind.value(bits))
        state.scc = rng.getrandbits(1)
        actual = yield
        values += [] if immediate is None else [immediate]
        values += [state.scc, state.scalar(8, result.words)] if stateful else []
        value = function(*values)
        if result:
            wanted, got = result.encode(value), actual.scalar(8, result.words)
            state.set_scalar(8, got if result.agree(got, wanted, ulps) else wanted, result.words)
        if scc is NONZERO:
            state.scc = result.encode(value) != 0
        elif scc:
            state.scc = scc(value, *values)

    return Case(f"{mnemonic} {operands or ', '.join(words)}", model, edge_turns + 6, archs=ARCHS)


def beyond(kind):
    return lambda value, *_: not kind.low <= value <= kind.high


def itself(value, *_):
    return value


def binary(value, kind):
    return format(value % 2**kind.bits, f"0{kind.bits}b")


def extract(kind):
    def function(value, field):
        width = field >> 16 & 127
        value = value >> field % kind.bits & 2**width - 1
        return signed(value, width) if kind.is_signed and width else value
    return function


def sized_cases(u, i):
    n, b = u.bits, f"b{u.bits}"
    for name, function in LOGIC.items():
        yield arithmetic(f"{name}_{b}", u, [u, u], function, NONZERO)
    yield arithmetic(f"mov_{b}", u, [u], itself)
    yield arithmetic(f"not_{b}", u, [u], operator.invert, NONZERO)
    yield arithmetic(f"cmov_{b}", u, [u], lambda a, scc, old: a if scc else old, stateful=True)
    yield arithmetic(f"cselect_{b}", u, [u, u], lambda a, c, scc, _: a if scc else c, stateful=True)
    yield arithmetic(f"lshl_{b}", u, [u, U32], lambda a, c: a << c % n, NONZERO)
    yield arithmetic(f"lshr_{b}", u, [u, U32], lambda a, c: a >> c % n, NONZERO)
    yield arithmetic(f"ashr_i{n}", i, [i, U32], lambda a, c: a >> c % n, NONZERO)
    yield arithmetic(f"bfm_{b}", u, [U32, U32], lambda a, c: 2**(a % n) - 1 << c % n)
    for kind in (u, i):
        yield arithmetic(f"bfe_{kind.name}", kind, [kind, FIELD], extract(kind), NONZERO)
    yield arithmetic(f"brev_{b}", u, [u], lambda a: int(binary(a, u)[::-1], 2))
    yield arithmetic(f"wqm_{b}", u, [u],
                     lambda a: joined([15 * bool(quad) for quad in fields(a, 4, n)], 4), NONZERO)
    yield arithmetic(
        f"quadmask_{b}", u, [u], lambda a: joined(map(bool, fields(a, 4, n)), 1), NONZERO
    )
    yield arithmetic(f"flbit_i32_{b}", U32, [u], lambda a: binary(a, u).find("1"))
    yield arithmetic("flbit_i32" if n == 32 else "flbit_i32_i64", U32, [i],
                     lambda a: binary(a, u).find("0" if a < 0 else "1"))
    for bit in (0, 1):
        yield arithmetic(f"bcnt{bit}_i32_{b}", U32, [u],
                         lambda a, bit=bit: binary(a, u).count(str(bit)), NONZERO)
        yield arithmetic(f"ff{bit}_i32_{b}", U32, [u],
                         lambda a, bit=bit: binary(a, u)[::-1].find(str(bit)))
        yield arithmetic(
            f"bitset{bit}_{b}",
            u,
            [U32],
            lambda a, _, old, bit=bit: old & ~(1 << a % n) | bit << a % n,
            stateful=True,
        )
        yield arithmetic(f"bitcmp{bit}_{b}", None, [u, U32],
                         lambda a, c, bit=bit: a >> c % n & 1 == bit, itself)


def word_cases():
    for kind in (U32, I32):
        pair = [kind, kind]
        yield arithmetic(f"add_{kind.name}", kind, pair, operator.add, beyond(kind))
        yield arithmetic(f"sub_{kind.name}", kind, pair, operator.sub, beyond(kind))
        yield arithmetic(f"min_{kind.name}", kind, pair, min, lambda _, a, b: a < b)
        yield arithmetic(f"max_{kind.name}", kind, pair, max, lambda _, a, b: a >= b)
        yield arithmetic(f"mul_hi_{kind.name}", kind, pair, lambda a, b: a * b >> 32)
        for name, relation in RELATIONS.items():
            yield arithmetic(f"cmp_{name}_{kind.name}", None, pair, relation, itself)
            yield arithmetic(f"cmpk_{name}_{kind.name}", None, [kind], relation, itself,
                             immediate=-2 if kind.is_signed else 0xFFFE)
    pair = [U32, U32]
    for name in ("eq", "lg"):
        yield arithmetic(f"cmp_{name}_u64", None, [U64, U64], RELATIONS[name], itself)
    yield arithmetic(
        "addc_u32", U32, pair, lambda a, b, c, _: a + b + c, beyond(U32), stateful=True
    )
    yield arithmetic(
        "subb_u32", U32, pair, lambda a, b, c, _: a - b - c, beyond(U32), stateful=True
    )
    for name, function in (
        ("add_nc", operator.add),
        ("sub_nc", operator.sub),
        ("mul", operator.mul),
    ):
        yield arithmetic(f"{name}_u64", U64, [U64, U64], function)
    yield arithmetic("mul_i32", I32, [I32, I32], operator.mul)
    yield arithmetic("abs_i32", I32, [I32], abs, NONZERO)
    yield arithmetic("absdiff_i32", I32, [I32, I32], lambda a, b: abs(signed(a - b, 32)), NONZERO)
    for n in range(1, 5):
        yield arithmetic(f"lshl{n}_add_u32", U32, pair, lambda a, b, n=n: a * 2**n + b, beyond(U32))
    for name, (x, y) in {"ll": (0, 0), "lh": (0, 1), "hl": (1, 0), "hh": (1, 1)}.items():
        yield arithmetic(f"pack_{name}_b32_b16", U32, pair,
                         lambda a, b, x=x, y=y: joined([fields(a, 16)[x], fields(b, 16)[y]], 16))
    for n in (8, 16):
        yield arithmetic(f"sext_i32_i{n}", I32, [U32], lambda a, n=n: signed(a, n))
    yield arithmetic("bitreplicate_b64_b32", U64, [U32], lambda a: 3 * joined(fields(a, 1), 2))
    for k in (-32768, 32767):
        yield arithmetic("movk_i32", I32, [I32], lambda _, b: b, immediate=k)
        yield arithmetic("cmovk_i32", I32, [I32], lambda a, b, scc, _: b if scc else a,
                         stateful=True, immediate=k)
        yield arithmetic("addk_i32", I32, [I32], operator.add, beyond(I32), immediate=k)
        yield arithmetic("mulk_i32", I32, [I32], operator.mul, immediate=k)


def on_exec(name, function, words):
    def model(state, turn, rng):
        source, old = ([0, ALL, rng.getrandbits(64)][choice] for choice in divmod(turn, 3))
        state.set_scalar(2, source, 2)
        state.exec = old
        yield
        state.set_scalar(EXEC, function(source, old), words)
        state.set_scalar(8, old if "save" in name else state.exec, words)
        state.scc = state.scalar(EXEC, words) != 0
    return Case(f"s_{name}_b{32 * words} {registers('s', 8, words)}, {registers('s', 2, words)}",
                model, 9, archs=ARCHS)


def effect(text, after=None, before=None, **options):
    """`before` and `after` give scalar registers by number, and other parts by name."""
    def assign(state, values):
        for key, value in (values or {}).items():
            if isinstance(key, str):
                setattr(state, key, value)
            else:
                state.set_scalar(key, value)

    def model(state, turn, rng):
        assign(state, before)
        yield
        assign(state, after)
    return Case(text, model, 1, **options)


def faults(kind, **more):
    return {"status": FAULTED, "fault_kind": kind, **more}


def clock(name, megahertz):
    def model(state, turn, rng):
        start = time.monotonic_ns() * megahertz // 1000
        ticks = (yield).scalar(8, 2)
        end = time.monotonic_ns() * megahertz // 1000
        state.set_scalar(8, ticks if start <= ticks <= end else start, 2)
    return Case(f"{name} s[8:9]", model)


def branch_cases():
    mark = "s_mov_b32 s20, 1"
    for name, false, true in (("scc", {"scc": 0}, {"scc": 1}),
                              ("vcc", {VCC: 0, VCC + 1: 0}, {VCC: 0, VCC + 1: 1 << 31}),
                              ("exec", {"exec": 0}, {"exec": 1 << 63})):
        zero, nonzero = ("0", "1") if name == "scc" else ("z", "nz")
        for suffix, taken, not_taken in ((zero, false, true), (nonzero, true, false)):
            yield effect(f"s_cbranch_{name}{suffix} 1; {mark}", {}, taken)
            yield effect(f"s_cbranch_{name}{suffix} 1; {mark}", {20: 1}, not_taken)
    yield effect(f"s_branch 2; {mark}; s_endpgm; s_branch -3", {20: 1})
    yield effect(f"s_endpgm; {mark}")
    yield effect("s_getpc_b64 s[8:9]", {8: CODE + 4, 9: 0})
    yield effect(f"s_call_b64 s[8:9], 1; {mark}", {8: CODE + 4, 9: 0})
    yield effect(f"s_setpc_b64 s[8:9]; {mark}", {}, {8: CODE + 8, 9: 0})
    yield effect(f"s_swappc_b64 s[8:9], s[8:9]; {mark}", {8: CODE + 4}, {8: CODE + 8, 9: 0})
    for target in (0, CODE + 2, CODE + 320):
        yield effect("s_setpc_b64 s[8:9]", {}, {8: target, 9: 0}, expect=faults(
            FAULT_JUMP, fault_address=target, pc=CODE, instruction="s_setpc_b64"))
    yield effect("s_trap 2", {}, {"exec": 0x30}, expect=faults(FAULT_TRAP, fault_lane=4))
    yield effect("s_sethalt 5", expect=faults(FAULT_TRAP))
    yield effect(f"s_sethalt 0; {mark}", {20: 1})
    yield effect(f"s_trap 3; {mark}", {20: 1})
    yield effect(f"s_sleep 1; {mark}", expect={"status": WAITING, "pc": CODE + 4})
    yield effect(f"s_sendmsg sendmsg(MSG_INTERRUPT); {mark}", {20: 1}, expect={"interrupts": 1})
    for text in ("s_nop 3", "s_wakeup", "s_waitcnt vmcnt(0)", "s_setprio 3", "s_icache_inv",
                 "s_incperflevel 1", "s_decperflevel 1", "s_ttracedata", "s_barrier", "v_nop",
                 "ds_nop", "s_dcache_inv", "s_dcache_wb", "s_dcache_inv_vol", "s_dcache_wb_vol",
                 "buffer_wbl2", "buffer_invl2", "buffer_inv sc1", "buffer_wbinvl1",
                 "buffer_wbinvl1_vol"):
        yield effect(f"{text}; {mark}", {20: 1})


def indexed_move(text, destination, source, m0):
    def model(state, turn, rng):
        state.set_scalar(2, 0x105)
        state.set_scalar(M0, 0x1003)
        state.mode |= 0 if "idx_on" in text else 1 << 27
        yield
        state.set_scalar(M0, m0)
        state.mode &= ~(1 << 27)
        for lane in LANES:
            state.set(destination, lane, state.get(source, lane))
    return Case(f"{text}; v_mov_b32 v20, v2; s_set_gpr_idx_off", model, 1)


def register_cases():
    yield effect("s_getreg_b32 s8, hwreg(HW_REG_MODE, 4, 5)", {8: 0x1F})
    yield effect("s_getreg_b32 s8, hwreg(HW_REG_SH_MEM_BASES)", {8: 0x10002})
    yield effect("s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s2", {"mode": 0x3D0}, {2: 0xFD})
    yield effect("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 7", {"mode": 0x3FC})
    yield effect("s_getreg_b32 s8, hwreg(HW_REG_TRAPSTS)", expect=faults(FAULT_UNSUPPORTED))
    yield effect("s_movrels_b32 s8, s2", {8: 7}, {M0: 3, 5: 7})
    yield effect("s_movrels_b64 s[8:9], s[2:3]", {8: 7, 9: 1}, {M0: 2, 4: 7, 5: 1})
    yield effect("s_movreld_b32 s8, s2", {11: 7}, {M0: 3, 2: 7})
    yield effect("s_movreld_b64 s[8:9], s[2:3]", {10: 7, 11: 1}, {M0: 2, 2: 7, 3: 1})
    yield effect("s_movreld_b32 s8, s2", {}, {M0: -1}, expect=faults(FAULT_UNSUPPORTED))
    yield indexed_move("s_set_gpr_idx_on s2, gpr_idx(DST)", 25, 2, 0x8005)
    yield indexed_move("s_set_gpr_idx_idx s2", 20, 7, 0x1005)
    yield indexed_move("s_set_gpr_idx_mode gpr_idx(SRC0,DST)", 23, 5, 0x9003)
    yield indexed_move("s_set_gpr_idx_off", 20, 2, 0x1003)
    yield clock("s_memtime", 1700)
    yield clock("s_memrealtime", 100)
    for source, value in (("-16", -16), ("64", 64), ("0.5", 0x3FE << 52), ("0x80000000", 2**31),
                          ("src_shared_base", 1 << 48), ("src_private_base", 2 << 48)):
        yield effect(f"s_mov_b64 s[8:9], {source}", {8: value, 9: value >> 32})
    yield effect("s_mov_b32 s8, src_scc", {8: 1}, {"scc": 1})
    yield effect("s_mov_b32 s8, src_execz", {8: 1}, {EXEC: 0, EXEC + 1: 0})
    yield effect("s_mov_b32 s8, src_vccz", {8: 0}, {VCC: 0, VCC + 1: 1})
    yield effect("s_sendmsg 2", expect=faults(FAULT_UNSUPPORTED))
    yield effect("s_set_gpr_idx_on s2, gpr_idx(DST); v_mov_b32 v8, v2",
                 {M0: 0x80FF, "mode": DEFAULT_MODE | 1 << 27}, {M0: 0, 2: 255},
                 expect=faults(FAULT_UNSUPPORTED, instruction="v_mov_b32"))
    yield effect("s_setkill 1", expect=faults(FAULT_UNSUPPORTED, instruction="s_setkill"))
    yield effect("s_nop 0; .long 0xffffffff",
                 expect=faults(FAULT_UNSUPPORTED, instruction="0xffffffff", pc=CODE + 4))


def cases():
    yield from sized_cases(U32, I32)
    yield from sized_cases(U64, I64)
    yield from word_cases()
    logic = LOGIC | {"andn1": lambda a, b: ~a & b, "orn1": lambda a, b: ~a | b}
    for words in (1, 2):
        yield from (on_exec(f"{name}_saveexec", logic[name], words) for name in logic)
        yield from (on_exec(f"{name}_wrexec", logic[name], words) for name in ("andn1", "andn2"))
    yield from branch_cases()
    yield from register_cases()
