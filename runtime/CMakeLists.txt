# What the library and the command must agree on.
add_library(hrr_job STATIC job.c options.c)
target_link_libraries(hrr_job PUBLIC hrr_common)

file(GLOB sources CONFIGURE_DEPENDS *.c code/*.c interpose/*.c interpose/*.S memory/*.c window/*.c)
list(FILTER sources EXCLUDE REGEX "/runtime/(job|options)\\.c$")
add_library(hrr-capture SHARED ${sources} ${PROJECT_SOURCE_DIR}/generated/hrr_capture.c)
target_link_libraries(hrr-capture PRIVATE hrr_job hrr_archive_writer hrr_model hrr_generated
                      hrr_code_object ${CMAKE_DL_LIBS})
# The addresses of the shims must be our own, even where an earlier library has the same names.
target_link_options(hrr-capture PRIVATE LINKER:-Bsymbolic LINKER:-z,now)
target_compile_options(hrr-capture PRIVATE -ftls-model=initial-exec -fno-plt)
hrr_preloaded(hrr-capture exports.map)

# A few well-predicted comparisons beat an indirect jump for each value.
set_source_files_properties(dispatch.c PROPERTIES COMPILE_OPTIONS -fno-jump-tables)

# A sanitizer's runtime calls dlsym while it starts, before instrumented code may run.
set_source_files_properties(interpose/loader.c interpose/loader_routes.c interpose/symbols.c
                            PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-fno-builtin")

file(GLOB sources CONFIGURE_DEPENDS record/*.c)
hrr_command(hrr-record ${sources})
target_link_libraries(hrr-record PRIVATE hrr_job hrr_archive_writer)
