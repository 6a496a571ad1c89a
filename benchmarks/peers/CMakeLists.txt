# Built and run by compare.py. On Debian it needs libre2-dev, libhyperscan-dev, nlohmann-json3-dev and pkgconf.
find_package(PkgConfig QUIET)
find_package(nlohmann_json QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(PEERS QUIET IMPORTED_TARGET re2 libhs)
endif()
if(NOT PEERS_FOUND OR NOT TARGET nlohmann_json::nlohmann_json)
    return()
endif()

stormfold_add_program(native-peers EXCLUDE_FROM_ALL main.cpp)
target_include_directories(native-peers PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(native-peers PRIVATE STORMFOLD_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_link_libraries(native-peers PRIVATE PkgConfig::PEERS nlohmann_json::nlohmann_json)
