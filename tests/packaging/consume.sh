#!/usr/bin/env bash
# Builds and runs the consumer in the current folder, getting the library in one way. .ci/packages sets the scene.
# Usage: consume.sh WAY WORK TOOLS, where WORK holds source/ and consumer/, and TOOLS is a prefix with conan and vcpkg.
set -euo pipefail
way=$1 work=$2 tools=$3
c_example=$work/source/examples/c_logger

# Builds what uses the library header-only, which must not build the engine.
# Usage: use_headers [CMAKE_OPTION]...
use_headers() {
    cmake -S "$work/consumer" -B build -G Ninja -DC_EXAMPLE="$c_example" "$@"
    cmake --build build
    [[ -z $(find build -name 'stormfold-compiled.cpp.o') ]]
}

use_compiled() {
    cmake --build build --target consumer c-logger
    [[ -n $(find build -name 'stormfold-compiled.cpp.o') ]]
    build/consumer
    build/c_logger/c-logger
}

# Usage: refuses MESSAGE COMMAND...
refuses() {
    if "${@:2}" >refusal.log 2>&1; then return 1; fi
    grep -F "$1" refusal.log
}

# Installs with no target built, then moves the tree: nothing in it may name its prefix.
install_to() {
    cmake -S "$work/source" -B library -G Ninja -DSTORMFOLD_BUILD_EXAMPLES="$2"
    cmake --install library --prefix "$PWD/first"
    mv first "$1"
}

with_installed() {
    install_to prefix ON
    use_headers -DCMAKE_PREFIX_PATH="$PWD/prefix" -DQUICK=OFF
    build/header_only
    use_headers -DWITH_MINILM=ON
    build/uses_minilm
    use_compiled
    cmake build -DWANTED="$(pkg-config --modversion prefix/share/pkgconfig/stormfold.pc)"
    refuses 'compatible with requested version "0.99"' cmake build -DWANTED=0.99
    refuses "needs these packages: Eigen3" cmake build -UWANTED -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON
}

# The example in C as a project of its own, and one that has forgotten to enable C++.
with_sanitizers() {
    local flags='-g -fsanitize=address,undefined -fno-sanitize-recover=all'
    install_to prefix OFF
    cp -r "$c_example" example
    sed -i 's/project(c_logger C CXX)/project(c_logger C)/' example/CMakeLists.txt
    cmake -S example -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix" -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags"
    cmake --build build
    build/c-logger
}

with_fetch_content() {
    use_headers -DFETCH_FROM="file://$work/source"
    cmake --install build --prefix "$PWD/prefix"
    [[ ! -e prefix ]]
    use_headers -DWITH_MINILM=ON
    use_compiled
}

with_pkg_config() {
    install_to prefix OFF
    export PKG_CONFIG_PATH=$PWD/prefix/share/pkgconfig
    read -ra flags < <(pkg-config --cflags stormfold)
    "$CXX" -std=c++20 -E "$work/consumer/main.cpp" "${flags[@]}" >/dev/null
    read -ra flags < <(pkg-config --cflags --libs stormfold-compiled)
    "$CXX" -std=c++20 -c "$work/consumer/main.cpp" "${flags[@]}"
    refuses "undefined reference" "$CXX" main.o "${flags[@]}"
    "$CXX" -std=c++20 -c "$(pkg-config --variable=source stormfold-compiled)" "${flags[@]}"
    "$CXX" main.o compiled.o "${flags[@]}" -o consumer
    ./consumer
    "$CC" -std=c99 -pedantic -Wall -Wextra -Werror -c "$c_example/main.c" "${flags[@]}" -o c_logger.o
    "$CXX" c_logger.o compiled.o "${flags[@]}" -o c-logger
    ./c-logger
    read -ra flags < <(pkg-config --cflags stormfold-minilm)
    "$CXX" -std=c++20 -E "$work/consumer/uses_minilm.cpp" "${flags[@]}" >/dev/null
}

with_vcpkg() {
    export VCPKG_ROOT=$tools/share/vcpkg VCPKG_DISABLE_METRICS=1 VCPKG_FORCE_SYSTEM_BINARIES=1
    "$tools/bin/vcpkg" install 'stormfold[minilm]' --triplet x64-linux \
        --overlay-ports="$work/source/packaging/vcpkg" --overlay-ports="$work/source/tests/packaging/stand_ins/vcpkg" \
        --x-install-root=installed --x-buildtrees-root=buildtrees --x-packages-root=packages --downloads-root=downloads \
        --no-downloads --binarysource=clear --x-asset-sources=x-block-origin --enforce-port-checks
    use_headers -DCMAKE_TOOLCHAIN_FILE="$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" \
        -DVCPKG_INSTALLED_DIR="$PWD/installed" -DWITH_MINILM=ON
    use_compiled
    for folder in installed/x64-linux{,/debug}/lib/pkgconfig; do
        [[ -f $(PKG_CONFIG_PATH=$folder pkg-config --variable=source stormfold-compiled) ]]
        [[ -f $(PKG_CONFIG_PATH=$folder pkg-config --variable=includedir stormfold)/stormfold/stormfold.hpp ]]
        [[ -f $folder/stormfold-minilm.pc ]]
    done
    # The port states the version a second time.
    version=$(pkg-config --modversion installed/x64-linux/lib/pkgconfig/stormfold.pc)
    grep -F "\"version\": \"$version\"" "$work/source/packaging/vcpkg/stormfold/vcpkg.json"
}

with_conan() {
    export CONAN_HOME=$PWD/home
    local conan=$tools/bin/conan stand_in=$work/source/tests/packaging/stand_ins/conan
    local create=("$conan" create "$work/source" --no-remote -s compiler.cppstd=20 -s build_type=Debug)
    "$conan" profile detect
    "${create[@]}"
    "$conan" create "$stand_in" --no-remote --name eigen --version 3.4.0
    "$conan" create "$stand_in" --no-remote --name nlohmann_json --version 3.11.2
    "${create[@]}" -o 'stormfold/*:with_minilm=True'
}

"with_$way"
