#pragma once

#include <stormfold/group/embedder.hpp>

#include <array>
#include <memory>
#include <optional>
#include <string>

namespace cli {

/// `stormfold::MiniLm` behind a pointer, so that only one file of the tool compiles Eigen.
class Model {
public:
    using Vector = std::array<float, 384>;
    static const double default_threshold;

    /// Throws an error that names the file and the cause.
    explicit Model(const std::string& path);

    [[nodiscard]] std::optional<Vector> embed(const stormfold::Signature& signature) const;
    [[nodiscard]] static double similarity(const Vector& a, const Vector& b);

private:
    struct Loaded;
    std::shared_ptr<const Loaded> loaded_;
};

}  // namespace cli
