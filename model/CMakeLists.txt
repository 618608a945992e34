# The generated tables and invokers, and what calls mean by them.
set(generated ${PROJECT_SOURCE_DIR}/generated)
add_library(hrr_generated STATIC ${generated}/hrr_api.c ${generated}/hrr_api_types.c
                                 ${generated}/hrr_invoke.c)

file(GLOB sources CONFIGURE_DEPENDS api/*.c)
add_library(hrr_api STATIC ${sources})
target_link_libraries(hrr_api PUBLIC hrr_generated hrr_common)

file(GLOB sources CONFIGURE_DEPENDS *.c checkpoint/*.c graph/*.c)
add_library(hrr_model STATIC ${sources})
target_link_libraries(hrr_model PUBLIC hrr_archive hrr_archive_writer hrr_api hrr_code_object)
