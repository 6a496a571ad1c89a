# Looks for the loggers that have adapters. Tests and benchmarks leave out those that are not installed.
option(STORMFOLD_FIND_LOGGERS "Test and benchmark the adapters of the loggers that are installed" ON)
if(NOT STORMFOLD_FIND_LOGGERS OR CMAKE_CROSSCOMPILING)
    return()
endif()

find_package(spdlog CONFIG QUIET)
find_package(Boost CONFIG QUIET COMPONENTS log)
if(TARGET Boost::log AND Boost_VERSION VERSION_LESS 1.86)
    # Clang 16 to 19 reject the enum arithmetic of these releases' Boost.MPL unless told not to. GCC ignores the flag,
    # but clang-tidy reads its commands.
    target_compile_options(Boost::log INTERFACE $<$<CXX_COMPILER_ID:Clang,GNU>:-Wno-enum-constexpr-conversion>)
endif()
find_package(glog CONFIG QUIET)
if(NOT TARGET glog::glog)
    # Debian's package for CMake asks for a libunwind-dev that cannot be installed beside libc++'s.
    find_package(PkgConfig QUIET)
    pkg_check_modules(libglog QUIET IMPORTED_TARGET libglog)
    if(TARGET PkgConfig::libglog)
        add_library(glog::glog ALIAS PkgConfig::libglog)
    endif()
endif()
