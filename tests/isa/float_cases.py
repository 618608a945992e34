"""Vector floating-point arithmetic and conversions."""

import copy
import functools
import math
import operator
from fractions import Fraction

from isa.lanewise import BIT, lanewise, register
from isa.scalar_cases import arithmetic
from isa.values import (F16, F32, F64, I16, I32, INF, NAN, U16, U32, U64, Integer, bounded, divide,
                        fields, fma, joined, ordered, signed)

ROUNDINGS = {"trunc": math.trunc, "ceil": math.ceil, "floor": math.floor, "rndne": round}


def limited(kind, edges, sample):
    """The type, with other values to try."""
    result = copy.copy(kind)
    result.edges = [kind.encode(edge) for edge in edges]
    result.sample = lambda rng: kind.encode(sample(rng))
    return result


def whole(rounding):
    return lambda a: math.copysign(rounding(a), a) if math.isfinite(a) else a


def flushing(function):
    return lambda *values: F32.flushed(F32.rounded(function(*map(F32.flushed, values))))


def legacy_product(a, b):
    return 0.0 if a == 0 or b == 0 else a * b


def median(*values):
    numbers = ordered(values)
    return numbers[1 if len(numbers) == 3 else 0]


def minimum(*values):
    return NAN if any(map(math.isnan, values)) else ordered(values)[0]


def maximum(*values):
    return NAN if any(map(math.isnan, values)) else ordered(values)[-1]


def ldexp(a, power):
    return Fraction(a) * Fraction(2)**bounded(power, -3000, 3000) if math.isfinite(a) and a else a


def multiply_adds(kind, plain, accumulating, with_literal, function):
    options = {"keeps_half": kind is F16}
    d, a, b = (register(first, kind) for first in (8, 2, 4))
    yield lanewise(f"{plain}_{kind.name}", kind, [kind] * 3, function, **options)
    if accumulating:
        yield lanewise(f"{accumulating}_{kind.name}", kind, [kind] * 3, function, accumulates=True,
                       **options)
    if with_literal:
        literal = hex(kind.encode(-2.75))
        yield lanewise(
            f"{plain}mk_{kind.name}",
            kind,
            [kind] * 2,
            lambda a, b: function(a, -2.75, b),
            operands=f"{d}, {a}, {literal}, {b}",
            **options,
        )
        yield lanewise(
            f"{plain}ak_{kind.name}",
            kind,
            [kind] * 2,
            lambda a, b: function(a, b, -2.75),
            operands=f"{d}, {a}, {b}, {literal}",
            **options,
        )


def arithmetic_cases(kind):
    def case(name, count, function, **options):
        return lanewise(f"{name}_{kind.name}", kind, [kind] * count, function, **options)

    integer = I16 if kind is F16 else I32
    below_one = kind.value(kind.encode(1) - 1)
    yield case("add", 2, operator.add)
    yield case("mul", 2, operator.mul)
    yield case("min", 2, lambda *values: ordered(values)[0])
    yield case("max", 2, lambda *values: ordered(values)[-1])
    yield from multiply_adds(kind, "fma", "fmac", kind is not F64, fma)
    for name, rounding in ROUNDINGS.items():
        yield case(name, 1, whole(rounding))
    yield case("fract", 1, lambda a: min(a % 1, below_one) if math.isfinite(a) else NAN)
    yield case("frexp_mant", 1, lambda a: math.frexp(a)[0])
    yield lanewise(
        f"frexp_exp_{integer.name}_{kind.name}", integer, [kind], lambda a: math.frexp(a)[1]
    )
    powers = limited(integer, (0, 1, -1, -kind.bias, kind.bias, integer.low, integer.high),
                     lambda rng: rng.randrange(-2 * kind.bias, 2 * kind.bias))
    yield lanewise(f"ldexp_{kind.name}", kind, [kind, powers], ldexp)
    yield case("minimum", 2, minimum)
    yield case("maximum", 2, maximum)
    if kind is not F64:
        yield case("minimum3", 3, minimum)
        yield case("maximum3", 3, maximum)
        yield case("minmax", 3, lambda a, b, c: ordered([ordered([a, b])[0], c])[-1])
        yield case("maxmin", 3, lambda a, b, c: ordered([ordered([a, b])[-1], c])[0])
        yield case("minimummaximum", 3, lambda a, b, c: maximum(minimum(a, b), c))
        yield case("maximumminimum", 3, lambda a, b, c: minimum(maximum(a, b), c))
        yield case("sub", 2, operator.sub)
        yield case("subrev", 2, lambda a, b: b - a)
        yield case("min3", 3, lambda *values: ordered(values)[0], keeps_half=kind is F16)
        yield case("max3", 3, lambda *values: ordered(values)[-1], keeps_half=kind is F16)
        yield case("med3", 3, median, keeps_half=kind is F16)


