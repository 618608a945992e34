file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hrr_isa STATIC ${sources})
target_link_libraries(hrr_isa PUBLIC hrr_common m)

# Rows of the opcode tables leave out the fields that they do not need. Lane loops must vectorise
# in every build type, and must round exactly where the source says so.
target_compile_options(hrr_isa PRIVATE
  -Wno-missing-field-initializers -O2 -ftree-vectorize -fno-math-errno -fno-trapping-math
  -ffp-contract=off)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT HRR_SANITIZE)
  # A row is short: unroll its loop.
  target_compile_options(hrr_isa PRIVATE -fpeel-loops)
endif()
