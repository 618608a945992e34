# The generated tables and invokers, and the questions that are asked of them.
set(generated ${PROJECT_SOURCE_DIR}/generated)
add_library(hrr_generated STATIC ${generated}/hrr_api.c ${generated}/hrr_api_types.c
                                 ${generated}/hrr_invoke.c)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hrr_api STATIC ${sources})
target_link_libraries(hrr_api PUBLIC hrr_generated hrr_common)
