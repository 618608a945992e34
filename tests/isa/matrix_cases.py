"""The matrix instructions. Each one's shape and types are read from its name.

Where each element lies follows AMD's manuals and its matrix instruction calculator.
"""

import math
import operator
import re
from dataclasses import dataclass

from isa.machine import ACCUMULATOR, Case, generation, meanings, registers, wave_size
from isa.values import BF16, F16, F32, F64, I32, bounded, minifloat, signed

NAME = re.compile(
    r"v_([a-z]+)_(\w+?)_(\d+)x\d+x(\d+)(?:_(\d+)b)?_?([a-z]+\d+)(?:_1k|_(\w+)|f6f4)?$"
)
FLOATS = {"f16": F16, "bf16": BF16, "f32": F32, "f64": F64}
FORMATS = ("fp8", "bf8", "fp6", "bf6", "fp4")
PATTERNS = [lambda lane: lane, lambda lane: lane % 32, lambda lane: lane | 32,
            lambda lane: lane + 16 & 63, *(lambda lane, n=n: lane % 16 + 16 * n for n in range(4))]
A, B, INDEX, SCALES, D = 2, 10, 18, 20, 32  # their first registers


def width_of(kind):
    return int(re.sub(r"\D", "", kind))


@dataclass
class Product:
    name: str
    arch: str
    banks: str = "vvv"
    constant: float | None = None
    cbsz: int = 0
    abid: int = 0
    blgp: int = 0
    negate: tuple = (0, 0, 0)  # or, for RDNA's integers, which are signed
    choice: int = 0  # of a half of each result on RDNA 3, or of a set of sparse positions
    clamp: bool = False

    def __post_init__(self):
        canonical = meanings(self.arch)[self.name]
        family, result, size, depth, blocks, *kinds = NAME.match(canonical).groups()
        self.size, self.depth, self.blocks = int(size), int(depth), int(blocks or 1)
        if canonical.endswith("x2bf16"):
            self.blocks = 64 // self.size
        self.generation, self.lanes = generation(self.arch), wave_size(self.arch)
        self.sparse, self.result = family.startswith("s"), FLOATS.get(result, I32)
        self.has_formats = "f8f6f4" in canonical
        self.kinds = ((FORMATS[self.cbsz], FORMATS[self.blgp]) if self.has_formats
                      else (kinds[0], kinds[1] or kinds[0]))
        self.per_lane = (
            16 if self.generation == 11 else self.size * self.depth * self.blocks // self.lanes
        )
        self.firsts = [
            first + ACCUMULATOR * (bank == "a") for first, bank in zip((A, B, D), self.banks)
        ]

    def words(self, source):
        if source == 2:
            bits = 32 if self.generation == 11 else self.result.bits
            return self.size**2 * self.blocks // self.lanes * bits // 32
        return math.ceil(
            self.per_lane
            * width_of(self.kinds[source])
            / (64 if self.sparse and source == 0 else 32)
        )

    def input_place(self, source, block, x, k):
        """The lane that has an element, and its index there if the matrix were dense."""
        width = width_of(self.kinds[source])
        if self.generation == 11:
            return x, k
        if self.generation == 9:
            run = 16 if self.has_formats and width == 8 else self.per_lane
            groups = self.depth // self.per_lane
            return x + self.size * (block + self.blocks * (k // run % groups)), k // (
                run * groups
            ) * run + k % run
        if width == 16:
            run = 8 if self.sparse else 4
            groups = self.lanes // 16
            return x + 16 * (k // run % groups), k // (run * groups) * run + k % run
        half, rest = divmod(k, self.depth // 2)
        held = 32 * self.words(source) // width * (2 if self.sparse and source == 0 else 1)
        return x + 16 * half + 32 * (rest // held), rest % held

    def result_place(self, block, i, j):
        """The element and the lane of D[i][j]."""
        if self.generation == 11:
            register, group = divmod(i, self.lanes // 16)
            return (
                2 * register + self.choice if self.result.bits == 16 else register
            ), 16 * group + j
        if self.generation == 12:
            return (
                (i % 8, 16 * (i // 8) + j)
                if self.lanes == 32
                else (i % 4, 32 * (i // 4 % 2) + 16 * (i // 8) + j)
            )
        if self.result is F64:
            return (i // 4, 16 * (i % 4) + j) if self.size == 16 else (0, 16 * i + 4 * block + j)
        if self.size == 32:
            return 16 * block + 4 * (i // 8) + i % 4, 32 * (i // 4 % 2) + j
        return (4 * block + i % 4, 16 * (i // 4) + j) if self.size == 16 else (i, 4 * block + j)

    def value(self, source, bits):
        kind = self.kinds[source]
        if kind in FORMATS:
            return minifloat(kind, self.arch).value(bits)
        if kind.startswith("i"):
            return signed(bits, width_of(kind)) if kind == "i8" or self.negate[source] else bits
        value = F32.value(bits & ~0x1FFF) if kind == "xf32" else FLOATS[kind].value(bits)
        if self.arch == "gfx90a" and width_of(kind) == 16:
            value = FLOATS[kind].flushed(value)
        return -value if self.negate[source] else value

    def sample(self, source, has_edges, rng):
        """Values whose sums are exact, so that the order of adding them does not matter."""
        kind = self.kinds[source]
        if kind in ("fp8", "bf8"):
            is_edge = has_edges and rng.random() < 0.01
            return (
                rng.choice((0x80, 0x7C, 0x7F))
                if is_edge
                else rng.randrange(0x38, 0x50) | rng.choice((0, 0x80))
            )
        if kind not in FLOATS and kind != "xf32":
            return rng.getrandbits(width_of(kind))
        value = rng.randrange(-40, 40) / 4
        if has_edges:
            value = rng.choice((math.inf, math.nan) if rng.random() < 0.02 else (0, 0, 2.0**-15, 1))
        if kind == "xf32":
            return F32.encode(value) | rng.getrandbits(13) * math.isfinite(value) * (value != 0)
        return FLOATS[kind].encode(value)

    def fill(self, state, has_edges, rng):
        for lane in range(self.lanes):
            for source, kind in enumerate(self.kinds):
                width, words = width_of(kind), self.words(source)
                bits = sum(
                    self.sample(source, has_edges and source == 0, rng) << low
                    for low in range(0, 32 * words, width)
                )
                if self.generation == 11 and lane >= 16:
                    bits = state.get(self.firsts[source], lane % 16, words)
                state.set(self.firsts[source], lane, bits, words)
            state.set(
                INDEX,
                lane,
                sum(rng.choice((4, 8, 9, 12, 13, 14)) << low for low in range(0, 32, 4)),
            )
            state.set(
                SCALES, lane, sum(rng.randrange(125, 130) << low for low in range(0, 64, 8)), 2
            )
            state.set(
                self.firsts[2],
                lane,
                sum(
                    (
                        rng.choice(I32.edges)
                        if self.result is I32
                        else self.result.encode(rng.randrange(-9, 9))
                    )
                    << low
                    for low in range(0, 32 * self.words(2), self.result.bits)
                ),
                self.words(2),
            )

    def matrix(self, state, source, block):
        """A's rows, or B's columns."""
        width, words = width_of(self.kinds[source]), self.words(source)
        held = [state.get(self.firsts[source], lane, words) for lane in range(self.lanes)]

        def element(x, k):
            lane, index = self.input_place(source, block, x, k)
            if source == 1 and not self.has_formats:
                lane = PATTERNS[self.blgp](lane)
            if source == 0 and self.sparse:
                positions = (
                    state.get(INDEX, lane) >> self.choice * 64 * words // width + index // 4 * 4
                )
                pair = [positions & 3, positions >> 2 & 3]
                if index % 4 not in pair:
                    return 0
                index = index // 4 * 2 + pair.index(index % 4)
            value = self.value(source, held[lane] >> index * width & 2**width - 1)
            if "scale" in self.name:
                value *= 2.0 ** (
                    (state.get(SCALES + source, k // 32 * self.size + x) >> 8 + 8 * source & 255)
                    - 127
                )
            return value
        return [[element(x, k) for k in range(self.depth)] for x in range(self.size)]

    def model(self, state, turn, rng):
        state.exec = rng.getrandbits(64)
        self.fill(state, turn == 1, rng)
        actual = yield
        first, words, result = self.firsts[2], self.words(2), self.result
        sums, got = (
            [each.get(first, lane, words) for lane in range(self.lanes)] for each in (state, actual)
        )
        for block in range(self.blocks):
            shared = block if self.has_formats else block >> self.cbsz << self.cbsz | self.abid
            rows, columns = self.matrix(state, 0, shared), self.matrix(state, 1, block)
            for i, row in enumerate(rows):
                for j, column in enumerate(columns):
                    element, lane = self.result_place(block, i, j)
                    old, new = (
                        bits[lane] >> element * result.bits & 2**result.bits - 1
                        for bits in (sums, got)
                    )
                    total = sum(
                        map(operator.mul, row, column),
                        self.constant or (-1) ** self.negate[2] * result.value(old),
                    )
                    wanted = result.encode(
                        bounded(total, I32.low, I32.high) if self.clamp else total
                    )
                    sums[lane] ^= (
                        old ^ (new if result.agree(new, wanted, 0) else wanted)
                    ) << element * result.bits
        for lane, bits in enumerate(sums):
            state.set(first, lane, bits, words)

    def controls(self):
        signs = str(list(self.negate))
        if self.generation == 9:
            if self.result is F64:
                return f"neg:{signs}" * any(self.negate)
            return (
                "op_sel:[1,0,0] op_sel_hi:[0,1,0] " * ("scale" in self.name)
                + f"cbsz:{self.cbsz} "
                + f"abid:{self.abid or self.choice} " * (not self.has_formats)
                + f"blgp:{self.blgp}" * (not self.sparse)
            )
        words = [f"index_key:{self.choice}" if self.sparse else "op_sel:[0,0,1]"] * bool(
            self.choice
        )
        words += [f"neg_lo:{signs}"] * any(self.negate)
        words += [f"neg_hi:{[*self.negate[:2], 0]}"] * (any(self.negate) and self.result is not I32)
        return " ".join(words + ["clamp"] * self.clamp)

    def case(self):
        a, b, d = (
            registers(self.banks[i], first, self.words(i)) for i, first in enumerate((A, B, D))
        )
        last = f"v{INDEX}" if self.sparse else self.constant or d
        scales = f", v{SCALES}, v{SCALES + 1}" * ("scale" in self.name)
        return Case(
            f"{self.name} {d}, {a}, {b}, {last}{scales} {self.controls()}",
            lambda *arguments: self.model(*arguments),
            1 + (self.size < 32),
            archs=(self.arch,),
        )


def products(arch, pattern):
    return [
        name
        for name, meaning in meanings(arch).items()
        if meaning != "missing" and re.match(pattern, name)
    ]


def cdna_products():
    for arch in ("gfx90a", "gfx942", "gfx950"):
        for name in products(arch, "v_s?mfma(?!_ld)"):
            if arch != "gfx950" or name not in meanings("gfx942") or "16x16x32_fp8_bf8" in name:
                yield Product(name, arch, "vva")
    for name in products("gfx90a", "v_mfma.*16x16"):
        yield Product(name, "gfx90a", "aav", constant=-2 if "i32" in name else -2.0)
    yield Product("v_mfma_f32_16x16x16f16", "gfx908", "vva")
    for blgp in range(1, 8):
        yield Product("v_mfma_f32_16x16x1f32", "gfx90a", blgp=blgp)
    for cbsz, abid in ((1, 1), (2, 2), (4, 11)):
        yield Product("v_mfma_f32_4x4x4_16b_f16", "gfx942", cbsz=cbsz, abid=abid)
    for negate in ((1, 0, 0), (0, 1, 1)):
        yield Product("v_mfma_f64_16x16x4_f64", "gfx942", negate=negate)
    yield Product("v_smfmac_f32_16x16x32_f16", "gfx942", choice=3)
    for cbsz, blgp in ((1, 4), (2, 3), (4, 0)):
        yield Product("v_mfma_scale_f32_16x16x128_f8f6f4", "gfx950", cbsz=cbsz, blgp=blgp)


def rdna_products():
    for arch in ("gfx1100", "gfx1200", "gfx1100/64", "gfx1200/64"):
        for name in products(arch, "v_s?wmma"):
            yield Product(name, arch, negate=(int("_iu" in name), 0, 0))
        yield Product("v_wmma_i32_16x16x16_iu8", arch, negate=(0, 1, 0), clamp=True)
        yield Product("v_wmma_f32_16x16x16_f16", arch, constant=0.5)
        yield Product(
            "v_wmma_f16_16x16x16_f16", arch, negate=(1, 0, 1), choice=int("gfx11" in arch)
        )
    yield Product("v_swmmac_f32_16x16x32_f16", "gfx1200", choice=1)
    yield Product("v_swmmac_i32_16x16x32_iu8", "gfx1200/64", choice=3)


def cases():
    return (product.case() for product in (*cdna_products(), *rdna_products()))
