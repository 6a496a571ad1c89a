#pragma once

#define STORMFOLD_VERSION_MAJOR 0
#define STORMFOLD_VERSION_MINOR 3
#define STORMFOLD_VERSION_PATCH 0

#define STORMFOLD_DETAIL_JOIN(major, minor, patch) v##major##_##minor##_##patch
#define STORMFOLD_DETAIL_ABI(major, minor, patch) STORMFOLD_DETAIL_JOIN(major, minor, patch)

/// The inline namespace that holds the library, so that two releases can share a binary.
#define STORMFOLD_ABI STORMFOLD_DETAIL_ABI(STORMFOLD_VERSION_MAJOR, STORMFOLD_VERSION_MINOR, STORMFOLD_VERSION_PATCH)