def unfused_cases():
    def mad_f16(a, b, c):
        return F16.rounded(a * b) + c

    def mad_f32(product):
        return flushing(lambda a, b, c: F32.flushed(F32.rounded(product(a, b))) + c)

    yield from multiply_adds(F16, "mad", "mac", True, mad_f16)
    yield from multiply_adds(F32, "mad", "mac", True, mad_f32(operator.mul))
    yield lanewise("mad_legacy_f16", F16, [F16] * 3, mad_f16)
    yield lanewise("fma_legacy_f16", F16, [F16] * 3, fma)
    yield lanewise("mad_legacy_f32", F32, [F32] * 3, mad_f32(legacy_product))
    for name in ("fma", "fmac"):
        yield lanewise(f"{name}_dx9_zero_f32", F32, [F32] * 3, accumulates=name == "fmac",
                       function=lambda a, b, c: c if a == 0 or b == 0 else fma(a, b, c))
    yield lanewise("mul_legacy_f32", F32, [F32] * 2, legacy_product)


def square_root(a):
    return NAN if a < 0 else math.sqrt(a)


def sine(turns, quarters=0):
    if not math.isfinite(turns):
        return NAN
    angle = (Fraction(turns) + Fraction(quarters + 1, 4)) % 1 - Fraction(1, 4)
    return math.sin(2 * math.pi * min(angle, Fraction(1, 2) - angle))


