target_link_libraries(fuzz-loader PRIVATE hrr_softgpu)
