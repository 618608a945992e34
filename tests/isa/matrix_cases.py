"""The matrix instructions. Each one's shape and types are read from its name."""

import math
import re

from isa.machine import ACCUMULATOR, ARCHS, Case, opcodes, registers
from isa.values import F16, F32, F64, I32, bfloat_bits, bfloat_value, float8_value, signed

NAME = re.compile(r"v_mfma_(\w32|f64)_(\d+)x\d+x(\d+)(?:_\d+b)?_?([a-z]+\d+)(?:_1k|_(\w+))?$")
BLOCKS = {
    (32, 1, "f32"): 2,
    (16, 1, "f32"): 4,
    (4, 4, "f64"): 4,
    (32, 2, "bf16"): 2,
    (16, 2, "bf16"): 4,
}
PATTERNS = [lambda lane: lane, lambda lane: lane % 32, lambda lane: lane | 32,
            lambda lane: lane + 16 & 63, *(lambda lane, n=n: lane % 16 + 16 * n for n in range(4))]


def block_count(name, size, depth, kind):
    if (size, depth, kind) in BLOCKS:
        return BLOCKS[size, depth, kind]
    if size == 4:
        return 16
    full_depth = 4 if kind in ("f16", "i8") or re.search("_1k|b_bf16", name) else None
    return 64 // size if depth == full_depth else 1


def element_value(kind, bits, flushes):
    if kind in ("fp8", "bf8"):
        return float8_value(kind, bits)
    if kind == "f16":
        return F16.flushed(F16.value(bits)) if flushes else F16.value(bits)
    if kind == "bf16":
        return F32.flushed(bfloat_value(bits)) if flushes else bfloat_value(bits)
    if kind == "i8":
        return signed(bits, 8)
    return (
        F64.value(bits) if kind == "f64" else F32.value(bits & ~0x1FFF if kind == "xf32" else bits)
    )


def element_bits(kind, has_edges, rng):
    """Values whose sums are exact, so that the order of adding them does not matter."""
    if kind == "i8":
        return rng.choice((0x80, 0x7F, 0xFF)) if has_edges else rng.getrandbits(8)
    if kind in ("fp8", "bf8"):
        return (
            0x80
            if has_edges and rng.random() < 0.01
            else rng.randrange(0x38, 0x50) | rng.choice((0, 0x80))
        )
    value = rng.randrange(-40, 40) / 4
    if has_edges:
        value = (
            rng.choice((math.inf, math.nan))
            if rng.random() < 0.02
            else rng.choice((0, 0, 2.0**-15, 1))
        )
    if kind == "xf32":
        return F32.encode(value) | rng.getrandbits(13) * math.isfinite(value) * (value != 0)
    return {"f16": F16.encode, "bf16": bfloat_bits, "f32": F32.encode, "f64": F64.encode}[kind](
        value
    )


def result_place(size, kind, block, i, j):
    """The item and the lane of D[i][j], written out for each shape as AMD documents them."""
    if kind is F64:
        return (i // 4, 16 * (i % 4) + j) if size == 16 else (0, 16 * i + 4 * block + j)
    if size == 32:
        return 16 * block + 4 * (i // 8) + i % 4, 32 * (i // 4 % 2) + j
    return (4 * block + i % 4, 16 * (i // 4) + j) if size == 16 else (i, 4 * block + j)


def multiply(name, arch, banks="vva", constant=None, cbsz=0, abid=0, blgp=0, negate=(1, 1, 1)):
    result_name, size, depth, a_kind, b_kind = NAME.match(name).groups()
    size, depth, kinds = int(size), int(depth), (a_kind, b_kind or a_kind)
    result = {"f32": F32, "f64": F64, "i32": I32}[result_name]
    blocks = block_count(name, size, depth, a_kind)
    width, per_lane = int(re.sub(r"\D", "", a_kind)), size * depth * blocks // 64
    words, result_words = width * per_lane // 32, size * size * blocks // 64 * result.words
    firsts = [first + ACCUMULATOR * (bank == "a") for first, bank in zip((2, 4, 32), banks)]
    flushes = arch == "gfx90a" and width == 16

    def read_matrix(state, source, block):
        def element(x, k):
            lane = x + size * (block + blocks * (k // per_lane))
            bits = state.get(firsts[source], PATTERNS[blgp * source](lane), words)
            return element_value(
                kinds[source], bits >> k % per_lane * width & 2**width - 1, flushes
            )
        return [[negate[source] * element(x, k) for k in range(depth)] for x in range(size)]

    def model(state, turn, rng):
        state.exec = rng.getrandbits(64)
        for lane in range(64):
            for source in (0, 1):
                parts = [
                    element_bits(kinds[source], turn == 1 and (source == 0 or a_kind == "i8"), rng)
                    for _ in range(per_lane)
                ]
                state.set(
                    firsts[source], lane, sum(p << i * width for i, p in enumerate(parts)), words
                )
            for item in range(0, result_words, result.words):
                addend = (
                    rng.choice(I32.edges) if result is I32 else result.encode(rng.randrange(-9, 9))
                )
                state.set(firsts[2] + item, lane, addend, result.words)
        actual = yield
        for block in range(blocks):
            rows = read_matrix(state, 0, block >> cbsz << cbsz | abid)
            columns = read_matrix(state, 1, block)
            for i in range(size):
                for j in range(size):
                    item, lane = result_place(size, result, block, i, j)
                    place = (firsts[2] + item * result.words, lane)
                    addend = constant or negate[2] * result.value(state.get(*place, result.words))
                    wanted = result.encode(
                        sum((a * b for a, b in zip(rows[i], columns[j])), addend)
                    )
                    got = actual.get(*place, result.words)
                    state.set(*place, got if result.agree(got, wanted, 0) else wanted, result.words)

    d = registers(banks[2], 32, result_words)
    controls = f"cbsz:{cbsz} abid:{abid} blgp:{blgp}" if result is not F64 else ""
    if -1 in negate:
        controls = f"neg:{[int(sign < 0) for sign in negate]}"
    return Case(f"{name} {d}, {registers(banks[0], 2, words)}, {registers(banks[1], 4, words)}, "
                f"{constant or d} {controls}", model, archs=(arch,))


def cases():
    for arch in ARCHS:
        for name in sorted(name for name in opcodes(arch) if name.startswith("v_mfma")):
            yield multiply(name, arch)
            if "16x16" in name:
                yield multiply(name, arch, "aav", constant=-2 if "i32" in name else -2.0)
    for blgp in range(1, 8):
        yield multiply("v_mfma_f32_16x16x1f32", "gfx90a", blgp=blgp)
    for cbsz, abid in ((1, 1), (2, 2), (4, 11)):
        yield multiply("v_mfma_f32_4x4x4_16b_f16", "gfx942", cbsz=cbsz, abid=abid)
    for negate in ((-1, 1, 1), (1, -1, -1)):
        yield multiply("v_mfma_f64_16x16x4_f64", "gfx942", negate=negate)
