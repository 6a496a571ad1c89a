# These take minutes to compile, and what they prove does not depend on sanitizers or the target CPU. So by default they
# run once, in CI's plain build.
set(wanted OFF)
if(DEFINED ENV{CI} AND NOT CMAKE_CROSSCOMPILING AND NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize")
    set(wanted ON)
endif()
option(STORMFOLD_TEST_BUILD_MODES "Compile each header, each example in the docs and each build mode" ${wanted})

include(libraries.cmake)
include(docs.cmake)
if(STORMFOLD_TEST_BUILD_MODES AND NOT MSVC)
    include(headers.cmake)
    include(mixed_binary.cmake)
endif()
