"""Packed math, mixed precision and dot products."""

import functools
import itertools
import operator

from isa.float_cases import maximum, minimum
from isa.integer_cases import mad, with_clamp
from isa.lanewise import lanewise
from isa.machine import ARCHS, GFX9, RDNA
from isa.values import (BF16, F16, F32, I16, I32, MINIFLOATS, U16, U32, U64, Integer, Vector,
                        bounded, fields, fma, joined, ordered, signed)


class Pair(Vector):
    def __init__(self, kind, saturates=False):
        super().__init__(kind, 2)
        self.saturates = saturates

    def encode(self, values):
        if self.saturates:
            values = [bounded(value, self.kind.low, self.kind.high) for value in values]
        return super().encode(values)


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
    for name, function in (("minimum", minimum), ("maximum", maximum)):
        yield packed(f"{name}_f16", F16, 2, function)
        yield packed(f"{name}3_f16", F16, 3, function)
    for kind in (F16, BF16):
        yield lanewise(f"cvt_pk_{kind.name}_f32", Pair(kind), [F32] * 2, lambda a, b: [a, b])
    yield lanewise("cvt_f32_bf16", F32, [BF16], float)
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


def products(a, b):
    return functools.reduce(operator.add, map(operator.mul, a, b))


def dot(width, is_signed):
    def parts(word):
        return [signed(part, width) if is_signed else part for part in fields(word, width)]
    return lambda a, b, c: sum(map(operator.mul, parts(a), parts(b))) + c


def dot_cases():
    for width in (16, 8, 4):
        for kind in (I32, U32):
            name = f"{kind.name}_{kind.name[0]}{width}"
            yield from with_clamp(f"dot{32 // width}_{name}", kind, [U32, U32, kind],
                                  dot(width, kind.is_signed), archs=GFX9 if kind is I32 else ARCHS)
        yield lanewise(f"dot{32 // width}c_i32_i{width}", I32, [U32, U32, I32], dot(width, True),
                       accumulates=True)
    for arch, half in (("gfx90a", F16.flushed), ("gfx942", float), ("gfx1100", float)):
        def of_halves(a, b, c, half=half):
            return F32.flushed(half(a[0]) * half(b[0]) + half(a[1]) * half(b[1]) + F32.flushed(c))
        for name in ("dot2", "dot2c"):
            yield lanewise(f"{name}_f32_f16", F32, [Pair(F16), Pair(F16), F32], of_halves,
                           accumulates=name == "dot2c", archs=(arch,))
    yield lanewise(
        "dot2_f32_f16",
        F32,
        [Pair(F16), F32],
        operands="v8, v2, 2.0, v4",
        function=lambda a, c: F32.flushed(-a[1] * 2 + a[0] * -2 - F32.flushed(c)),
        suffix="op_sel:[1,0,0] op_sel_hi:[0,0,1] neg_lo:[1,0,1] neg_hi:[0,1,1]",
        archs=RDNA,
    )
    for name in ("dot2", "dot2c"):
        yield lanewise(
            f"{name}_f32_bf16",
            F32,
            [Pair(BF16), Pair(BF16), F32],
            accumulates=name == "dot2c",
            function=lambda a, b, c: F32.flushed(F32.rounded(products(a, b) + F32.flushed(c))),
        )
    for kind in (F16, BF16):
        yield lanewise(f"dot2_{kind.name}_{kind.name}", kind, [Pair(kind), Pair(kind), kind],
                       lambda a, b, c: products(a, b) + c)
    for x, y in itertools.product(("fp8", "bf8"), repeat=2):
        sources = [Vector(MINIFLOATS[x], 4), Vector(MINIFLOATS[y], 4), F32]
        yield lanewise(f"dot4_f32_{x}_{y}", F32, sources, lambda a, b, c: products(a, b) + c)
    for width, a_signed in itertools.product((8, 4), (0, 1)):
        sources = [Vector(Integer(width, sign), 32 // width) for sign in (a_signed, not a_signed)]
        for clamp in ("", " clamp"):
            yield lanewise(f"dot{32 // width}_i32_iu{width}", I32, [*sources, I32],
                           lambda a, b, c: products(a, b) + c, saturates=bool(clamp),
                           suffix=f"neg_lo:[{a_signed},{1 - a_signed},0]{clamp}")


def cases():
    yield from packed_cases()
    yield from mixed_cases()
    yield from dot_cases()
