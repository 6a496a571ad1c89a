# What these prove does not depend on sanitizers or the target CPU, so those builds leave them out.
if(CMAKE_CROSSCOMPILING OR "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize")
    set(plain_build OFF)
else()
    set(plain_build ON)
endif()
option(STORMFOLD_TEST_BUILD_MODES "Compile each header, each example in the docs and each build mode" ${plain_build})

include(libraries.cmake)
include(docs.cmake)
if(STORMFOLD_TEST_BUILD_MODES AND NOT MSVC)
    include(headers.cmake)
    include(mixed_binary.cmake)
endif()
