# A toolchain file: this machine's compiler and static libraries, with the C library in the
# sysroot that the environment's HRR_SYSROOT names. scripts/package sets it up.
set(sysroot $ENV{HRR_SYSROOT})

# The sysroot has only glibc, so other headers are still found, after its own.
set(CMAKE_C_FLAGS_INIT
    "\"--sysroot=${sysroot}\" -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu")

# Debian's compiler would look beside itself for the C library before it looked in the sysroot.
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"-B${sysroot}/usr/lib64\" \"-L${sysroot}/usr/lib64\"")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT} -Wl,-z,defs")
set(CMAKE_LIBRARY_PATH /usr/lib/x86_64-linux-gnu)

# Until glibc 2.34 these were libraries of their own.
set(CMAKE_C_STANDARD_LIBRARIES "-pthread -Wl,--as-needed -ldl -lrt -lm")
