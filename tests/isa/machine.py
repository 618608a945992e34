"""One wave's state, and the means to run assembly on it. execute.c is the other side."""

import functools
import random
import re
import struct
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import harness

# A processor for each instruction set. After a slash comes a wave size that is not its usual one.
GFX9 = ("gfx90a", "gfx942", "gfx950", "gfx908", "gfx906")
RDNA = ("gfx1100", "gfx1200", "gfx1150", "gfx1030")
LONG_RDNA = ("gfx1100/64", "gfx1200/64", "gfx1030/64")
CDNA = GFX9[:3]
ARCHS = (*GFX9, *RDNA, *LONG_RDNA)
TOOLS = harness.BUILD / "tests/isa"

LANES = range(64)
ALL = 2**64 - 1
VCC, M0, EXEC = 106, 124, 126
CODE, CODE_SIZE = 0x10000, 256
MEMORY, SHARED, PRIVATE = 0x7000FFFFF000, 1 << 48, 2 << 48
PRIVATE_SIZE = 64
ACCUMULATOR = 64  # State.get numbers a0 so
LOW_HALF = "@"
DEFAULT_MODE = 0x3F0  # IEEE, with subnormals

DONE, PREEMPTED, WAITING, FAULTED = range(4)
FAULT_MEMORY, FAULT_SCRATCH, FAULT_MISALIGNED, FAULT_JUMP, FAULT_TRAP, FAULT_UNSUPPORTED = range(6)

PARTS = {"sgprs": 512, "status": 12, "vgprs": 128 * 256, "memory": 8192, "lds": 8192,
         "scratch": 64 * PRIVATE_SIZE}
STATE_SIZE = sum(PARTS.values())
OUTCOME = struct.Struct("<2Q4I64s")
NOISE = random.Random(0).randbytes(STATE_SIZE)


def status_word(index):
    def assign(state, value):
        state.status[index] = int(value)
    return property(lambda state: state.status[index], assign)


class State:
    """Whatever a test does not set holds noise, which the instruction must leave alone."""

    def __init__(self, arch, data=NOISE):
        self.arch, self.generation, self.size = arch, generation(arch), wave_size(arch)
        self.data = bytearray(data)
        start = 0
        for name, size in PARTS.items():
            part = memoryview(self.data)[start:start + size]
            setattr(self, name, part.cast("I") if name in ("sgprs", "status", "vgprs") else part)
            start += size
        if data is NOISE:
            self.scc, self.mode, self.sram_ecc, self.exec = 0, DEFAULT_MODE, True, ALL

    def scalar(self, index, words=1):
        return sum(self.sgprs[index + i] << 32 * i for i in range(words))

    def set_scalar(self, index, value, words=1):
        for i in range(words):
            self.sgprs[index + i] = value >> 32 * i & 0xFFFFFFFF

    def get(self, index, lane, words=1):
        if words == 1:
            return self.vgprs[index * 64 + lane]
        return sum(self.vgprs[(index + i) * 64 + lane] << 32 * i for i in range(words))

    def set(self, index, lane, value, words=1):
        for i in range(words):
            self.vgprs[(index + i) * 64 + lane] = value >> 32 * i & 0xFFFFFFFF

    def active(self):
        mask = self.exec
        return [lane for lane in range(self.size) if mask >> lane & 1]

    def set_mask(self, index, value):
        self.set_scalar(index, value, self.size // 32)

    scc, mode, sram_ecc = map(status_word, range(3))
    exec = property(lambda self: self.scalar(EXEC, 2), lambda self, v: self.set_scalar(EXEC, v, 2))


@dataclass(frozen=True)
class Outcome:
    pc: int
    fault_address: int
    status: int
    fault_kind: int
    fault_lane: int
    interrupts: int
    instruction: str


@dataclass(frozen=True, eq=False)
class Case:
    """Assembly, and what it must do.

    `model(state, turn, rng)` is a generator. It sets up `state`, yields while the code runs, and
    is sent the state that the code left. It then changes `state` as the code should have.
    """

    text: str
    model: Callable
    turns: int = 2
    expect: dict | None = None  # fields of the Outcome, if it should not simply end
    archs: tuple = CDNA  # of which it runs on those that have its instructions


def read(memory, offset, size):
    return int.from_bytes(memory[offset:offset + size], "little")


def write(memory, offset, size, value):
    memory[offset:offset + size] = (value % 256**size).to_bytes(size, "little")


def registers(prefix, first, words):
    return f"{prefix}{first}" if words == 1 else f"{prefix}[{first}:{first + words - 1}]"


def generation(arch):
    return int(arch.partition("/")[0][3:-2])


def wave_size(arch):
    return 32 if arch in RDNA else 64


@functools.cache
def meanings(arch):
    """For each mnemonic, the name of its meaning, or "missing"."""
    lines = harness.run([TOOLS / "isa-describe", arch, "opcodes"]).stdout.splitlines()
    return dict(line.split() for line in lines)


def opcodes(arch):
    """The mnemonics that we implement."""
    return {name for name, meaning in meanings(arch).items() if meaning != "missing"}


def llvm_options(arch):
    """16-bit operands are written as v0.l and v0.h where they have such names."""
    name, _, lanes = arch.partition("/")
    features = [f"+wavefrontsize{lanes}"] * bool(lanes)
    features += ["+real-true16"] * (generation(arch) >= 11)
    return [f"--mcpu={name}", *(f"--mattr={feature}" for feature in features)]


def run_assembler(source, arch, folder, **options):
    Path(folder, "code.s").write_text(source)
    return harness.run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", *llvm_options(arch),
                        "-filetype=obj", "code.s", "-o", "code.o"], cwd=folder, **options)


