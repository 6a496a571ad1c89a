"""Stands in for a header-only package with the system's copy, so that nothing is downloaded."""

# Conan is untyped, and replaces class attributes at run time.
# mypy: disable-error-code="import-not-found, import-untyped", allow-subclassing-any

import subprocess

from conan import ConanFile


class SystemHeaders(ConanFile):
    package_type = "header-library"

    def package_info(self) -> None:
        module = "eigen3" if self.name == "eigen" else str(self.name)
        flags = subprocess.check_output(["pkg-config", "--cflags-only-I", module], text=True)
        self.cpp_info.includedirs = [flag.removeprefix("-I") for flag in flags.split()]
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
