"""Loads, stores and atomics, through every way of forming an address."""

from dataclasses import dataclass

from isa.machine import (
    ACCUMULATOR,
    ALL,
    ARCHS,
    FAULT_MEMORY,
    FAULT_MISALIGNED,
    FAULT_SCRATCH,
    FAULT_UNSUPPORTED,
    LANES,
    M0,
    MEMORY,
    PRIVATE,
    PRIVATE_SIZE,
    SHARED,
    WAITING,
    Case,
    read,
    registers,
    write,
)
from isa.scalar_cases import effect, faults
from isa.values import joined, signed


@dataclass(frozen=True)
class Route:
    """A way to address memory. `aim(state, lane, offset)` sets the registers that reach it."""

    prefix: str
    address: str  # the operands before the data
    rest: str  # and after
    space: str
    aim: object
    archs: tuple = ARCHS

    def place(self, lane, offset):
        return offset + lane * PRIVATE_SIZE if self.space == "scratch" else offset


def pointer(base):
    return lambda state, lane, offset: state.set(2, lane, base + offset, 2)


def from_scalar(base, words, bias):
    def aim(state, lane, offset):
        state.set_scalar(4, base, words)
        state.set(2, lane, offset + bias)
    return aim


def set_buffer(state, base, records, stride=0, scalar_offset=0):
    checks = 1 if stride else 3  # RDNA is told to check the index, or the offset
    state.set_scalar(4, base | stride << 48 | records << 64 | checks << 124, 4)
    state.set_scalar(2, scalar_offset)


def in_buffer(state, lane, offset):
    set_buffer(state, MEMORY - 20, 2**20, scalar_offset=12)
    state.set(2, lane, offset)


def in_records(state, lane, offset):
    set_buffer(state, MEMORY, 2**20, stride=24)
    state.set(2, lane, joined(divmod(offset, 24), 32), 2)


def in_private_buffer(state, lane, offset):
    state.set_scalar(4, joined([0, 2**31, 2**32 - 1, 7 << 21], 32), 4)
    state.set_scalar(2, 8 * state.size)
    state.set(2, lane, offset - 12)


GLOBAL = Route("global", "v[2:3]", ", off offset:-8", "memory", pointer(MEMORY + 8))
FLAT = Route("flat", "v[2:3]", " offset:4095", "memory", pointer(MEMORY - 4095))
FLAT_LDS = Route("flat", "v[2:3]", "", "lds", pointer(SHARED))
BUFFER = Route("buffer", "v2", ", s[4:7], s2 offen offset:8", "memory", in_buffer)
SCRATCH = Route("scratch", "v2", ", off offset:-4", "scratch", from_scalar(0, 1, 4))
LDS = Route("ds", "v2", " offset:40000", "lds", from_scalar(0, 1, -40000))
OTHER_ROUTES = [
    FLAT_LDS,
    Route("flat", "v[2:3]", "", "scratch", pointer(PRIVATE)),
    Route(
        "global", "v2", ", s[4:5] offset:16", "memory", from_scalar(MEMORY - 16 - 2**31, 2, 2**31)
    ),
    Route(
        "scratch", "v2", ", s4", "scratch", from_scalar(8, 1, -8), ("gfx942", "gfx1100", "gfx1200")
    ),
    Route("buffer", "v[2:3]", ", s[4:7], s2 idxen offen", "memory", in_records),
    Route("buffer", "v2", ", s[4:7], s2 offen offset:4", "scratch", in_private_buffer),
]


def offsets(route, size, turn, rng):
    """Consecutive ones, consecutive ones that cross from window to window, and scattered ones."""
    if route.space == "scratch":
        return [rng.choice((0, PRIVATE_SIZE - size, 17)) for _ in LANES]
    if turn < 2:
        return [(0, 4095 - 20 * size)[turn] + lane * size for lane in LANES]
    return rng.sample(range(8192 - size, 0, -17), 64)


