stormfold_add_test(stream boundary_test.cpp input_test.cpp known_records_test.cpp level_test.cpp lines_test.cpp margin_test.cpp
    stray_line_test.cpp time_test.cpp wrapper_test.cpp)
target_compile_definitions(test-stream PRIVATE STORMFOLD_STREAM_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases.txt")
