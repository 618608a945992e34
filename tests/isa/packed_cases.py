"""Packed math, mixed precision and dot products."""

import operator

from isa.integer_cases import mad, with_clamp
from isa.lanewise import lanewise
from isa.values import (F16, F32, I16, I32, U16, U32, U64, bounded, fields, fma, joined,
                        ordered, signed)


class Pair:
    """Two values of a type, the low one first."""

    def __init__(self, kind, saturates=False):
        self.kind, self.saturates = kind, saturates
        self.bits, self.words = 2 * kind.bits, kind.bits // 16
        self.edges = [joined(pair, kind.bits) for pair in zip(kind.edges, reversed(kind.edges))]

    def halves(self, bits):
        return fields(bits, self.kind.bits, self.bits)

    def value(self, bits):
        return [self.kind.value(half) for half in self.halves(bits)]

    def encode(self, values):
        if self.saturates:
            values = [bounded(value, self.kind.low, self.kind.high) for value in values]
        return joined(map(self.kind.encode, values), self.kind.bits)

    def sample(self, rng):
        return joined([self.kind.sample(rng), self.kind.sample(rng)], self.kind.bits)

    def agree(self, got, wanted, ulps):
        return all(
            self.kind.agree(*pair, ulps) for pair in zip(self.halves(got), self.halves(wanted))
        )


def packed(name, kind, count, function, saturates=False, **options):
    return lanewise(
        f"pk_{name}",
        Pair(kind, saturates),
        [Pair(kind)] * count,
        lambda *pairs: list(map(function, *pairs)),
        suffix="clamp" * saturates,
        **options,
    )


def packed_cases():
    for kind in (I16, U16):
        for name, count, function in (
            ("add", 2, operator.add),
            ("sub", 2, operator.sub),
            ("mad", 3, mad),
        ):
            yield packed(f"{name}_{kind.name}", kind, count, function)
            yield packed(f"{name}_{kind.name}", kind, count, function, saturates=True)
        yield packed(f"min_{kind.name}", kind, 2, min)
        yield packed(f"max_{kind.name}", kind, 2, max)
    yield packed("mul_lo_u16", U16, 2, mad)
    yield packed("lshlrev_b16", U16, 2, lambda a, b: b << a % 16)
    yield packed("lshrrev_b16", U16, 2, lambda a, b: b >> a % 16)
    yield packed("ashrrev_i16", I16, 2, lambda a, b: b >> a % 16)
    yield packed("min_f16", F16, 2, lambda *values: ordered(values)[0])
    yield packed("max_f16", F16, 2, lambda *values: ordered(values)[-1])
    yield packed("fmac_f16", F16, 3, fma, accumulates=True)
    for kind in (F16, F32):
        pair = Pair(kind)
        yield packed(f"add_{kind.name}", kind, 2, operator.add)
        yield packed(f"mul_{kind.name}", kind, 2, operator.mul)
        yield packed(f"fma_{kind.name}", kind, 3, fma)
        yield lanewise(f"pk_fma_{kind.name}", pair, [pair] * 3,
                       lambda a, b, c: [fma(-a[1], b[0], c[1]), fma(a[0], -b[0], -c[1])],
                       suffix="op_sel:[1,0,1] op_sel_hi:[0,0,1] neg_lo:[1,0,0] neg_hi:[0,1,1]")
        register = "v8" if kind is F16 else "v[8:9]"
        yield lanewise(f"pk_mul_{kind.name}", pair, [pair], lambda a: [2 * a[1], 2 * a[0]],
                       operands=f"{register}, {register}, 2.0", accumulates=True,
                       suffix="op_sel:[1,0] op_sel_hi:[0,0]")
    for low, high in ((0, 1), (1, 0)):
        yield lanewise("pk_mov_b32", U64, [Pair(U32)] * 2,
                       lambda a, b, low=low, high=high: joined([a[low], b[high]], 32),
                       suffix=f"op_sel:[{low},{high}]")


def mixed_cases():
    def mixed(a, b, c):
        return F32.rounded(fma(-a[1], abs(b), c[0]))

    sources = [Pair(F16), F32, Pair(F16)]
    options = {"operands": "v8, -v2, |v4|, v6", "suffix": "op_sel:[1,0,0] op_sel_hi:[1,0,1]"}
    yield lanewise("fma_mix_f32", F32, sources, mixed, **options)
    yield lanewise("fma_mix_f32", F32, [F32], lambda a: 2 * a + 0.5,
                   operands="v8, v2, 2.0, 0.5", suffix="op_sel_hi:[0,1,0]")
    yield lanewise("fma_mixlo_f16", F16, sources, mixed, keeps_half=True, **options)
    yield lanewise("fma_mixhi_f16", Pair(F16), [*sources, Pair(F16)],
                   lambda a, b, c, old: [old[0], mixed(a, b, c)], accumulates=True, **options)


def dot(width, is_signed):
    def parts(word):
        return [signed(part, width) if is_signed else part for part in fields(word, width)]
    return lambda a, b, c: sum(map(operator.mul, parts(a), parts(b))) + c


def dot_cases():
    for width in (16, 8, 4):
        for kind in (I32, U32):
            name = f"{kind.name}_{kind.name[0]}{width}"
            yield from with_clamp(f"dot{32 // width}_{name}", kind, [U32, U32, kind],
                                  dot(width, kind.is_signed))
        yield lanewise(f"dot{32 // width}c_i32_i{width}", I32, [U32, U32, I32], dot(width, True),
                       accumulates=True)
    for arch, half in (("gfx90a", F16.flushed), ("gfx942", float)):
        def of_halves(a, b, c, half=half):
            return F32.flushed(half(a[0]) * half(b[0]) + half(a[1]) * half(b[1]) + F32.flushed(c))
        for name in ("dot2", "dot2c"):
            yield lanewise(f"{name}_f32_f16", F32, [Pair(F16), Pair(F16), F32], of_halves,
                           accumulates=name == "dot2c", archs=(arch,))


def cases():
    yield from packed_cases()
    yield from mixed_cases()
    yield from dot_cases()