@functools.cache
def two_over_pi():
    """Its first 1201 bits, from Machin's formula."""
    def arctan(inverse):
        return sum((-1)**k * (2**1300 // inverse**(2 * k + 1) // (2 * k + 1)) for k in range(300))
    return 2**(1300 + 1202) // (16 * arctan(5) - 4 * arctan(239))


def trig_preop(bits, segment):
    exponent = bits >> 52 & 0x7FF
    shift = segment % 32 * 53 + max(exponent - 1077, 0)
    part = (two_over_pi() << shift) % 2**1201 >> 1201 - 53
    return part * Fraction(2)**(-53 - shift + 128 * (exponent >= 1968))


def transcendental_cases():
    functions = {"rcp": lambda a: divide(1, a), "sqrt": square_root,
                 "rsq": lambda a: divide(1, square_root(a)),
                 "exp": lambda a: INF if a > 200 else 2.0**a,
                 "log": lambda a: -INF if a == 0 else NAN if a < 0 else math.log2(a)}
    for name, function in functions.items():
        ulps = int(name in ("exp", "log"))
        yield lanewise(f"{name}_f16", F16, [F16], function, ulps=ulps)
        yield lanewise(f"{name}_f32", F32, [F32], flushing(function), ulps=ulps)
        for kind, model in ((F16, function), (F32, flushing(function))):
            yield arithmetic(f"v_s_{name}_{kind.name}", kind, [kind], model, ulps=ulps)
        if not ulps:
            yield lanewise(f"{name}_f64", F64, [F64], function)
    yield lanewise("rcp_iflag_f32", F32, [F32], flushing(functions["rcp"]))
    for kind in (F16, F32):
        def near(got, wanted, ulps, kind=kind):
            return kind.agree(got, wanted, 1) or kind.value(got) == kind.value(wanted)
        yield lanewise(f"sin_{kind.name}", kind, [kind], sine, agree=near)
        yield lanewise(f"cos_{kind.name}", kind, [kind], lambda a: sine(a, 1), agree=near)
    yield lanewise(
        "trig_preop_f64",
        F64,
        [U64, limited(U32, range(4), lambda rng: rng.randrange(3))],
        trig_preop,
    )


def fixup(kind):
    def function(quotient, denominator, numerator):
        exact = divide(numerator, denominator)
        if not all(math.isfinite(value) and value for value in (numerator, denominator)):
            return exact
        top, bottom = (
            kind.encode(abs(value)) >> kind.fraction for value in (numerator, denominator)
        )
        if top - bottom < -kind.bias - kind.fraction:
            return math.copysign(0, exact)
        return math.copysign(quotient if math.isfinite(quotient) else INF, exact)
    return function


def division(kind):
    """The compiler's whole sequence, which must give the correctly rounded quotient."""
    f = kind.name
    n, d, q, sd, sn, r, e, t = (f"v[{i}:{i + 1}]" if kind is F64 else f"v{i}"
                                for i in (2, 4, 8, 10, 12, 14, 16, 18))
    refine = f"v_fma_{f} {e}, -{sd}, {r}, 1.0; v_fma_{f} {r}, {e}, {r}, {r};"
    operands = (f"{sd}, vcc, {d}, {d}, {n}; v_div_scale_{f} {sn}, vcc, {n}, {d}, {n};"
                f"v_rcp_{f} {r}, {sd}; {refine * kind.words} v_mul_{f} {t}, {sn}, {r};"
                + f"v_fma_{f} {e}, -{sd}, {t}, {sn}; v_fma_{f} {t}, {e}, {r}, {t};" * (kind is F32)
                + f"v_fma_{f} {e}, -{sd}, {t}, {sn}; v_div_fmas_{f} {t}, {e}, {r}, {t};"
                f"v_div_fixup_{f} {q}, {t}, {d}, {n}; s_mov_b64 vcc, 0;"
                + ";".join(f"v_mov_b32 v{i}, 0" for i in range(10, 20)))
    anywhere = copy.copy(kind)
    anywhere.sample = lambda rng: rng.randrange(kind.infinity)
    case = lanewise(f"div_scale_{f}", kind, [anywhere] * 2, divide, operands=operands,
                    mask=lambda a, b: False)

    def model(state, turn, rng):
        state.vgprs[10 * 64:20 * 64] = memoryview(bytes(10 * 256)).cast("I")
        yield from case.model(state, turn, rng)
    return type(case)(case.text, model, 100)


def division_cases():
    for kind in (F16, F32, F64):
        yield lanewise(
            f"div_fixup_{kind.name}", kind, [kind] * 3, fixup(kind), keeps_half=kind is F16
        )
    yield lanewise("div_fixup_legacy_f16", F16, [F16] * 3, fixup(F16))
    for kind, scale in ((F32, Fraction(2**64)), (F64, Fraction(2**128))):
        def last_step(a, b, c, is_scaled, scale=scale):
            return fma(a, b, c, (scale if abs(c) >= 2 else 1 / scale) if is_scaled else 1)
        operands = "v8, v2, v4, v6" if kind is F32 else "v[8:9], v[2:3], v[4:5], v[6:7]"
        yield lanewise(
            f"div_fmas_{kind.name}", kind, [kind] * 3 + [BIT], last_step, operands=operands
        )
        yield division(kind)


def to_integer(kind, rounding=math.trunc):
    return lambda a: 0 if math.isnan(a) else rounding(bounded(a, kind.low, kind.high))


def normalized(kind):
    return lambda a: 0 if math.isnan(a) else round(bounded(a, -kind.is_signed, 1) * kind.high)


def pair_of(function, width=16):
    return lambda a, b: joined([function(a), function(b)], width)


def half_toward_zero(a):
    if not math.isfinite(a) or a == 0:
        return F16.encode(a)
    return F16.encode(Fraction(bounded(a, -65504, 65504)), math.trunc)


def conversion_cases():
    for real, integer in ((F16, I16), (F16, U16), (F32, I32), (F32, U32), (F64, I32), (F64, U32)):
        yield lanewise(f"cvt_{real.name}_{integer.name}", real, [integer], float)
        yield lanewise(f"cvt_{integer.name}_{real.name}", integer, [real], to_integer(integer))
    for result, source in ((F32, F64), (F64, F32), (F16, F32), (F32, F16)):
        yield lanewise(f"cvt_{result.name}_{source.name}", result, [source], float)
    for i in range(4):
        yield lanewise(f"cvt_f32_ubyte{i}", F32, [U32], lambda a, i=i: fields(a, 8)[i])
    yield lanewise("cvt_off_f32_i4", F32, [U32], lambda a: signed(a, 4) / 16)
    yield lanewise("cvt_flr_i32_f32", I32, [F32], to_integer(I32, math.floor))
    yield lanewise("cvt_rpi_i32_f32", I32, [F32], to_integer(I32, lambda a: math.floor(a + 0.5)))
    yield lanewise("cvt_pkrtz_f16_f32", U32, [F32] * 2, pair_of(half_toward_zero))
    for short, word in ((I16, I32), (U16, U32)):
        yield lanewise(f"cvt_norm_{short.name}_f16", short, [F16], normalized(short))
        yield lanewise(
            f"cvt_pk_{short.name}_{word.name}", U32, [word] * 2, pair_of(to_integer(short))
        )
        yield lanewise(f"cvt_pk_{short.name}_f32", U32, [F32] * 2, pair_of(to_integer(short)))
        for real in (F16, F32):
            yield lanewise(f"cvt_pknorm_{short.name}_{real.name}", U32, [real] * 2,
                           pair_of(normalized(short)))
    byte = to_integer(Integer(8, False), round)
    yield lanewise("sat_pk_u8_i16", U16, [U32],
                   lambda a: joined([byte(signed(half, 16)) for half in fields(a, 16)], 8))
    yield lanewise("cvt_pk_u8_f32", U32, [F32, U32, U32], lambda a, b, c: joined(
        [byte(a) if i == b % 4 else old for i, old in enumerate(fields(c, 8))], 8))


def scalar_cases():
    binary = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "minimum": minimum,
              "maximum": maximum, "min": lambda *values: ordered(values)[0],
              "max": lambda *values: ordered(values)[-1]}
    for kind in (F16, F32):
        for name, function in binary.items():
            yield arithmetic(f"{name}_{kind.name}", kind, [kind] * 2, function)
        for name, rounding in ROUNDINGS.items():
            yield arithmetic(f"{name}_{kind.name}", kind, [kind], whole(rounding))
        yield arithmetic(f"fmac_{kind.name}", kind, [kind] * 2, stateful=True,
                         function=lambda a, b, _, old, kind=kind: fma(a, b, kind.value(old)))
    yield arithmetic(
        "fmaak_f32", F32, [F32] * 2, lambda a, b: fma(a, b, 3), operands="s8, s2, s4, 3.0"
    )
    yield arithmetic(
        "fmamk_f32", F32, [F32] * 2, lambda a, b: fma(a, 3, b), operands="s8, s2, 3.0, s4"
    )
    for result, source in ((F32, I32), (F32, U32), (F16, F32), (F32, F16), (I32, F32), (U32, F32)):
        yield arithmetic(f"cvt_{result.name}_{source.name}", result, [source],
                         float if result.is_float else to_integer(result))
    yield arithmetic("cvt_hi_f32_f16", F32, [U32], lambda a: F16.value(a >> 16))
    yield arithmetic("cvt_pk_rtz_f16_f32", U32, [F32] * 2, pair_of(half_toward_zero))


def cases():
    yield from scalar_cases()
    for kind in (F16, F32, F64):
        yield from arithmetic_cases(kind)
    yield from unfused_cases()
    yield from transcendental_cases()
    yield from division_cases()
    yield from conversion_cases()
