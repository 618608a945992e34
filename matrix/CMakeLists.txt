# The runner. Its workloads need a HIP compiler, so workloads/Makefile builds them.
file(GLOB sources CONFIGURE_DEPENDS runner/*.c)
add_executable(hrr-matrix ${sources})
target_link_libraries(hrr-matrix PRIVATE hrr_api hrr_archive hrr_code_object jansson)
set_target_properties(hrr-matrix PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HRR_BIN_DIR})