def transfer(route, name, size, is_load, convert=lambda value: value, bank="v"):
    words = (size + 3) // 4
    data, index = registers(bank, 8, words), 8 + ACCUMULATOR * (bank == "a")
    other_half = {"d16": 0xFFFF0000, "hi": 0xFFFF}.get(name.split("_")[-1], 0)
    order = (data, route.address) if is_load or route.prefix == "buffer" else (route.address, data)

    def model(state, turn, rng):
        state.exec = ALL if turn < 3 else rng.getrandbits(64) * (turn == 4)
        state.sram_ecc = turn % 2
        chosen = offsets(route, size, turn, rng)
        for lane in state.active():
            route.aim(state, lane, chosen[lane])
        yield
        memory = getattr(state, route.space)
        for lane in state.active():
            place = route.place(lane, chosen[lane])
            if is_load:
                zeroes = state.sram_ecc and state.generation == 9
                old = 0 if zeroes else state.get(index, lane) & other_half
                state.set(index, lane, convert(read(memory, place, size)) | old, words)
            else:
                write(memory, place, size, convert(state.get(index, lane, words)))
    return Case(
        f"{route.prefix}_{name} {', '.join(order)}{route.rest}", model, 5, archs=route.archs
    )


def transfer_cases(route):
    is_lds = route is LDS
    load, store = ("read", "write") if is_lds else ("load", "store")
    for size, name in ((1, "byte"), (2, "short")):
        bits = 8 * size
        for sign, extend in (("u", int), ("s", lambda value, bits=bits: signed(value, bits))):
            stem = f"read_{sign.replace('s', 'i')}{bits}" if is_lds else f"load_{sign}{name}"
            yield transfer(route, stem, size, True, extend)
            if (sign, size) != ("s", 2):
                stem = stem.replace("ushort", "short")
                yield transfer(route, f"{stem}_d16", size, True, lambda v, f=extend: f(v) & 0xFFFF)
                yield transfer(route, f"{stem}_d16_hi", size, True, lambda v, f=extend: f(v) << 16)
        stem = f"write_b{bits}" if is_lds else f"store_{name}"
        yield transfer(route, stem, size, False)
        yield transfer(route, f"{stem}_d16_hi", size, False, lambda value: value >> 16)
    for words in range(1, 5):
        name = f"b{32 * words}" if is_lds else "dword" + f"x{words}" * (words > 1)
        for bank in "va":
            yield transfer(route, f"{load}_{name}", 4 * words, True, bank=bank)
            yield transfer(route, f"{store}_{name}", 4 * words, False, bank=bank)


def two_places(words, stride, is_load):
    size, name = 4 * words, f"2{'st64' * (stride > 1)}_b{32 * words}"
    steps = (3, 1) if stride > 1 else (255, 64)
    first = 2 if is_load else 8  # a load overwrites its own address
    text = (f"ds_read{name} {registers('v', 2, 2 * words)}, v2" if is_load else
            f"ds_write{name} v2, {registers('v', 8, words)}, {registers('v', 8 + words, words)}")

    def model(state, turn, rng):
        state.exec = rng.getrandbits(64) if turn else ALL
        for lane in LANES:
            state.set(2, lane, lane * size)
        yield
        for lane in state.active():
            for i, step in enumerate(steps):
                place = (lane + step * stride) * size
                if is_load:
                    state.set(first + i * words, lane, read(state.lds, place, size), words)
                else:
                    write(state.lds, place, size, state.get(first + i * words, lane, words))
    return Case(f"{text} offset0:{steps[0]} offset1:{steps[1]}", model, archs=ARCHS)


def each_lane(text, before, after, **options):
    def model(state, turn, rng):
        for lane in range(state.size):
            before(state, lane)
        yield
        for lane in range(state.size):
            after(state, lane)
    return Case(text, model, 1, **options)


def nothing(state, lane):
    pass


