# An overlay port: it packages the checkout that it sits in.
get_filename_component(SOURCE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(triplet_build_type "${VCPKG_BUILD_TYPE}")
set(VCPKG_BUILD_TYPE release) # Header-only.

# The feature minilm only brings dependencies: the installed package finds them when its component is asked for.
vcpkg_cmake_configure(SOURCE_PATH "${SOURCE_PATH}" OPTIONS -DSTORMFOLD_BUILD_EXAMPLES=OFF -DSTORMFOLD_MINILM=OFF)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH share/cmake/stormfold)

file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/cmake" "${CURRENT_PACKAGES_DIR}/share/doc")
if(NOT "minilm" IN_LIST FEATURES)
    file(REMOVE "${CURRENT_PACKAGES_DIR}/share/pkgconfig/stormfold-minilm.pc")
endif()
# vcpkg wants a file with a Libs line here, even if that is only -pthread.
file(MAKE_DIRECTORY "${CURRENT_PACKAGES_DIR}/lib")
file(RENAME "${CURRENT_PACKAGES_DIR}/share/pkgconfig" "${CURRENT_PACKAGES_DIR}/lib/pkgconfig")
# A debug build looks only under debug/, which is one folder further from the headers.
if(NOT triplet_build_type STREQUAL "release")
    file(COPY "${CURRENT_PACKAGES_DIR}/lib/pkgconfig" DESTINATION "${CURRENT_PACKAGES_DIR}/debug/lib")
    foreach(name IN ITEMS stormfold stormfold-compiled)
        vcpkg_replace_string("${CURRENT_PACKAGES_DIR}/debug/lib/pkgconfig/${name}.pc" [[${pcfiledir}/]] [[${pcfiledir}/../]])
    endforeach()
endif()
file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/usage" DESTINATION "${CURRENT_PACKAGES_DIR}/share/${PORT}")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE")
