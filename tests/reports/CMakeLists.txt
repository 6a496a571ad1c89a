stormfold_add_test(reports json_test.cpp prometheus_test.cpp reader_test.cpp)
target_compile_definitions(test-reports PRIVATE STORMFOLD_GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/golden")
