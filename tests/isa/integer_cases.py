"""Vector integer arithmetic, bit operations and comparisons."""

import math
import operator

from isa.lanewise import BIT, LANE, lanewise
from isa.machine import LONG_RDNA, RDNA
from isa.scalar_cases import arithmetic, binary, itself
from isa.values import (F16, F32, F64, I16, I32, I64, U16, U32, U64, Integer, bounded, fields,
                        joined, signed)

SHORT_SHIFT = Integer(32, False)
SHORT_SHIFT.edges, SHORT_SHIFT.sample = range(5), lambda rng: rng.randrange(5)


def mad(a, b, c=0):
    return a * b + c


def with_clamp(name, *arguments, **options):
    yield lanewise(name, *arguments, **options)
    yield lanewise(name, *arguments, **options, suffix="clamp", saturates=True)


def carrying(name, function, *carry_in):
    return with_clamp(name, U32, [U32, U32, *carry_in], function,
                      mask=lambda *values: not 0 <= function(*values) < 2**32)


def arithmetic_cases():
    sums = {"add": operator.add, "sub": operator.sub, "subrev": lambda a, b: b - a}
    for name, function in sums.items():
        yield from with_clamp(f"{name}_u32", U32, [U32] * 2, function)
        yield from with_clamp(f"{name}_u16", U16, [U16] * 2, function)
        yield from carrying(f"{name}_co_u32", function)
    for name in ("add", "sub"):
        yield from with_clamp(f"{name}_i32", I32, [I32] * 2, sums[name])
        yield from with_clamp(f"{name}_i16", I16, [I16] * 2, sums[name], keeps_half=True)
    for name, function in (("add", lambda a, b, c: a + b + c), ("sub", lambda a, b, c: a - b - c),
                           ("subrev", lambda a, b, c: b - a - c)):
        yield from carrying(f"{name}_co_ci_u32", function, BIT)
    for kind in (U16, I16, U32, I32):
        yield from with_clamp(f"add_nc_{kind.name}", kind, [kind] * 2, operator.add)
        yield from with_clamp(f"sub_nc_{kind.name}", kind, [kind] * 2, operator.sub)
    yield from carrying("addc_co_u32", lambda a, b, c: a + b + c, BIT)
    yield from carrying("subb_co_u32", lambda a, b, c: a - b - c, BIT)
    yield from carrying("subbrev_co_u32", lambda a, b, c: b - a - c, BIT)
    yield lanewise("mul_lo_u32", U32, [U32] * 2, mad)
    yield lanewise("mul_lo_u16", U16, [U16] * 2, mad)
    yield lanewise("lshl_add_u64", U64, [U64, SHORT_SHIFT, U64], lambda a, b, c: a * 2**b + c)

    for short, word, pair in ((U16, U32, U64), (I16, I32, I64)):
        def mad24(a, b, c=0, cut=Integer(24, word.is_signed).value):
            return cut(a) * cut(b) + c
        of_24 = f"{word.name}_{word.name[0]}24"
        yield from with_clamp(f"mul_{of_24}", word, [word] * 2, mad24)
        yield from with_clamp(f"mad_{of_24}", word, [word] * 3, mad24)
        yield lanewise(f"mul_hi_{of_24}", word, [word] * 2, lambda a, b, f=mad24: f(a, b) >> 32)
        yield lanewise(f"mul_hi_{word.name}", word, [word] * 2, lambda a, b: a * b >> 32)
        yield lanewise(f"mad_{pair.name}_{word.name}", pair, [word, word, pair], mad,
                       mask=lambda a, b, c: mad(a, b, c) >> 64 & 1)
        yield lanewise(f"mad_{word.name}_{short.name}", word, [short, short, word], mad)
        yield from with_clamp(f"mad_{short.name}", short, [short] * 3, mad, keeps_half=True)
        yield from with_clamp(f"mad_legacy_{short.name}", short, [short] * 3, mad)
        yield lanewise(f"minmax_{word.name}", word, [word] * 3, lambda a, b, c: max(min(a, b), c))
        yield lanewise(f"maxmin_{word.name}", word, [word] * 3, lambda a, b, c: min(max(a, b), c))
        yield lanewise(f"cvt_{word.name}_{short.name}", word, [short], int)
        byte = Integer(8, word.is_signed)
        yield lanewise(
            f"ashr_pk_{byte.name}_i32",
            U16,
            [I32, I32, U32],
            lambda a, b, c, byte=byte: joined(
                [bounded(value >> c % 32, byte.low, byte.high) for value in (a, b)], 8
            ),
            keeps_half=True,
        )
        for kind in (short, word):
            yield lanewise(f"min_{kind.name}", kind, [kind] * 2, min)
            yield lanewise(f"max_{kind.name}", kind, [kind] * 2, max)
            for place, name in enumerate(("min3", "med3", "max3")):
                yield lanewise(f"{name}_{kind.name}", kind, [kind] * 3,
                               lambda *values, place=place: sorted(values)[place],
                               keeps_half=kind is short)


