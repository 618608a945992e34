# Settings that every target shares, and where products go.
#
# The build tree has the shape of an installed one, so a command finds its libraries and
# workers at ../lib/hrr from its own folder in both.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(HRR_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(HRR_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/hrr)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
add_compile_definitions(_GNU_SOURCE HRR_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings
  -Wstrict-prototypes -Wmissing-prototypes -Wimplicit-fallthrough
  $<$<BOOL:${HRR_WERROR}>:-Werror>)

if(HRR_SANITIZE)
  add_compile_options(-fsanitize=${HRR_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HRR_SANITIZE})
endif()

if(HRR_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(Threads REQUIRED)

# hrr_command(NAME SOURCE...): a program that users run.
function(hrr_command name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hrr_common)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HRR_BIN_DIR})
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

# hrr_private(TARGET): a library or worker that only our commands load.
function(hrr_private name)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HRR_PRIVATE_DIR}
                                           LIBRARY_OUTPUT_DIRECTORY ${HRR_PRIVATE_DIR})
  install(TARGETS ${name} RUNTIME DESTINATION lib/hrr LIBRARY DESTINATION lib/hrr)
endfunction()

# hrr_preloaded(TARGET MAP): a library that lives in other people's processes. It exports what
# the version script MAP lists and nothing else, and is never unloaded.
function(hrr_preloaded name map)
  get_filename_component(map ${map} ABSOLUTE)
  hrr_private(${name})
  target_link_options(${name} PRIVATE "LINKER:--version-script=${map}" LINKER:--exclude-libs,ALL
                                      LINKER:-z,nodelete)
  set_property(TARGET ${name} APPEND PROPERTY LINK_DEPENDS ${map})
endfunction()