def set_m0(state, lane):
    state.set_scalar(M0, 0x100)


def load_to_lds(route, name, size):
    extend = (lambda value: signed(value, 8 * size)) if name[0] == "s" else int
    first = 0x100 + int(route.rest.partition("offset:")[2])

    def aim(state, lane):
        set_m0(state, lane)
        route.aim(state, lane, lane // 2)

    def copy(state, lane):
        value = read(getattr(state, route.space), route.place(lane, lane // 2), size)
        write(state.lds, first + (16 if size > 4 else 4) * lane, max(size, 4), extend(value))
    return each_lane(f"{route.prefix}_load_lds_{name} {route.address}{route.rest}", aim, copy)


def lds_cases():
    sizes = {"ubyte": 1, "sbyte": 1, "ushort": 2, "sshort": 2, "dword": 4}
    yield from (load_to_lds(route, *kind) for route in (GLOBAL, SCRATCH) for kind in sizes.items())
    yield from (load_to_lds(GLOBAL, f"dwordx{words}", 4 * words) for words in (3, 4))
    yield from (two_places(words, stride, is_load)
                for words in (1, 2) for stride in (1, 64) for is_load in (True, False))
    yield each_lane("ds_read_addtid_b32 v8 offset:8", set_m0,
                    lambda state, lane: state.set(8, lane, read(state.lds, 0x108 + 4 * lane, 4)))
    yield each_lane("ds_write_addtid_b32 v8 offset:8", set_m0,
                    lambda state, lane: write(state.lds, 0x108 + 4 * lane, 4, state.get(8, lane)))

    def column(state, lane):
        """Each lane names four halves, so that each 16 lanes name a matrix of four rows."""
        start = lane // 16 * 128 + lane % 16 * 2
        state.set(
            8, lane, joined([read(state.lds, start + 32 * row, 2) for row in range(4)], 16), 2
        )
    yield each_lane(
        "ds_read_b64_tr_b16 v[8:9], v2", lambda state, lane: state.set(2, lane, 8 * lane), column
    )

    def near_the_end(state, lane):
        state.set(2, lane, 8100 + 4 * lane)
    yield each_lane("ds_read_b32 v8, v2", near_the_end,
                    lambda state, lane: state.set(8, lane, read(state.lds, 8100 + 4 * lane, 4)))
    yield each_lane("ds_write_b32 v2, v8", near_the_end, lambda state, lane: (
        write(state.lds, 8100 + 4 * lane, 4, state.get(8, lane)) if lane < 23 else None))

    def waves_expected(others):
        return lambda state, lane: (state.set(2, lane, others), state.set_scalar(M0, 0))
    yield each_lane("ds_gws_init v2 gds; ds_gws_barrier v2 gds", waves_expected(0), nothing)
    yield each_lane("ds_gws_barrier v2 gds", waves_expected(1), nothing, expect={"status": WAITING})


def bounds_cases():
    def short_buffer(state, lane):
        set_buffer(state, MEMORY - 40, 140, scalar_offset=40)
        state.set(2, lane, 16 * lane)
        set_m0(state, lane)

    def inside(lane):
        return max(0, min(16, 100 - 16 * lane))
    yield each_lane(
        "buffer_load_dwordx4 v[2:5], v2, s[4:7], s2 offen",
        short_buffer,
        lambda state, lane: state.set(2, lane, read(state.memory, 16 * lane, inside(lane)), 4),
        archs=ARCHS,
    )
    yield each_lane(
        "buffer_store_dwordx4 v[8:11], v2, s[4:7], s2 offen",
        short_buffer,
        lambda state, lane: write(state.memory, 16 * lane, inside(lane), state.get(8, lane, 4)),
    )
    yield each_lane(
        "buffer_load_dword v2, s[4:7], s2 offen lds",
        short_buffer,
        lambda state, lane: write(
            state.lds, 0x100 + 4 * lane, 4, read(state.memory, 16 * lane, 4 * (lane < 7))
        ),
    )
    yield each_lane(
        "scratch_load_dword v8, off, s4 offset:4",
        from_scalar_only(8),
        lambda state, lane: state.set(8, lane, read(state.scratch, PRIVATE_SIZE * lane + 12, 4)),
        archs=ARCHS,
    )

    for text, address, kind, reported in (
        ("global_store_dword v[2:3], v8, off", MEMORY + 8192, FAULT_MEMORY, None),
        ("global_load_dwordx2 v[8:9], v[2:3], off", MEMORY + 8188, FAULT_MEMORY, None),
        ("global_load_dword v8, v[2:3], off", SHARED, FAULT_MEMORY, None),
        ("flat_load_ubyte v8, v[2:3]", MEMORY - 1, FAULT_MEMORY, None),
        ("flat_load_dword v8, v[2:3]", PRIVATE + PRIVATE_SIZE - 2, FAULT_SCRATCH, PRIVATE_SIZE - 2),
        ("flat_atomic_add v[2:3], v8", PRIVATE + PRIVATE_SIZE, FAULT_SCRATCH, PRIVATE_SIZE),
        ("global_atomic_add v[2:3], v8, off", 0, FAULT_MEMORY, None),
        ("global_atomic_add_x2 v[2:3], v[8:9], off", MEMORY + 4, FAULT_MISALIGNED, None),
    ):
        def aim(state, lane, address=address):
            state.exec = 1 << 37
            state.set(2, lane, address, 2)
        yield each_lane(text, aim, nothing, expect=faults(
            kind, fault_lane=37, fault_address=reported or address, instruction=text.split()[0]))
    yield effect("s_load_dword s8, s[2:3], 0", {}, {2: 64, 3: 0},
                 expect=faults(FAULT_MEMORY, fault_address=64))
    for name in ("load", "store"):
        swizzled_but_not_scratch = {5: 2**31, 7: 0}
        yield effect(f"buffer_{name}_dword v8, off, s[4:7], 0", {}, swizzled_but_not_scratch,
                     expect=faults(FAULT_UNSUPPORTED))


def from_scalar_only(offset):
    return lambda state, lane: state.set_scalar(4, offset)


def scalar_transfer(name, words, offset_text, offset):
    """The access crosses from one window to the next. A buffer ends after its third word."""
    is_buffer = "buffer" in name

    def model(state, turn, rng):
        set_buffer(state, MEMORY + 4092 - offset, offset + 12, scalar_offset=16)
        yield
        if "store" in name:
            write(state.memory, 4092, 4 * words, state.scalar(16, words))
        else:
            size = min(4 * words, 12) if is_buffer else 4 * words
            state.set_scalar(16, read(state.memory, 4092, size), words)
    return Case(f"s_{name}_dword{f'x{words}' * (words > 1)} {registers('s', 16, words)}, "
                f"{'s[4:7]' if is_buffer else 's[4:5]'}, {offset_text}", model, 1, archs=ARCHS)


def scalar_cases():
    for words in (1, 2, 4, 8, 16):
        for text, offset in (("0xffffc", 0xFFFFC), ("-8", -8), ("s2", 16), ("s2 offset:8", 24)):
            yield scalar_transfer("load", words, text, offset)
        yield scalar_transfer("buffer_load", words, "s2", 16)
        if words <= 4:
            yield scalar_transfer("store", words, "8", 8)


def cases():
    for route in (GLOBAL, FLAT, BUFFER, SCRATCH, LDS):
        yield from transfer_cases(route)
    for route in OTHER_ROUTES:
        for name, size in (("dword", 4), ("dwordx3", 12)):
            yield transfer(route, f"load_{name}", size, True)
            yield transfer(route, f"store_{name}", size, False)
    yield from lds_cases()
    yield from bounds_cases()
    yield from scalar_cases()
