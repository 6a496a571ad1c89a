"""Conan's test package: builds and runs the consumer in this folder."""

# Conan is untyped, and replaces class attributes at run time.
# mypy: disable-error-code="import-not-found, import-untyped", allow-subclassing-any

from pathlib import Path

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, cmake_layout


class Consumer(ConanFile):
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeDeps", "CMakeToolchain"

    def requirements(self) -> None:
        self.requires(self.tested_reference_str)

    def layout(self) -> None:
        cmake_layout(self)

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure({"WITH_MINILM": str(self.dependencies["stormfold"].options.with_minilm)})
        cmake.build()
        if not self.dependencies["stormfold"].options.with_minilm:
            cmake.build(target="consumer")
            cmake.build(target="c-logger")

    def test(self) -> None:
        if can_run(self) and not self.dependencies["stormfold"].options.with_minilm:
            self.run(f'"{Path(self.build_folder, self.cpp.build.bindir, "consumer")}"')
            self.run(f'"{Path(self.build_folder, "c_logger", self.cpp.build.bindir, "c-logger")}"')
