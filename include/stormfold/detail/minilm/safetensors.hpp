#pragma once

// A safetensors file is a little-endian 64-bit length, a JSON header of that length, and the tensors' bytes.

#include <stormfold/detail/minilm/input_file.hpp>

#include <nlohmann/json.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <type_traits>

namespace stormfold::inline STORMFOLD_ABI::detail::minilm {

static_assert(std::endian::native == std::endian::little, "MiniLm reads its weights as they lie, little-endian");

using Shape = std::vector<std::uint64_t>;
using Metadata = std::map<std::string, std::string>;

template <class T>
inline constexpr const char* dtype_of = nullptr;
template <>
inline constexpr const char* dtype_of<float> = "F32";
template <>
inline constexpr const char* dtype_of<std::int8_t> = "I8";
template <>
inline constexpr const char* dtype_of<char> = "U8";

/// Reads a tensor's elements in order, so that a large one need never be in memory whole.
template <class T>
class TensorCursor {
public:
    TensorCursor(InputFile& file, std::string name, std::uint64_t offset)
        : file_{file}, name_{std::move(name)}, offset_{offset} {}

    void read(std::span<T> out) {
        file_.read(offset_, out);
        offset_ += out.size_bytes();
        if constexpr (std::is_floating_point_v<T>) {
            const auto finite = [](T value) { return std::isfinite(value); };
            if (!std::ranges::all_of(out, finite)) file_.fail("tensor " + name_ + " holds a NaN or an infinity");
        }
    }

private:
    InputFile& file_;
    std::string name_;
    std::uint64_t offset_;
};

/// Checks the whole header on opening: the tensors lie inside the file, and together are no larger than it.
class TensorReader {
public:
    explicit TensorReader(const std::filesystem::path& path) : file_{path} {
        constexpr std::uint64_t max_header_size = 1U << 20U;
        std::uint64_t header_size = 0;
        file_.read(0, std::span<std::uint64_t>{&header_size, 1});
        if (header_size > max_header_size) fail("is not a safetensors file: its header would exceed 1 MiB");
        std::string header(static_cast<std::size_t>(header_size), '\0');
        file_.read(sizeof header_size, std::span{header});
        data_start_ = sizeof header_size + header_size;
        try {
            index(nlohmann::json::parse(header));
        } catch (const nlohmann::json::exception& error) {
            fail(std::string{"has a bad safetensors header: "} + error.what());
        }
    }

    [[noreturn]] void fail(const std::string& cause) const { file_.fail(cause); }

    [[nodiscard]] bool contains(const std::string& name) const { return entries_.contains(name); }
    [[nodiscard]] std::uint64_t size_in_bytes(const std::string& name) const { return find(name).size; }

    /// Empty if absent.
    [[nodiscard]] std::string metadata(const std::string& key) const {
        return metadata_.contains(key) ? metadata_.at(key) : "";
    }

    /// Fails unless the tensor has this type and shape, so the caller may then allocate room for it.
    template <class T>
    TensorCursor<T> open(const std::string& name, const Shape& shape) {
        const Entry& entry = find(name);
        if (entry.dtype != dtype_of<T> || entry.shape != shape) {
            fail("tensor " + name + " is " + describe(entry.dtype, entry.shape) + ", but the model needs " +
                 describe(dtype_of<T>, shape));
        }
        std::uint64_t size = sizeof(T);
        for (const std::uint64_t extent : shape) size *= extent;
        if (entry.size != size) fail("the offsets of tensor " + name + " do not match its shape");
        return {file_, name, data_start_ + entry.begin};
    }

    template <class T>
    std::vector<T> read_vector(const std::string& name, std::size_t size) {
        TensorCursor<T> cursor = open<T>(name, {size});
        std::vector<T> values(size);
        cursor.read(values);
        return values;
    }

private:
    struct Entry {
        std::string dtype;
        Shape shape;
        std::uint64_t begin;
        std::uint64_t size;
    };

    static std::string describe(const std::string& dtype, const Shape& shape) {
        std::string text = dtype;
        for (const std::uint64_t extent : shape) text += '[' + std::to_string(extent) + ']';
        return text;
    }

    static std::uint64_t whole_number(const nlohmann::json& number) {
        return number.get_ref<const nlohmann::json::number_unsigned_t&>();
    }

    void index(const nlohmann::json& header) {
        const std::uint64_t data_size = file_.size() - data_start_;
        std::uint64_t claimed = 0;
        for (const auto& [name, value] : header.get_ref<const nlohmann::json::object_t&>()) {
            if (name == "__metadata__") {
                if (!value.is_null()) value.get_to(metadata_);
                continue;
            }
            const std::uint64_t begin = whole_number(value.at("data_offsets").at(0));
            const std::uint64_t end = whole_number(value.at("data_offsets").at(1));
            if (begin > end || end > data_size) fail("tensor " + name + " lies outside the file; is it truncated?");
            claimed += end - begin;
            if (claimed > data_size) fail("its tensors overlap");

            Shape shape;
            for (const nlohmann::json& extent : value.at("shape")) shape.push_back(whole_number(extent));
            entries_[name] = {value.at("dtype").get<std::string>(), std::move(shape), begin, end - begin};
        }
    }

    [[nodiscard]] const Entry& find(const std::string& name) const {
        const auto found = entries_.find(name);
        if (found == entries_.end()) fail("has no tensor " + name);
        return found->second;
    }

    InputFile file_;
    std::uint64_t data_start_ = 0;
    std::map<std::string, Entry> entries_;
    Metadata metadata_;
};

/// Collects tensors in memory, then writes them as one file.
class TensorWriter {
public:
    template <class T>
    void add(const std::string& name, const Shape& shape, std::span<const T> values) {
        const Shape offsets{data_.size(), data_.size() + values.size_bytes()};
        header_[name] = {{"dtype", dtype_of<T>}, {"shape", shape}, {"data_offsets", offsets}};
        data_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    }

    void set_metadata(const std::string& key, const std::string& value) { header_["__metadata__"][key] = value; }

    /// Replaces `path` by renaming, so that no reader sees half a file.
    void write(const std::filesystem::path& path) const {
        std::string header = header_.dump();
        header.resize((header.size() + 7) / 8 * 8, ' ');
        const std::uint64_t header_size = header.size();

        std::filesystem::path temporary = path;
        temporary += '.' + std::to_string(std::random_device{}()) + ".tmp";
        std::ofstream out{temporary, std::ios::binary};
        out.write(reinterpret_cast<const char*>(&header_size), sizeof header_size) << header << data_;
        out.close();

        std::error_code error{errno, std::generic_category()};
        if (out) std::filesystem::rename(temporary, path, error);
        if (out && !error) return;
        const std::string cause = "cannot be written: " + error.message();
        std::filesystem::remove(temporary, error);
        throw ModelError{path, cause};
    }

private:
    nlohmann::json header_ = nlohmann::json::object();
    std::string data_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::minilm
