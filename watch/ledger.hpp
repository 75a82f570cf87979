// The counts of one `morse run`, in memory that all of the command's processes share. It starts as zeros.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

namespace morse::watch {

/// The paths by which each `morse run` around a process holds its memory, with colons between.
inline constexpr const char* ledger_variable = "MORSE_RUN_LEDGER";
inline constexpr const char* ledger_name = "morse-ledger";

inline constexpr std::array<std::string_view, 7> size_names = {"m", "n", "k", "kl", "ku", "kd", "nrhs"};
/// One for each of size_names, or -1 where a routine has none.
using Sizes = std::array<std::int64_t, size_names.size()>;

enum class Runner : unsigned char { Ours, Gpu, Reference };

inline const char* name_of(Runner runner)
{
    constexpr const char* names[] = {"MORSE", "GPU", "reference"};
    return names[static_cast<unsigned>(runner) % std::size(names)];
}

/// Calls whose sizes have about the same product, and the sizes of the last.
struct SizeClass {
    std::atomic<std::uint64_t> nanoseconds;
    std::atomic<std::int64_t> sizes[size_names.size()];
};

/// The calls of one exported name that went to one runner. Several rows may have one routine.
struct Row {
    char routine[63];
    Runner runner;
    std::atomic<std::uint64_t> calls;
    std::atomic<std::uint64_t> nanoseconds;
    std::atomic<std::uint64_t> flops;
    SizeClass classes[24];
};

struct Ledger {
    static constexpr std::uint32_t capacity = 8192;

    std::atomic<bool> is_reached;
    std::atomic<std::uint32_t> rows_taken;
    std::atomic<std::uint32_t> row_numbers[8 * capacity]; ///< By key, counted from 1.
    Row rows[capacity];
};

/// Without --report, the memory ends after is_reached.
inline constexpr std::size_t short_ledger_size = 1;

/// This process's view of the ledgers, if it is under `morse run`.
class OpenLedgers {
public:
    /// Also notes in each that a call has reached the library.
    void open();

    std::span<Ledger* const> with_rows() const { return {ledgers_, count_}; }

private:
    Ledger* ledgers_[8] = {};
    std::size_t count_ = 0;
};

/// The row for a key that all processes agree on. Null if there is no room.
Row* row_of(Ledger& ledger, std::size_t key, const char* routine, Runner runner);

void add_call(Row& row, const Sizes& sizes, std::uint64_t nanoseconds, double flops);

} // namespace morse::watch
