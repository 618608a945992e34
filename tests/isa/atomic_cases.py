"""Atomics on memory and on LDS, from vector and from scalar registers."""

import math

from isa.machine import ALL, ARCHS, LANES, MEMORY, Case, read, registers, write
from isa.memory_cases import BUFFER, FLAT_LDS, GLOBAL, LDS, Route, pointer
from isa.values import (F16, F32, F64, I32, I64, U32, U64, bfloat_bits, bfloat_value, fields,
                        joined, ordered)


def on_values(kind, function):
    return lambda old, a, b: kind.encode(function(kind.value(old), kind.value(a)))


def on_halves(value, encode):
    return lambda old, a, b: joined(
        [encode(value(x) + value(y)) for x, y in zip(fields(old, 16), fields(a, 16))], 16)


def operations(bits):
    """By name: the edge values to try, and the new bits given the old ones and two data."""
    u, i, f = (U32, I32, F32) if bits == 32 else (U64, I64, F64)
    integer = {
        "swap": lambda old, a, b: a,
        "cmpswap": lambda old, a, b: a if old == b else old,
        "add": lambda old, a, b: old + a,
        "sub": lambda old, a, b: old - a,
        "smin": on_values(i, min),
        "umin": on_values(u, min),
        "smax": on_values(i, max),
        "umax": on_values(u, max),
        "and": lambda old, a, b: old & a,
        "or": lambda old, a, b: old | a,
        "xor": lambda old, a, b: old ^ a,
        "inc": lambda old, a, b: 0 if old >= a else old + 1,
        "dec": lambda old, a, b: old - 1 if 0 < old <= a else a,
        "sub_clamp": lambda old, a, b: max(old - a, 0),
        "cond_sub": lambda old, a, b: old - a if old >= a else old,
        "rsub": lambda old, a, b: a - old,
        "mskor": lambda old, a, b: old & ~a | b,
        "cmpst": lambda old, a, b: b if old == a else old,
        "wrap": lambda old, a, b: old - a if old >= a else old + b,
    }
    real = {"fadd": on_values(f, lambda x, y: x + y),
            "fmin": on_values(f, lambda *values: ordered(values)[0]),
            "fmax": on_values(f, lambda *values: ordered(values)[-1]),
            "fcmpswap": lambda old, a, b: a if f.value(old) == f.value(b) else old,
            "fcmpst": lambda old, a, b: b if f.value(old) == f.value(a) else old}
    halves = [
        joined(pair, 16) for pair in ((0, 0x8000), (1, 0x3C01), (0x3F81, 0xBC00), (0x7BFF, 0x4049))
    ]
    finite = [edge for edge in f.edges if math.isfinite(f.value(edge))]
    return ({name: (u.edges, function) for name, function in integer.items()}
            | {name: (finite if name == "fadd" else f.edges, real[name]) for name in real}
            | {"f16": (halves, on_halves(F16.value, F16.encode)),
               "bf16": (halves[:3], on_halves(bfloat_value, bfloat_bits))})


def atomic(route, name, bits, operation, returns):
    edges, function = operations(bits)[operation]
    words, size = bits // 32, bits // 8
    has_second = operation in ("cmpswap", "fcmpswap", "mskor", "cmpst", "fcmpst", "wrap")
    if route is LDS:
        data = [registers("v", 8 + words * i, words) for i in range(1 + has_second)]
    else:
        data = [registers("v", 8, words * (1 + has_second))]
    result = 8 if route is BUFFER else 20
    operands = [*data, route.address] if route is BUFFER else [route.address, *data]
    if returns and route is not BUFFER:
        operands.insert(0, registers("v", result, words))
    suffix = "" if route is LDS or not returns else " RETURNS"

    def model(state, turn, rng):
        """In the last turn the lanes share four places, and must take effect one after another."""
        memory = getattr(state, route.space)
        places = [4064 + size * (lane if turn < 4 else lane % 4) for lane in LANES]
        state.exec = ALL if turn < 4 else rng.getrandbits(64)
        for lane in LANES:
            old, first = (edges[i % len(edges)] for i in divmod(64 * turn + lane, len(edges)))
            route.aim(state, lane, places[lane])
            write(memory, places[lane], size, old)
            state.set(
                8, lane, joined([first, rng.choice((old, rng.choice(edges)))], bits), 2 * words
            )
        yield
        for lane in state.active():
            old = read(memory, places[lane], size)
            write(memory, places[lane], size,
                  function(old, state.get(8, lane, words), state.get(8 + words, lane, words)))
            if returns:
                state.set(result, lane, old, words)
    text = f"{route.prefix}_{name} {', '.join(operands)}{route.rest}{suffix}"
    return Case(text, model, 5, archs=ARCHS)


