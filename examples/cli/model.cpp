#include "model.hpp"

#include <stormfold/minilm/embedder.hpp>

namespace cli {

struct Model::Loaded : stormfold::MiniLm {
    using MiniLm::MiniLm;
};

const double Model::default_threshold = stormfold::MiniLm::default_threshold;

Model::Model(const std::string& path) : loaded_(std::make_shared<Loaded>(path)) {}

std::optional<Model::Vector> Model::embed(const stormfold::Signature& signature) const {
    return loaded_->embed(signature);
}

double Model::similarity(const Vector& a, const Vector& b) { return stormfold::MiniLm::similarity(a, b); }

}  // namespace cli
