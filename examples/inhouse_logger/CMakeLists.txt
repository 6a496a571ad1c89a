find_package(Backtrace QUIET)
if(NOT UNIX OR NOT Backtrace_FOUND)
    message(STATUS "inhouse-logger is not built: it needs POSIX sockets and backtrace()")
    return()
endif()

stormfold_add_program(inhouse-logger main.cpp)
target_link_libraries(inhouse-logger PRIVATE ${Backtrace_LIBRARIES})
# backtrace_symbols() can name only exported symbols, and above -O1 GCC moves each throw to a local one.
set_target_properties(inhouse-logger PROPERTIES ENABLE_EXPORTS ON)
target_compile_options(inhouse-logger PRIVATE -O1)

if(STORMFOLD_BUILD_TESTS)
    add_test(NAME inhouse-logger COMMAND inhouse-logger)
    set_tests_properties(inhouse-logger PROPERTIES LABELS example)
endif()