def distances(a, b, width, masked=False):
    return sum(abs(x - y) for x, y in zip(fields(a, width), fields(b, width)) if y or not masked)


def permute(a, b, selectors):
    data = fields(b, 8) + fields(a, 8)
    choices = data + [255 * (byte >> 7) for byte in data[1::2]] + [0, 255]
    return joined([choices[min(selector, 13)] for selector in fields(selectors, 8)], 8)


WORDS = {
    "mov_b32": lambda a: a,
    "not_b32": lambda a: ~a,
    "bfrev_b32": lambda a: int(binary(a, U32)[::-1], 2),
    "ffbh_u32": lambda a: binary(a, U32).find("1"),
    "ffbh_i32": lambda a: binary(a, U32).find("0" if a >> 31 else "1"),
    "ffbl_b32": lambda a: binary(a, U32)[::-1].find("1"),
    "and_b32": lambda a, b: a & b,
    "or_b32": lambda a, b: a | b,
    "xor_b32": lambda a, b: a ^ b,
    "xnor_b32": lambda a, b: ~a ^ b,
    "bfm_b32": lambda a, b: 2**(a % 32) - 1 << b % 32,
    "bcnt_u32_b32": lambda a, b: a.bit_count() + b,
    "xor3_b32": lambda a, b, c: a ^ b ^ c,
    "prng_b32": lambda a: 2 * a ^ 197 * (a >> 31),
    "or3_b32": lambda a, b, c: a | b | c,
    "and_or_b32": lambda a, b, c: a & b | c,
    "lshl_or_b32": lambda a, b, c: a << b % 32 | c,
    "add3_u32": lambda a, b, c: a + b + c,
    "lshl_add_u32": lambda a, b, c: (a << b % 32) + c,
    "add_lshl_u32": lambda a, b, c: a + b << c % 32,
    "xad_u32": lambda a, b, c: (a ^ b) + c,
    "bfe_u32": lambda a, b, c: (a >> b % 32) % 2**(c % 32),
    "bfe_i32": lambda a, b, c: signed(signed(a, 32) >> b % 32, c % 32) if c % 32 else 0,
    "bfi_b32": lambda a, b, c: a & b | ~a & c,
    "alignbit_b32": lambda a, b, c: joined([b, a], 32) >> c % 32,
    "alignbyte_b32": lambda a, b, c: joined([b, a], 32) >> 8 * (c % 4),
    "perm_b32": permute,
    "sad_u8": lambda a, b, c: distances(a, b, 8) + c,
    "sad_hi_u8": lambda a, b, c: distances(a, b, 8) * 65536 + c,
    "sad_u16": lambda a, b, c: distances(a, b, 16) + c,
    "sad_u32": lambda a, b, c: abs(a - b) + c,
    "msad_u8": lambda a, b, c: distances(a, b, 8, masked=True) + c,
    "lerp_u8": lambda a, b, c: joined(
        [x + y + z % 2 >> 1 for x, y, z in zip(fields(a, 8), fields(b, 8), fields(c, 8))], 8),
}


