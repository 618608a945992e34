file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hrr_graph STATIC ${sources})
target_link_libraries(hrr_graph PUBLIC hrr_archive hrr_api)
