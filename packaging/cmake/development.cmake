# Settings for the programs in this repository. Nothing here reaches a consumer of the library.
include(FetchContent)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Uses the installed package, or else fetches the pinned release.
macro(stormfold_require name repository tag)
    FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM FIND_PACKAGE_ARGS)
    FetchContent_MakeAvailable(${name})
endmacro()

# The warnings that our own code must not raise.
function(stormfold_use_warnings target)
    if(NOT MSVC)
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion)
    endif()
endfunction()

# An executable of ours.
function(stormfold_add_program target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE stormfold::stormfold)
    stormfold_use_warnings(${target})
endfunction()

# Adds every folder under `parent` that has a CMakeLists.txt.
function(stormfold_add_parts parent)
    file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()
