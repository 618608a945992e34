find_library(HRR_IBERTY_LIBRARY libiberty.a REQUIRED)

add_library(hrr_demangle STATIC demangle.c)
target_link_libraries(hrr_demangle PRIVATE hrr_common ${HRR_IBERTY_LIBRARY})