def assemble_object(source, arch, folder):
    run_assembler(source, arch, folder)
    return Path(folder, "code.o")


def assemble(texts, arch):
    """Each text, with semicolons between its instructions, becomes CODE_SIZE bytes that end.

    It becomes None if the architecture lacks it. LLVM knows the old names of what AMD renamed.
    The word RETURNS stands for whatever makes an atomic return what it found.
    """
    lines = [(i, line) for i, text in enumerate(texts)
             for line in (*text.split(";"), "s_endpgm", ".p2align 8")]
    returns = {"gfx942": "sc0", "gfx950": "sc0", "gfx1200": "th:TH_ATOMIC_RETURN"}.get(
        arch[:7], "glc"
    )
    lines = [
        (i, line.replace("RETURNS", returns).replace(LOW_HALF, ".l" * (generation(arch) >= 11)))
        for i, line in lines
    ]
    if wave_size(arch) == 32:
        lines = [(i, re.sub(r"\bvcc\b", "vcc_lo", line)) for i, line in lines]
    with tempfile.TemporaryDirectory() as folder:
        errors = run_assembler(
            "\n".join(line for _, line in lines), arch, folder, status=None
        ).stderr
        lacked = {
            lines[int(number) - 1][0] for number in re.findall(r"code.s:(\d+):\d+: error", errors)
        }
        source = "\n".join(line for i, line in lines if i not in lacked)
        harness.run(["llvm-objcopy-22", "-O", "binary", "-j", ".text",
                     assemble_object(source, arch, folder), "code.bin"], cwd=folder)
        code = Path(folder, "code.bin").read_bytes()
    assert len(code) == CODE_SIZE * (len(texts) - len(lacked))
    pieces = (code[start:start + CODE_SIZE] for start in range(0, len(code), CODE_SIZE))
    return [None if i in lacked else next(pieces) for i in range(len(texts))]


class Machine(subprocess.Popen):
    def __init__(self, arch):
        super().__init__(
            [TOOLS / "isa-execute", arch], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def run(self, code, state):
        self.stdin.write(code + state.data)
        self.stdin.flush()
        *numbers, name = OUTCOME.unpack(self.stdout.read(OUTCOME.size))
        after = State(state.arch, self.stdout.read(STATE_SIZE))
        return Outcome(*numbers, name.rstrip(b"\0").decode()), after


def first_difference(before, actual, expected):
    for part in PARTS:
        for i, (got, wanted) in enumerate(zip(getattr(actual, part), getattr(expected, part))):
            if got == wanted:
                continue
            if part != "vgprs":
                inputs = [hex(word) for word in before.sgprs[2:10]]
                return f"{part}[{i}] is {got:#x}, not {wanted:#x}; s2 to s9 were {inputs}"
            inputs = [hex(before.get(index, i % 64)) for index in range(2, 10)]
            return (
                f"v{i // 64}, lane {i % 64}, is {got:#x}, not {wanted:#x}; v2 to v9 were {inputs}"
            )
    return None


def check(machine, arch, case, code, turns):
    """Returns what is wrong, or None."""
    rng = random.Random(case.text)
    for turn in turns:
        state = State(arch)
        model = case.model(state, turn, rng)
        next(model)
        before = bytes(state.data)
        outcome, actual = machine.run(code, state)
        if any(getattr(outcome, key) != value
               for key, value in ({"status": DONE} | (case.expect or {})).items()):
            return f"{case.text}: {outcome}"
        try:
            model.send(actual)
        except StopIteration:
            pass
        if actual.data != state.data:
            return (
                f"{case.text}, turn {turn}: {first_difference(State(arch, before), actual, state)}"
            )
    return None
