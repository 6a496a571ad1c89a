# Defines stormfold::minilm, for the source tree and the installed package alike. Sets `missing` to the packages that
# stood in the way, if any. Targets that the calling project already has are used as they are.
# Further arguments go to add_library.
macro(stormfold_define_minilm missing)
    set(${missing} "")
    if(NOT TARGET Eigen3::Eigen)
        # No version: each of Eigen 3.4 and 5 rejects a request that would admit the other.
        find_package(Eigen3 QUIET NO_MODULE)
    endif()
    if(NOT TARGET Eigen3::Eigen)
        list(APPEND ${missing} Eigen3)
    endif()
    if(NOT TARGET nlohmann_json::nlohmann_json)
        find_package(nlohmann_json 3 QUIET)
    endif()
    if(NOT TARGET nlohmann_json::nlohmann_json)
        list(APPEND ${missing} nlohmann_json)
    endif()
    if(NOT ${missing} AND NOT TARGET stormfold::minilm)
        add_library(stormfold::minilm INTERFACE IMPORTED ${ARGN})
        target_link_libraries(stormfold::minilm INTERFACE stormfold::stormfold Eigen3::Eigen nlohmann_json::nlohmann_json)
    endif()
endmacro()
