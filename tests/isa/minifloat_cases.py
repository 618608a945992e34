"""Conversions of the floats of 8, 6 and 4 bits, with scales and without."""

from isa.float_cases import limited
from isa.lanewise import lanewise
from isa.machine import DEFAULT_MODE, Case, registers
from isa.values import BF16, F16, F32, MINIFLOATS, U32, Vector, bounded, fields, joined, minifloat

SCALE = limited(F32, (1, 0.375), lambda rng: rng.uniform(-9, 9))
WIDE = (F32, F16, BF16)


def power(scale):
    """Only a scale's exponent counts."""
    return F32.value(F32.encode(scale) & 0x7F800000)


def unscaled_cases(arch, name):
    kind, only = minifloat(name, arch), {"archs": (arch,)}
    one, two = Vector(kind, 1), Vector(kind, 2)
    yield lanewise(f"cvt_f32_{name}", F32, [one], lambda a: a[0], **only)
    yield lanewise(f"cvt_pk_f32_{name}", Vector(F32, 2), [two], list, **only)
    yield lanewise(
        f"cvt_pk_{name}_f32", two, [F32] * 2, lambda a, b: [a, b], keeps_half=True, **only
    )
    greatest = kind.sizes[-1]
    yield lanewise(
        f"cvt_pk_{name}_f32",
        two,
        [limited(F32, (1e9, -1e6), lambda rng: rng.gauss(0, greatest))] * 2,
        lambda *values: [bounded(value, -greatest, greatest) for value in values],
        keeps_half=True,
        mode=DEFAULT_MODE | 1 << 23,
        **only,
    )
    def stochastic(a, seed, old):
        """The seed's top bits are added below those that are kept."""
        fraction = 3 if name == "fp8" else 2
        kept = F32.value((F32.encode(a) + (seed >> 9 + fraction)) >> 23 - fraction << 23 - fraction)
        return old & 0xFF00FFFF | kind.encode(kept) << 16
    yield lanewise(
        f"cvt_sr_{name}_f32",
        U32,
        [limited(F32, (1, -3.3), lambda rng: rng.uniform(1, 99)), U32, U32],
        stochastic,
        accumulates=True,
        suffix="byte_sel:2" if arch == "gfx1200" else "op_sel:[0,0,0,1]",
        **only,
    )
    form, suffix = ("e64", "byte_sel:2") if arch == "gfx1200" else ("sdwa", "src0_sel:BYTE_2")
    yield lanewise(
        f"cvt_f32_{name}_{form}", F32, [Vector(kind, 4)], lambda a: a[2], suffix=suffix, **only
    )


def narrowed(kind, wide):
    """It writes the last part of its register, and keeps the rest."""
    def function(*values):
        *pair, scale, old = values
        pair = pair if wide is F32 else pair[0]
        new = Vector(kind, 2).encode([value / power(scale) for value in pair])
        return joined([*fields(old, 2 * kind.bits)[:-1], new], 2 * kind.bits)

    finite = limited(wide, (0, -0.0, 0.25, 5, 6e4), lambda rng: rng.gauss(0, 9))
    return lanewise(
        f"cvt_scalef32_pk_{kind.name}_{wide.name}",
        U32,
        [finite, finite, SCALE, U32] if wide is F32 else [Vector(finite, 2), SCALE, U32],
        function,
        accumulates=True,
        suffix=last_part(kind, wide),
    )


def last_part(kind, wide):
    if kind.bits == 4:
        return "op_sel:[0,0,1,1]"
    return "op_sel:[0,0,0,1]" if wide is F32 else "op_sel:[0,0,1]"


def scaled_cases(kind):
    whole = Vector(kind, 32 // kind.bits)
    for wide in WIDE:
        yield narrowed(kind, wide)
        yield lanewise(
            f"cvt_scalef32_pk_{wide.name}_{kind.name}",
            Vector(wide, 2),
            [whole, SCALE],
            lambda a, scale: [value * power(scale) for value in a[2:4]],
            suffix="op_sel:[1,0,0]",
        )
    for wide in (F32, F16) * (kind.bits == 8):
        yield lanewise(
            f"cvt_scalef32_{wide.name}_{kind.name}",
            wide,
            [whole, SCALE],
            lambda a, scale: a[2] * power(scale),
            suffix="op_sel:[0,1,0]",
            keeps_half=wide is F16,
        )


def many(name, result, source, inputs=1):
    """32 elements. If there are two inputs, theirs alternate."""
    to, kind = Vector(result, 32), Vector(source, 32 // inputs)
    firsts = [2 + 16 * i for i in range(inputs)]

    def model(state, turn, rng):
        state.exec = rng.getrandbits(16)
        for lane in state.active():
            state.set(1, lane, SCALE.sample(rng))
            for first in firsts:
                state.set(first, lane, kind.sample(rng), kind.words)
        yield
        for lane in state.active():
            scale = power(F32.value(state.get(1, lane)))**(-1 if result.bits == 6 else 1)
            parts = zip(*(kind.value(state.get(first, lane, kind.words)) for first in firsts))
            state.set(
                32, lane, to.encode([value * scale for part in parts for value in part]), to.words
            )
    operands = [
        registers("v", 32, to.words),
        *(registers("v", i, kind.words) for i in firsts),
        "v1",
    ]
    return Case(
        f"v_cvt_scalef32_{name}_{result.name}_{source.name} {', '.join(operands)}", model, 1
    )


def cases():
    for arch in ("gfx942", "gfx950", "gfx1200"):
        for name in ("fp8", "bf8"):
            yield from unscaled_cases(arch, name)
    for name in ("fp8", "bf8", "fp4"):
        yield from scaled_cases(MINIFLOATS[name])
    for kind in (MINIFLOATS["fp6"], MINIFLOATS["bf6"]):
        for wide in WIDE:
            yield many("pk32", wide, kind)
            yield many("2xpk16", kind, wide, 2) if wide is F32 else many("pk32", kind, wide)
