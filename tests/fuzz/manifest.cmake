target_link_libraries(fuzz-manifest PRIVATE hrr_codegen)
