#pragma once

#include <stormfold/stream/assembler.hpp>

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <memory_resource>
#include <mutex>
#include <span>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "input.hpp"
#include "logged_summary.hpp"

namespace cli {

/// One read's worth of a saved file, and the records that it completed.
class Batch {
public:
    /// Reserves for the shortest lines, since growing would leave its old copies resident.
    explicit Batch(std::size_t size = Input::read_size * 3 / 4) : buffer_(size) { records.reserve(size / 2); }

    /// Empties the batch, and returns the buffer to read into.
    std::span<char> reset() {
        records.clear();
        copies_.release();
        may_have_summaries = false;
        return buffer_;
    }

    /// Makes the record's views last as long as the batch.
    void add(const stormfold::AssembledRecord& record) {
        if (!is_in_buffer(record.text) && may_hold_summary(record.text)) may_have_summaries = true;
        stormfold::AssembledRecord& kept = records.emplace_back(record);
        kept.bytes = lasting(record.bytes);
        kept.text = lasting(record.text);
        kept.source = lasting(record.source);
    }

    std::vector<stormfold::AssembledRecord> records;
    std::uint64_t end_offset = 0;
    /// If false, no record holds a summary. `add` looks at the records that it copies, and the reader at its buffer:
    /// one search of bytes that are in its cache costs far less than one for each record on the other thread.
    bool may_have_summaries = false;

private:
    [[nodiscard]] bool is_in_buffer(std::string_view view) const {
        const std::less<> before;
        return !before(view.data(), buffer_.data()) && before(view.data(), buffer_.data() + buffer_.size());
    }

    std::string_view lasting(std::string_view view) {
        if (is_in_buffer(view) || view.empty()) return view;
        auto* copy = static_cast<char*>(copies_.allocate(view.size(), 1));
        return {copy, view.copy(copy, view.size())};
    }

    std::vector<char> buffer_;
    std::pmr::monotonic_buffer_resource copies_;
};

/// Fills batches on a thread of its own while the caller consumes them, in order.
///
/// All are consumed on one thread because the library tallies values for each thread. Records shared between two would
/// give estimates that differ from run to run.
class ReadAhead {
public:
    struct Steps {
        std::function<bool(Batch&)> fill;  ///< Returns false at the end.
        std::function<void(Batch&)> consume;
    };

    explicit ReadAhead(Steps steps) : steps_(std::move(steps)) {}

    /// If `fill` throws, the batches before its own are still consumed, and then this throws.
    void run() {
        const std::launch policy = std::thread::hardware_concurrency() == 1
                                       ? std::launch::deferred
                                       : std::launch::async | std::launch::deferred;
        std::future<void> filler = std::async(policy, [this] {
            const Ending ending{*this};
            for (std::uint64_t turn = 0; await([&] { return !ended_ && turn < consumed_ + depth; }); ++turn) {
                if (!steps_.fill(batches_[turn % depth])) return;
                change([&] { return ++filled_ - consumed_ >= depth / 2; });
            }
        });
        if (filler.wait_for(std::chrono::seconds(0)) == std::future_status::deferred) {  // There is no second thread.
            while (steps_.fill(batches_[0])) steps_.consume(batches_[0]);
            return;
        }
        const Ending ending{*this};
        for (std::uint64_t turn = 0; await([&] { return turn < filled_; }); ++turn) {
            steps_.consume(batches_[turn % depth]);
            change([&] { return filled_ - ++consumed_ <= depth / 2; });
        }
        filler.get();
    }

private:
    static constexpr std::size_t depth = 4;

    /// Tells the other thread that this one has left its loop, even by an exception.
    class Ending {
    public:
        explicit Ending(ReadAhead& owner) : owner_(owner) {}
        Ending(const Ending&) = delete;
        Ending& operator=(const Ending&) = delete;
        ~Ending() {
            owner_.change([&] { return owner_.ended_ = true; });
        }

    private:
        ReadAhead& owner_;
    };

    /// False if the other thread ends before the condition holds.
    bool await(const auto& condition) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return ended_ || condition(); });
        return condition();
    }

    /// `how` returns whether to wake the other thread. That takes as long as a small batch, so it waits for two.
    void change(const auto& how) {
        std::unique_lock lock(mutex_);
        const bool wakes = how();
        lock.unlock();
        if (wakes) changed_.notify_one();
    }

    Steps steps_;
    std::array<Batch, depth> batches_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::uint64_t filled_ = 0;
    std::uint64_t consumed_ = 0;
    bool ended_ = false;
};

}  // namespace cli
