# Defines stormfold::compiled and stormfold::c, for the source tree and the installed packages alike. The engine is
# compiled in the calling project's own build, so it gets that project's compiler, flags and sanitizers, and only if
# something links it. A project in C needs a compiler of C++ for that, which CMake cannot enable inside a function.
if(CMAKE_C_COMPILER_LOADED AND NOT CMAKE_CXX_COMPILER_LOADED AND NOT CMAKE_CURRENT_FUNCTION)
    enable_language(CXX)
endif()
if(TARGET stormfold::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
    return()
endif()

file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/stormfold-compiled.cpp"
     CONTENT "#include <stormfold/detail/compiled.hpp>\n")
add_library(stormfold-compiled STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/stormfold-compiled.cpp")
set_target_properties(stormfold-compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(stormfold-compiled PUBLIC STORMFOLD_COMPILED)
target_link_libraries(stormfold-compiled PUBLIC stormfold::stormfold)

# Imported and not an alias, so that a project can export a library of its own that links it.
add_library(stormfold::compiled INTERFACE IMPORTED GLOBAL)
target_link_libraries(stormfold::compiled INTERFACE stormfold-compiled)

# The same library for stormfold.h alone. It does not raise the standard of the program that links it.
add_library(stormfold::c INTERFACE IMPORTED GLOBAL)
target_include_directories(stormfold::c INTERFACE $<TARGET_PROPERTY:stormfold-compiled,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(stormfold::c INTERFACE $<LINK_ONLY:stormfold-compiled>)
