if(NOT STORMFOLD_LINK_COMPILED)
    return()
endif()
stormfold_add_test(c c_test.cpp)

# `stormfold::c` must leave a program at its own standard.
add_executable(c-from-cpp11 cpp11.cpp)
set_target_properties(c-from-cpp11 PROPERTIES CXX_STANDARD 11)
target_link_libraries(c-from-cpp11 PRIVATE stormfold::c)
stormfold_use_warnings(c-from-cpp11)
add_dependencies(tests c-from-cpp11)
add_test(NAME c-from-cpp11 COMMAND c-from-cpp11)
