if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT TARGET stormfold-cli)
    return()
endif()

stormfold_require(CLI11 https://github.com/CLIUtils/CLI11.git v2.4.2)

stormfold_add_program(bench-gateway main.cpp)
target_include_directories(bench-gateway PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(bench-gateway PRIVATE STORMFOLD_TOOL="$<TARGET_FILE:stormfold-cli>")
add_dependencies(bench-gateway stormfold-cli)
if(TARGET stormfold::minilm)
    target_link_libraries(bench-gateway PRIVATE ${stormfold_minilm})
    target_compile_definitions(bench-gateway PRIVATE STORMFOLD_GATEWAY_HAS_MINILM)
endif()

# Linked last, as the tool's is, so that nothing calls its unoptimised copies of inline functions.
add_library(bench-gateway-arguments STATIC arguments.cpp)
target_link_libraries(bench-gateway-arguments PRIVATE ${stormfold_core} CLI11::CLI11)
stormfold_use_warnings(bench-gateway-arguments)
stormfold_skip_optimising(bench-gateway-arguments)
target_link_libraries(bench-gateway PRIVATE bench-gateway-arguments)

add_test(NAME gateway-library COMMAND bench-gateway --counts-only --seconds 3)
add_test(NAME gateway-tool COMMAND bench-gateway --counts-only --seconds 3 --tool)
add_test(NAME gateway-new-users COMMAND bench-gateway --counts-only --seconds 1 --new-users)
set_tests_properties(gateway-library gateway-tool gateway-new-users PROPERTIES LABELS benchmark)
