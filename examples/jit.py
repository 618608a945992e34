#!/usr/bin/env python3
"""Compiles a kernel with hiprtc and runs it, reaching HIP through ctypes as JIT frameworks do.

    hrr-record -o jit.hrr python3 examples/jit.py
    hrr-replay jit.hrr

Usage: jit.py [TARGET], where TARGET is a GPU such as gfx90a. The default is the current one.
"""

import ctypes
import ctypes.util
import sys
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_void_p

SOURCE = b"""
extern "C" __global__ void scale(float *values, float factor, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] *= factor;
}
"""
COUNT = 1000
BLOCK = 256
TO_DEVICE = 1
TO_HOST = 2


def load(*names: str) -> ctypes.CDLL:
    for name in names:
        if path := ctypes.util.find_library(name):
            return ctypes.CDLL(path)
    sys.exit(f"cannot find lib{names[-1]}.so: install HIP, or add its folder to LD_LIBRARY_PATH")


def call(library: ctypes.CDLL, name: str, *arguments: object) -> None:
    if status := library[name](*arguments):
        sys.exit(f"{name} failed with status {status}")


def compile_kernel(targets: list[str]) -> ctypes.Array[ctypes.c_char]:
    # Older releases have the compiler inside the runtime.
    hiprtc = load("hiprtc", "amdhip64")
    options = [f"--gpu-architecture={target}".encode() for target in targets]
    program, size = c_void_p(), c_size_t()
    call(hiprtc, "hiprtcCreateProgram", byref(program), SOURCE, b"scale.hip", 0, None, None)
    call(hiprtc, "hiprtcCompileProgram", program, len(options), (c_char_p * len(options))(*options))
    call(hiprtc, "hiprtcGetCodeSize", program, byref(size))
    code = ctypes.create_string_buffer(size.value)
    call(hiprtc, "hiprtcGetCode", program, code)
    call(hiprtc, "hiprtcDestroyProgram", byref(program))
    return code


def main() -> None:
    hip = load("amdhip64")
    module, kernel, memory = c_void_p(), c_void_p(), c_void_p()
    call(hip, "hipModuleLoadData", byref(module), compile_kernel(sys.argv[1:]))
    call(hip, "hipModuleGetFunction", byref(kernel), module, b"scale")

    values = (c_float * COUNT)(*range(COUNT))
    size = c_size_t(ctypes.sizeof(values))
    call(hip, "hipMalloc", byref(memory), size)
    call(hip, "hipMemcpy", memory, values, size, TO_DEVICE)

    factor, count = c_float(3), c_int(COUNT)
    arguments = (c_void_p * 3)(*map(ctypes.addressof, (memory, factor, count)))
    blocks = (COUNT + BLOCK - 1) // BLOCK
    call(hip, "hipModuleLaunchKernel", kernel, blocks, 1, 1, BLOCK, 1, 1, 0, None, arguments, None)

    call(hip, "hipMemcpy", values, memory, size, TO_HOST)
    call(hip, "hipFree", memory)
    call(hip, "hipModuleUnload", module)
    if list(values) != [3.0 * i for i in range(COUNT)]:
        sys.exit("wrong result")
    print("ok")


if __name__ == "__main__":
    main()
