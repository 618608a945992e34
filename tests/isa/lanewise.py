"""Makes the case of a vector instruction from a function of one lane's values."""

import math

from isa.machine import ALL, ARCHS, DEFAULT_MODE, EXEC, LOW_HALF, VCC, Case, registers
from isa.values import Integer, bounded

RESULT = 8  # the sources are v2, v4 and v6
BIT = Integer(32, False)  # a source that is a lane's bit of VCC
BIT.edges, BIT.sample = [0, 1], lambda rng: rng.getrandbits(1)
LANE = Integer(32, False)  # a source that is the lane's number


def register(first, kind):
    """The mark after a 16-bit operand becomes ".l" where halves have names."""
    return registers("v", first, kind.words) + LOW_HALF * (kind.bits == 16)


def operand_text(result, sources, has_mask):
    words = [register(RESULT, result)] if result else []
    words += ["vcc"] * has_mask
    words += ["vcc" if kind is BIT else register(2 + 2 * i, kind)
              for i, kind in enumerate(sources) if kind is not LANE]
    return ", ".join(words)


def choose_bits(sources, edge_turns, turn, lane, size, rng):
    """Early turns pair each edge value of the first source with each of the second."""
    if turn >= edge_turns:
        return [kind.sample(rng) for kind in sources]
    index, chosen = size * turn + lane, []
    for kind in sources[:2]:
        index, position = divmod(index, len(kind.edges))
        chosen.append(kind.edges[position])
    return chosen + [rng.choice(kind.edges) for kind in sources[2:]]


def lanewise(name, result, sources, function, *, mask=None, suffix="", operands=None,
             accumulates=False, keeps_half=False, saturates=False, ulps=0, mode=DEFAULT_MODE,
             agree=None, only_exec=False, archs=ARCHS):
    """`mask` gives the lane's bit of VCC. If the instruction accumulates, v8 is its last source."""
    places = [2 + 2 * i for i in range(len(sources))]
    if accumulates:
        places[-1] = RESULT
    operands = operands or operand_text(result, sources[:len(sources) - accumulates],
                                        bool(mask) and not only_exec)
    edge_turns = math.ceil(math.prod(len(kind.edges) for kind in sources[:2]) / 64)

    def set_sources(state, turn, lane, rng):
        values = []
        for place, kind, bits in zip(
            places, sources, choose_bits(sources, edge_turns, turn, lane, state.size, rng)
        ):
            if kind is BIT:
                state.set_scalar(VCC, state.scalar(VCC, 2) & ~(1 << lane) | bits << lane, 2)
            else:
                noise = state.get(place, lane) & 0xFFFF0000 if kind.bits == 16 else 0
                state.set(place, lane, bits | noise, kind.words)
            values.append(lane if kind is LANE else kind.value(bits))
        return values

    def set_result(state, actual, lane, value):
        wanted = result.encode(bounded(value, result.low, result.high) if saturates else value)
        keeps = keeps_half or state.generation > 9 and result.bits == 16
        kept = state.get(RESULT, lane) & 0xFFFF0000 if keeps else 0
        got = actual.get(RESULT, lane, result.words) ^ kept
        if got != wanted and (agree or result.agree)(got, wanted, ulps):
            wanted = got
        state.set(RESULT, lane, wanted | kept, result.words)

    def model(state, turn, rng):
        inputs = [set_sources(state, turn, lane, rng) for lane in range(state.size)]
        state.exec = rng.getrandbits(64) if turn == edge_turns + 1 else ALL
        state.mode = mode
        actual = yield
        for lane in state.active() if result else ():
            set_result(state, actual, lane, function(*inputs[lane]))
        if mask:
            lanes = sum(bool(mask(*inputs[lane])) << lane for lane in state.active())
            for register in [VCC] * (not only_exec) + [EXEC] * name.startswith("cmpx"):
                state.set_mask(register, lanes)

    return Case(f"v_{name} {operands} {suffix}", model, edge_turns + 2, archs=archs)
