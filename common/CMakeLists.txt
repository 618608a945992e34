# Small parts that everything uses. They need only libc, so preloaded libraries link them too.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hrr_common STATIC ${sources})
target_link_libraries(hrr_common PUBLIC Threads::Threads)

# Hashing stays fast in a debug build.
set_source_files_properties(hash.c hash_avx2.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-strict-aliasing")
set_property(SOURCE hash_avx2.c APPEND PROPERTY COMPILE_OPTIONS -mavx2)

add_subdirectory(code_object)
add_subdirectory(demangle)
