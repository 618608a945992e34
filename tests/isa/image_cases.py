"""Image instructions and formatted buffer instructions."""

import itertools
import math

from isa.machine import LANES, MEMORY, Case, read, registers, write
from isa.values import F16, F32, U32, bounded, joined, signed

UNORM, SNORM, UINT, SINT, FLOAT = 0, 1, 4, 5, 7
DATA_FORMATS = {(1, 1): 1, (1, 2): 2, (2, 1): 3, (1, 4): 4, (2, 2): 5, (4, 1): 10, (2, 4): 11,
                (4, 2): 12, (4, 4): 14}
FORMATS = [(channels, size, number) for channels, size in DATA_FORMATS
           for number in (UINT, SINT, *(UNORM, SNORM) * (size < 4), *(FLOAT,) * (size > 1))]
TYPES = {(1, False): 8, (2, False): 9, (3, False): 10, (1, True): 12, (2, True): 13}
REPEAT, MIRROR, EDGE, BORDER = 0, 1, 2, 6
START, PITCH = 256, 96


def selects(channels):
    return joined([4 + i if i < channels else int(i == 3) for i in range(4)], 3)


def unpack(memory, offset, channels, size, number):
    """Four register values. With no offset, those of a texel outside the image."""
    stored = [read(memory, offset + i * size, size) if offset else 0 for i in range(channels)]
    top = 256**size - 1
    convert = {UINT: int, SINT: lambda v: signed(v, 8 * size) % 2**32,
               UNORM: lambda v: F32.encode(v / top),
               SNORM: lambda v: F32.encode(max(signed(v, 8 * size) / (top // 2), -1)),
               FLOAT: lambda v: F32.encode(F16.value(v)) if size == 2 else v}[number]
    return [*map(convert, stored), 0, 0][: max(3, channels)] + [
        1 if number in (UINT, SINT) else F32.encode(1)
    ]


def pack(memory, offset, values, channels, size, number):
    top = 256**size - 1
    for i, bits in enumerate([*values, 0, 0, 0][:channels]):
        real = 0 if math.isnan(F32.value(bits)) else F32.value(bits)
        write(
            memory,
            offset + i * size,
            size,
            {
                UINT: min(bits, top),
                SINT: bounded(signed(bits, 32), -top // 2, top // 2),
                UNORM: round(bounded(real, 0, 1) * top),
                SNORM: round(bounded(real, -1, 1) * (top // 2)),
                FLOAT: F16.encode(F32.value(bits)) if size == 2 else bits,
            }[number],
        )


def fill(state, form, rng):
    """Edge values in the data registers, and no NaN among the halves in memory."""
    if form[1:] == (2, FLOAT):
        state.memory[:] = bytes(state.memory).translate(bytes(byte & 0xFB for byte in range(256)))
    for lane, index in itertools.product(LANES, range(8, 12)):
        state.set(index, lane, rng.choice((U32 if form[2] in (UINT, SINT) else F32).edges))


def set_image(state, dimensions, is_array, channels, size, number):
    """Returns the extent of each coordinate, and a function from coordinates to an offset."""
    shape = [5, 4 if dimensions > 1 else 1, 3 if dimensions == 3 or is_array else 1]
    axes = [*range(dimensions), *[2] * is_array]
    base = MEMORY + START
    state.set_scalar(16, joined([
        base >> 8, base >> 40 | DATA_FORMATS[channels, size] << 20 | number << 26,
        shape[0] - 1 | shape[1] - 1 << 14, selects(channels) | TYPES[dimensions, is_array] << 28,
        shape[2] - 1 | PITCH // (channels * size) - 1 << 13, 0, 0, 0], 32), 8)
    strides = [channels * size, PITCH, PITCH * shape[1]]

    def offset(position):
        if all(0 <= x < shape[axis] for x, axis in zip(position, axes)):
            return START + sum(x * strides[axis] for x, axis in zip(position, axes))
        return None
    return [shape[axis] for axis in axes], offset


def image_transfer(name, mask):
    wanted = [i for i in range(4) if mask >> i & 1]

    def model(state, turn, rng):
        form = FORMATS[turn]
        fill(state, form, rng)
        extents, offset = set_image(state, *list(TYPES)[turn % len(TYPES)], *form)
        positions = [[rng.randrange(-1, extent + 1) for extent in extents] for _ in LANES]
        levels = [int("mip" in name and lane % 8 == 0) for lane in LANES]
        for lane in LANES:
            state.set(2, lane, joined([*positions[lane], levels[lane]], 32), 4)
        state.exec = rng.getrandbits(64) | rng.getrandbits(64)
        yield
        for lane in state.active():
            place = None if levels[lane] else offset(positions[lane])
            if "load" in name:
                values = unpack(state.memory, place, *form)
                state.set(8, lane, joined([values[i] for i in wanted], 32), len(wanted))
            elif place:
                pack(state.memory, place, [state.get(8 + i, lane) for i in range(4)], *form)
    return Case(
        f"image_{name} {registers('v', 8, len(wanted))}, v[2:5], s[16:23] dmask:{mask} unorm",
        model,
        len(FORMATS),
    )


def wrap(index, extent, mode):
    cycle = {REPEAT: [*range(extent)], MIRROR: [*range(extent), *reversed(range(extent))]}.get(mode)
    if cycle:
        return cycle[index % len(cycle)]
    return bounded(index, 0, extent - 1) if mode == EDGE else index


def sample():
    choices = list(
        itertools.product(TYPES, (REPEAT, MIRROR, EDGE, BORDER), (False, True), (False, True))
    )

    def taps(place, extent, mode, linear):
        if not linear:
            return [(wrap(math.floor(place), extent, mode), 1)]
        first, weight = divmod(place - 0.5, 1)
        return [
            (wrap(int(first), extent, mode), 1 - weight),
            (wrap(int(first) + 1, extent, mode), weight),
        ]

    def model(state, turn, rng):
        (dimensions, is_array), mode, linear, normalized = choices[turn]
        extents, offset = set_image(state, dimensions, is_array, 1, 4, FLOAT)
        state.set_scalar(
            24, joined([mode * 0o111 | (not normalized) << 15, 0, linear * 5 << 20], 32), 4
        )
        for place in range(START, START + 12 * PITCH, 4):
            write(state.memory, place, 4, F32.encode(rng.randrange(1, 99)))
        points = [
            [rng.randrange(-24, 40) / 16 * (1 if normalized else 4) for _ in extents] for _ in LANES
        ]
        for lane in LANES:
            state.set(2, lane, joined(map(F32.encode, points[lane]), 32), 4)
        yield
        for lane, point in enumerate(points):
            axes = [taps(x * (extent if normalized else 1), extent, mode, linear)
                    for x, extent in zip(point[:dimensions], extents)]
            axes += [[(wrap(round(point[-1]), extents[-1], EDGE), 1)]] * is_array
            state.set(8, lane, F32.encode(sum(
                math.prod(weight for _, weight in corner)
                * F32.value(unpack(state.memory, offset([x for x, _ in corner]), 1, 4, FLOAT)[0])
                for corner in itertools.product(*axes))))
    return Case("image_sample v8, v[2:5], s[16:23], s[24:27] dmask:1", model, len(choices))


def buffer_transfer(verb, count):
    def model(state, turn, rng):
        channels, size, number = form = FORMATS[turn]
        fill(state, form, rng)
        word = selects(channels) | number << 12 | DATA_FORMATS[channels, size] << 15
        state.set_scalar(4, MEMORY + START | channels * size << 48 | 50 << 64 | word << 96, 4)
        for lane in LANES:
            state.set(2, lane, 63 - lane)
        yield
        for lane in LANES:
            place = START + (63 - lane) * channels * size if 63 - lane < 50 else None
            if verb == "load":
                state.set(8, lane, joined(unpack(state.memory, place, *form)[:count], 32), count)
            elif place:
                pack(state.memory, place, [state.get(8 + i, lane) for i in range(count)], *form)
    return Case(
        f"buffer_{verb}_format_{'xyzw'[:count]} {registers('v', 8, count)}, v2, s[4:7], 0 idxen",
        model,
        len(FORMATS),
    )


def cases():
    for name in ("load", "load_mip", "store", "store_mip"):
        yield image_transfer(name, 15)
    yield image_transfer("load", 0b1010)
    yield sample()
    yield from (buffer_transfer(verb, count) for verb in ("load", "store") for count in range(1, 5))
