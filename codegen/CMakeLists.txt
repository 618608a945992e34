# The generator. Its output is checked in, so nothing else needs it to build.
file(GLOB llvm_roots /usr/lib/llvm-* /usr/lib64/llvm* /opt/rocm/llvm)
find_path(HRR_CLANG_INCLUDE clang-c/Index.h HINTS ${llvm_roots} PATH_SUFFIXES include)
find_library(HRR_CLANG_LIBRARY clang HINTS ${HRR_CLANG_INCLUDE}/../lib)
find_library(HRR_YAML_LIBRARY yaml)
if(NOT HRR_CLANG_INCLUDE OR NOT HRR_CLANG_LIBRARY OR NOT HRR_YAML_LIBRARY)
  message(FATAL_ERROR "hrrgen needs libclang and libyaml. Run scripts/install-packages build, "
                      "or leave hrrgen out with -DHRR_GENERATOR=OFF.")
endif()

# All that needs no libclang.
file(GLOB sources CONFIGURE_DEPENDS base/*.c model/*.c manifest/*.c join/*.c emit/*.c gate/*.c
                                    matrix/*.c)
add_library(hrr_codegen STATIC ${sources})
target_link_libraries(hrr_codegen PUBLIC hrr_common ${HRR_YAML_LIBRARY})

file(GLOB sources CONFIGURE_DEPENDS *.c headers/*.c)
hrr_command(hrrgen ${sources})
target_include_directories(hrrgen SYSTEM PRIVATE ${HRR_CLANG_INCLUDE})
target_link_libraries(hrrgen PRIVATE hrr_codegen hrr_code_object ${HRR_CLANG_LIBRARY})
