stormfold_require(Catch2 https://github.com/catchorg/Catch2.git v3.7.1)

add_library(stormfold-test-support INTERFACE)
target_include_directories(stormfold-test-support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(stormfold-test-support INTERFACE STORMFOLD_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
if(Catch2_FOUND AND Catch2_VERSION VERSION_LESS 3)
    add_library(stormfold-test-main STATIC support/catch2_main.cpp)
    target_link_libraries(stormfold-test-main PUBLIC Catch2::Catch2 stormfold::stormfold)
    target_compile_definitions(stormfold-test-main PUBLIC STORMFOLD_CATCH2_V2)
    target_compile_options(stormfold-test-main PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0 -g0>)
    target_link_libraries(stormfold-test-support INTERFACE stormfold-test-main)
else()
    target_link_libraries(stormfold-test-support INTERFACE Catch2::Catch2WithMain)
endif()

set(STORMFOLD_TEST_FILTER "" CACHE STRING "A Catch2 test specification for every test program")

# What the tests in this folder run: of the examples, only the tool.
add_custom_target(tests)

# The Catch2 program `test-<name>`. Its sources compile as one unit, which halves the build.
function(stormfold_add_test name)
    stormfold_add_program(test-${name} ${ARGN})
    set_target_properties(test-${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_link_libraries(test-${name} PRIVATE stormfold-test-support)
    add_dependencies(tests test-${name})
    add_test(NAME ${name} COMMAND test-${name} ${STORMFOLD_TEST_FILTER})
endfunction()

stormfold_add_parts(.)
