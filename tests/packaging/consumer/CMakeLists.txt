# A project that uses stormfold as any other would. .ci/packages builds a copy of it with each way of getting it.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

option(WITH_MINILM "Also compile against stormfold::minilm" OFF)
option(QUICK "Only preprocess the files that would compile the engine or the model again" ON)
set(WANTED 0.2 CACHE STRING "The version to ask for. A project written for an earlier release must get the current one")
set(FETCH_FROM "" CACHE STRING "A git URL for FetchContent. If empty, an installed package is used")
set(C_EXAMPLE ${PROJECT_SOURCE_DIR}/../../../examples/c_logger CACHE PATH "The folder of the example in C")

if(FETCH_FROM)
    if(WITH_MINILM)
        set(STORMFOLD_MINILM ON)
    endif()
    include(FetchContent)
    FetchContent_Declare(stormfold GIT_REPOSITORY ${FETCH_FROM} GIT_TAG main)
    FetchContent_MakeAvailable(stormfold)

    get_directory_property(targets DIRECTORY ${stormfold_SOURCE_DIR} BUILDSYSTEM_TARGETS)
    get_directory_property(folders DIRECTORY ${stormfold_SOURCE_DIR} SUBDIRECTORIES)
    if(NOT targets STREQUAL "stormfold;stormfold-compiled" OR folders OR CMAKE_BUILD_TYPE)
        message(FATAL_ERROR "The subproject added more than its libraries: ${targets} ${folders} ${CMAKE_BUILD_TYPE}")
    endif()
elseif(WITH_MINILM)
    find_package(stormfold ${WANTED} CONFIG REQUIRED COMPONENTS minilm)
else()
    find_package(stormfold ${WANTED} CONFIG REQUIRED)
endif()

# Every way delivers the same headers, so one of them compiles these in full, and the others show that all are found.
function(add_header_only_user name source library)
    if(QUICK)
        add_library(${name} OBJECT ${source})
        target_compile_options(${name} PRIVATE -E)
    else()
        add_executable(${name} ${source})
    endif()
    target_link_libraries(${name} PRIVATE ${library})
endfunction()

add_header_only_user(header_only main.cpp stormfold::stormfold)
if(WITH_MINILM)
    add_header_only_user(uses_minilm uses_minilm.cpp stormfold::minilm)
elseif(DEFINED Eigen3_DIR OR DEFINED nlohmann_json_DIR)
    message(FATAL_ERROR "The core looked for MiniLM's dependencies")
endif()

# Outside `all`, which must then not build the engine. The program's main is in a shared library, which can hold the
# engine only if that is position-independent, and which is exported, as a library for others would be.
add_library(service SHARED EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(service PUBLIC stormfold::compiled)
export(TARGETS service FILE service-targets.cmake)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(consumer EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(consumer PRIVATE service)

add_subdirectory(${C_EXAMPLE} c_logger EXCLUDE_FROM_ALL)
