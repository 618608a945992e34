add_subdirectory(isa)

file(GLOB sources CONFIGURE_DEPENDS *.c engine/*.c loader/*.c memory/*.c)
add_library(hrr_softgpu OBJECT ${sources})
target_link_libraries(hrr_softgpu PUBLIC hrr_isa hrr_code_object)

# It takes the place of ROCm's library by having the same soname.
add_library(hsa-runtime64 SHARED)
target_link_libraries(hsa-runtime64 PRIVATE hrr_softgpu)
set_target_properties(hsa-runtime64 PROPERTIES SUFFIX .so.1)
hrr_preloaded(hsa-runtime64 exports.map)

hrr_command(hrr-softgpu command/main.c config.c isa/processor.c)
add_dependencies(hrr-softgpu hsa-runtime64)