def bit_cases():
    for name, function in WORDS.items():
        yield lanewise(name, U32, [U32] * function.__code__.co_argcount, function)
    for u, i, count in ((U16, I16, U16), (U32, I32, U32), (U64, I64, U32)):
        yield lanewise(f"lshlrev_b{u.bits}", u, [count, u], lambda a, b, n=u.bits: b << a % n)
        yield lanewise(f"lshrrev_b{u.bits}", u, [count, u], lambda a, b, n=u.bits: b >> a % n)
        yield lanewise(f"ashrrev_{i.name}", i, [count, i], lambda a, b, n=u.bits: b >> a % n)
    yield lanewise("mov_b16", U16, [U16], lambda a: a)
    yield lanewise("not_b16", U16, [U16], operator.invert)
    yield lanewise("cndmask_b16", U16, [U16, U16, BIT], lambda a, b, c: b if c else a)
    for name in ("and", "or", "xor"):
        yield lanewise(f"{name}_b16", U16, [U16] * 2, WORDS[f"{name}_b32"])
    for kind in (U16, U32):
        for table in (0xCA, 0x35):
            yield lanewise(
                f"bitop3_b{kind.bits}",
                kind,
                [kind] * 3,
                lambda *words, table=table: joined(
                    [
                        table >> joined(bits[::-1], 1)
                        for bits in zip(*(fields(w, 1) for w in words))
                    ],
                    1,
                ),
                suffix=f"bitop3:{table}",
                keeps_half=kind is U16,
            )
    yield lanewise("mov_b64", U64, [U64], lambda a: a)
    yield lanewise("cndmask_b32", U32, [U32, U32, BIT], lambda a, b, c: b if c else a)
    yield lanewise("pack_b32_f16", U32, [U16, U16], lambda a, b: joined([a, b], 16))
    for name, shift in (("lo", 0), ("hi", 32)):
        yield lanewise(f"mbcnt_{name}_u32_b32", U32, [U32, U32, LANE],
                       lambda a, b, lane, shift=shift: ((a << shift) % 2**lane).bit_count() + b)


def class_test(kind):
    def function(bits, classes):
        value = kind.value(bits)
        if math.isnan(value):
            return classes >> (bits >> kind.fraction - 1 & 1) & 1
        size = (value != 0) + (abs(value) >= kind.least_normal) + math.isinf(value)
        return classes >> (5 - size if bits & kind.sign else 6 + size) & 1

    raw, classes = Integer(kind.bits, False), Integer(32, False)
    raw.edges = [*kind.edges, kind.infinity + 1]
    classes.edges = [1 << bit for bit in range(11)]
    return [raw, classes], function


def compare_cases():
    common = {"lt": operator.lt, "eq": operator.eq, "le": operator.le, "gt": operator.gt,
              "ge": operator.ge}
    integers = common | {"f": lambda a, b: False, "t": lambda a, b: True, "ne": operator.ne}
    floats = common | {"lg": lambda a, b: a < b or a > b}
    floats |= {f"n{name}": lambda a, b, test=test: not test(a, b) for name, test in floats.items()}
    floats |= {"f": integers["f"], "tru": integers["t"], "o": lambda a, b: a == a and b == b,
               "u": lambda a, b: a != a or b != b}
    yield from (arithmetic(f"cmp_{name}_{kind.name}", None, [kind] * 2, test, itself)
                for kind in (F16, F32) for name, test in floats.items() if name not in ("f", "tru"))
    for prefix in ("cmp", "cmpx"):
        for kind in (I16, U16, I32, U32, I64, U64, F16, F32, F64):
            for name, test in (floats if kind.is_float else integers).items():
                yield lanewise(f"{prefix}_{name}_{kind.name}", None, [kind] * 2, None, mask=test)
            if kind.is_float:
                sources, test = class_test(kind)
                yield lanewise(f"{prefix}_class_{kind.name}", None, sources, None, mask=test)
    for kind in (U16, I32, F64):
        yield lanewise(
            f"cmpx_lt_{kind.name}",
            None,
            [kind] * 2,
            None,
            mask=operator.lt,
            only_exec=True,
            archs=RDNA + LONG_RDNA,
        )


def cases():
    yield from arithmetic_cases()
    yield from bit_cases()
    yield from compare_cases()
