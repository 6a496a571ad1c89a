stormfold_add_benchmark(traces read.cpp)

stormfold_add_program(trace-curves curves.cpp)
target_include_directories(trace-curves PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(trace-curves PRIVATE STORMFOLD_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
