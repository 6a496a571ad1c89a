# This folder is also a whole project, which builds against an installed stormfold.
cmake_minimum_required(VERSION 3.25)
project(c_logger C CXX)  # The engine is C++, and is compiled in this build.

if(NOT TARGET stormfold::c)
    find_package(stormfold CONFIG REQUIRED)
endif()

add_executable(c-logger main.c)
set_target_properties(c-logger PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(c-logger PRIVATE stormfold::c)

if(STORMFOLD_BUILD_TESTS)
    stormfold_use_warnings(c-logger)
    add_test(NAME c-logger COMMAND c-logger)
    set_tests_properties(c-logger PROPERTIES LABELS example)
endif()
