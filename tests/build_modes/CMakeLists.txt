# These are slow to compile, and what they prove does not depend on sanitizers or the target CPU. So by default they
# run once, in CI's plain build.
set(wanted OFF)
if(DEFINED ENV{CI} AND NOT CMAKE_CROSSCOMPILING AND NOT sanitized)
    set(wanted ON)
endif()
option(STORMFOLD_TEST_BUILD_MODES "Compile each public header, each example in the docs and each build mode" ${wanted})

add_test(NAME public-headers
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/public_headers.cmake)

set(STORMFOLD_DOCS_FILTER "" CACHE STRING "Build just the blocks that match this regular expression, and skip none")
if(MSVC OR NOT (STORMFOLD_TEST_BUILD_MODES OR STORMFOLD_DOCS_FILTER))
    return()
endif()

# The manual and the examples of release 0.2, as `git archive` gave them.
set(release_0_2 ${CMAKE_CURRENT_BINARY_DIR}/release-0.2)
file(ARCHIVE_EXTRACT INPUT ${PROJECT_SOURCE_DIR}/tests/fixtures/release-0.2.tar.gz DESTINATION ${release_0_2})

include(libraries.cmake)
include(docs.cmake)
if(STORMFOLD_TEST_BUILD_MODES)
    include(examples_0_2.cmake)
    include(headers.cmake)
    include(mixed_binary.cmake)
endif()
