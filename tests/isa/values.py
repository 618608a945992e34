"""The types of operands: their edge values, and exact conversions between bits and numbers."""

import math
import struct
from fractions import Fraction

INF, NAN = math.inf, math.nan


def signed(value, bits):
    return (value + 2**(bits - 1)) % 2**bits - 2**(bits - 1)


def bounded(value, low, high):
    return max(low, min(value, high))


def fields(value, width, total=32):
    return [value >> low & 2**width - 1 for low in range(0, total, width)]


def joined(parts, width):
    return sum(part % 2**width << width * i for i, part in enumerate(parts))


class Integer:
    is_float = False

    def __init__(self, bits, is_signed):
        self.bits, self.is_signed, self.words = bits, is_signed, (bits + 31) // 32
        self.name = f"{'i' if is_signed else 'u'}{bits}"
        top = 2**(bits - 1)
        self.low, self.high = (-top, top - 1) if is_signed else (0, 2 * top - 1)
        self.edges = [edge % 2**bits for edge in (
            0, 1, -1, top, top - 1, 31, 32, 63, 2**(bits // 2), 2**(bits // 2) - 1,
            2**(bits * 3 // 4 - 1), 0x0B0A09080C0D0703 >> 64 - bits)]

    def value(self, bits):
        return signed(bits, self.bits) if self.is_signed else bits % 2**self.bits

    def encode(self, value):
        return int(value) % 2**self.bits

    def sample(self, rng):
        return rng.getrandbits(self.bits)

    def agree(self, got, wanted, ulps):
        return got == wanted


class Float:
    is_float = True

    def __init__(self, bits, fraction, code):
        self.bits, self.fraction, self.code, self.words = bits, fraction, code, (bits + 31) // 32
        self.name = f"f{bits}"
        self.sign = 2**(bits - 1)
        self.infinity = self.sign - 2**fraction
        self.bias = (self.infinity >> fraction) // 2
        self.least_normal = 2.0**(1 - self.bias)
        one = self.bias << fraction
        self.edges = [0, self.sign, 1, self.sign + 2**fraction - 1, 2**fraction, one - 1, one + 1,
                      self.infinity - 1, self.infinity, self.sign + self.infinity,
                      self.infinity + 2**(fraction - 1),
                      *map(self.encode, (1, -1.5, 2.5, 0.25, -2.0**31 if bits > 16 else -32768))]

    def value(self, bits):
        return struct.unpack(self.code, (bits % 2**self.bits).to_bytes(self.bits // 8, "little"))[0]

    def encode(self, value, rounding=round):
        if not isinstance(value, Fraction):
            try:
                return int.from_bytes(struct.pack(self.code, value), "little")
            except OverflowError:
                return self.encode(math.copysign(INF, value))
        size = abs(value)
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        exponent = max(exponent - (size < Fraction(2)**exponent), 1 - self.bias)
        steps = abs(rounding(value / Fraction(2)**(exponent - self.fraction)))
        magnitude = steps + (exponent + self.bias - 1 << self.fraction) if steps else 0
        return min(magnitude, self.infinity) + (self.sign if value < 0 else 0)

    def rounded(self, value):
        return self.value(self.encode(value))

    def flushed(self, value):
        return math.copysign(0, value) if abs(value) < self.least_normal else value

    def sample(self, rng):
        """Values of every size, and values near enough to each other for sums to round."""
        if rng.random() < 0.7:
            return self.encode(rng.uniform(-4, 4) * rng.choice((1, 1, 64)))
        return rng.randrange(self.infinity) + rng.choice((0, self.sign))

    def agree(self, got, wanted, ulps):
        """Any NaN will do for another."""
        nans = [math.isnan(self.value(bits)) for bits in (got, wanted)]
        return all(nans) and got >> self.bits == 0 or not any(nans) and abs(got - wanted) <= ulps


U16, U32, U64 = (Integer(bits, False) for bits in (16, 32, 64))
I16, I32, I64 = (Integer(bits, True) for bits in (16, 32, 64))
F16, F32, F64 = Float(16, 10, "<e"), Float(32, 23, "<f"), Float(64, 52, "<d")


def fma(a, b, c, scale=1):
    """Exact, as a Fraction, unless the result is a zero with a sign or not finite."""
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return (a * b + c) * float(scale)
    if not math.isfinite(c):
        return c
    return (Fraction(a) * Fraction(b) + Fraction(c)) * scale


def divide(a, b):
    if b != 0:
        return a / b
    return NAN if a == 0 or math.isnan(a) else math.copysign(INF, a) * math.copysign(1, b)


def ordered(values):
    """Without the NaNs, unless that leaves nothing, and with -0 before +0."""
    numbers = [value for value in values if not math.isnan(value)]
    return sorted(numbers, key=lambda value: (value, math.copysign(1, value))) or [NAN]


def bfloat_value(bits):
    return F32.value(bits % 2**16 << 16)


def bfloat_bits(value):
    return 0x7FC0 if math.isnan(value) else round(Fraction(F32.encode(value), 2**16))


class Bfloat(Float):
    def __init__(self):
        super().__init__(16, 7, None)
        self.name = "bf16"

    def value(self, bits):
        return bfloat_value(bits)

    def encode(self, value, rounding=round):
        if isinstance(value, Fraction) or math.isfinite(value) and value:
            return super().encode(Fraction(value), rounding)
        return bfloat_bits(value)


class Minifloat:
    """A format of up to 8 bits, as the list of its values. `special` has the non-finite ones."""

    def __init__(self, name, bits, fraction, bias, special=None):
        self.name, self.bits, self.sign = name, bits, 2**(bits - 1)
        sizes = [(rest / 2**fraction + (exponent > 0)) * 2.0**(max(exponent, 1) - bias)
                 for exponent, rest in (divmod(code, 2**fraction) for code in range(self.sign))]
        self.values = sizes + [-size for size in sizes]
        self.sizes = [size for code, size in enumerate(sizes) if code not in (special or {})]
        self.special = special or {}
        for code, value in self.special.items():
            self.values[code], self.values[code | self.sign] = value, -value

    def value(self, bits):
        return self.values[bits % 2**self.bits]

    def encode(self, value):
        """The nearest value. What is too great becomes the first special one, if there is any."""
        sign, sizes = self.sign * (math.copysign(1, value) < 0), self.sizes
        beyond = [*sizes, 2 * sizes[-1] - sizes[-2]] if self.special else sizes
        if math.isnan(value):
            return sign | max(self.special, default=len(sizes) - 1)
        size = min(abs(value), beyond[-1])
        code = min(range(len(beyond)), key=lambda code: (abs(beyond[code] - size), code % 2))
        return 0 if code == 0 and self.sign in self.special else sign | code

    def agree(self, got, wanted, ulps):
        return got == wanted or math.isnan(self.value(got)) and math.isnan(self.value(wanted))


BF16 = Bfloat()
MINIFLOATS = {kind.name: kind for kind in (
    Minifloat("fp8", 8, 3, 7, {0x7F: NAN}),
    Minifloat("bf8", 8, 2, 15, {0x7C: INF, 0x7D: NAN, 0x7E: NAN, 0x7F: NAN}),
    Minifloat("fp6", 6, 3, 1), Minifloat("bf6", 6, 2, 3), Minifloat("fp4", 4, 1, 1))}
FINITE_FLOAT8 = {"fp8": Minifloat("fp8", 8, 3, 8, {0x80: NAN}),
                 "bf8": Minifloat("bf8", 8, 2, 16, {0x80: NAN})}


def minifloat(name, arch):
    return (FINITE_FLOAT8 if arch == "gfx942" else MINIFLOATS)[name]


class Vector:
    """Values of one type that are packed together, the low one first."""

    def __init__(self, kind, count):
        self.kind, self.count = kind, count
        self.bits = count * kind.bits
        self.words = (self.bits + 31) // 32
        edges = getattr(kind, "edges", range(2**kind.bits))
        self.edges = [joined([edges[(i + 5 * j) % len(edges)] for j in range(count)], kind.bits)
                      for i in range(len(edges))]

    def parts(self, bits):
        return fields(bits, self.kind.bits, self.bits)

    def value(self, bits):
        return [self.kind.value(part) for part in self.parts(bits)]

    def encode(self, values):
        return joined(map(self.kind.encode, values), self.kind.bits)

    def sample(self, rng):
        if not hasattr(self.kind, "sample"):
            return rng.getrandbits(self.bits)
        return joined([self.kind.sample(rng) for _ in range(self.count)], self.kind.bits)

    def agree(self, got, wanted, ulps):
        return got >> self.bits == 0 and all(
            self.kind.agree(*pair, ulps) for pair in zip(self.parts(got), self.parts(wanted)))