NEAR_FLAT = Route("flat", "v[2:3]", " offset:2047", "memory", pointer(MEMORY - 2047))
COMMON = "swap cmpswap add sub smin umin smax umax and or xor inc dec".split()


def vector_cases(returns):
    for route in (GLOBAL, NEAR_FLAT, BUFFER):
        for name in COMMON:
            yield atomic(route, f"atomic_{name}", 32, name, returns)
            yield atomic(route, f"atomic_{name}_x2", 64, name, returns)
        for name in ("add", "min", "max"):
            yield atomic(route, f"atomic_{name}_f64", 64, f"f{name}", returns)
            yield atomic(route, f"atomic_{name}_f32", 32, f"f{name}", returns)
        yield atomic(route, "atomic_cmpswap_f32", 32, "fcmpswap", returns)
        yield atomic(route, "atomic_fcmpswap_x2", 64, "fcmpswap", returns)
        for name in ("sub_clamp", "cond_sub"):
            yield atomic(route, f"atomic_{name}_u32", 32, name, returns)
        for half in ("f16",) if route is BUFFER else ("f16", "bf16"):
            yield atomic(route, f"atomic_pk_add_{half}", 32, half, returns)
    yield atomic(FLAT_LDS, "atomic_add", 32, "add", returns)

    rtn = "_rtn" * returns
    names = {
        "add_u": "add",
        "sub_u": "sub",
        "rsub_u": "rsub",
        "inc_u": "inc",
        "dec_u": "dec",
        "min_i": "smin",
        "max_i": "smax",
        "min_u": "umin",
        "max_u": "umax",
        "and_b": "and",
        "or_b": "or",
        "xor_b": "xor",
        "mskor_b": "mskor",
        "cmpst_b": "cmpst",
        "cmpst_f": "fcmpst",
        "cmpstore_b": "cmpswap",
        "cmpstore_f": "fcmpswap",
        "min_f": "fmin",
        "max_f": "fmax",
        "add_f": "fadd",
    } | ({"wrxchg_b": "swap"} if returns else {})
    for name, operation in names.items():
        for bits in (32, 64):
            yield atomic(LDS, f"{name[:-2]}{rtn}{name[-2:]}{bits}", bits, operation, returns)
    for half in ("f16", "bf16"):
        yield atomic(LDS, f"pk_add{rtn}_{half}", 32, half, returns)
    for name in ("sub_clamp", "cond_sub"):
        yield atomic(LDS, f"{name}{rtn}_u32", 32, name, returns)
    if returns:
        yield atomic(LDS, "wrap_rtn_b32", 32, "wrap", returns)


def scalar_atomic(name, bits):
    edges, function = operations(bits)[name]
    words, size = bits // 32, bits // 8

    def model(state, turn, rng):
        old, first, second = edges[turn % 5], edges[turn // 5], rng.choice(edges[:5])
        state.set_scalar(4, MEMORY, 2)
        state.set_scalar(16, joined([first, second], bits), 2 * words)
        write(state.memory, 8, size, old)
        yield
        write(state.memory, 8, size, function(old, first, second))
        state.set_scalar(16, old, words)
    data = registers("s", 16, words * (2 if name == "cmpswap" else 1))
    return Case(f"s_atomic_{name}{'_x2' * (bits == 64)} {data}, s[4:5], 8 glc", model, 25)


def cases():
    yield from vector_cases(returns=False)
    yield from vector_cases(returns=True)
    yield from (scalar_atomic(name, bits) for name in COMMON for bits in (32, 64))
