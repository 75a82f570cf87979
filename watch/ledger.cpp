#include "watch/ledger.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace morse::watch {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// A process may outlive `morse run`, whose number then passes to another.
bool is_ledger(const char* path)
{
    char target[64] = {};
    return readlink(path, target, sizeof target - 1) > 0 && std::string_view(target).starts_with("/memfd:") &&
           std::strstr(target, ledger_name) != nullptr;
}

/// Notes that a call has reached the library. Null unless the ledger has rows.
Ledger* reach(const char* path)
{
    const int file = is_ledger(path) ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) {
        return nullptr;
    }
    const bool is_reached = true;
    const bool has_rows = pwrite(file, &is_reached, 1, 0) == 1 && lseek(file, 0, SEEK_END) == sizeof(Ledger);
    void* memory =
        has_rows ? mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    close(file);
    return memory != MAP_FAILED ? static_cast<Ledger*>(memory) : nullptr;
}

} // namespace

void OpenLedgers::open()
{
    const char* rest = std::getenv(ledger_variable);
    while (rest != nullptr && *rest != '\0') {
        const std::size_t length = std::strcspn(rest, ":");
        char path[64];
        std::snprintf(path, sizeof path, "%.*s", static_cast<int>(length), rest);
        if (Ledger* ledger = count_ < std::size(ledgers_) ? reach(path) : nullptr) {
            ledgers_[count_++] = ledger;
        }
        rest += length + (rest[length] == ':' ? 1 : 0);
    }
}

Row* row_of(Ledger& ledger, std::size_t key, const char* routine, Runner runner)
{
    if (key >= std::size(ledger.row_numbers)) {
        return nullptr;
    }
    std::uint32_t number = ledger.row_numbers[key].load(relaxed);
    if (number == 0) {
        // Of two that get here at once, each takes a row, and the report adds them up.
        number = std::min(ledger.rows_taken.fetch_add(1), Ledger::capacity) + 1;
        ledger.row_numbers[key].store(number, relaxed);
        if (number <= Ledger::capacity) {
            Row& fresh = ledger.rows[number - 1];
            std::snprintf(fresh.routine, sizeof fresh.routine, "%s", routine);
            fresh.runner = runner;
        }
    }
    return number <= Ledger::capacity ? &ledger.rows[number - 1] : nullptr;
}

void add_call(Row& row, const Sizes& sizes, std::uint64_t nanoseconds, double flops)
{
    row.calls.fetch_add(1, relaxed);
    row.nanoseconds.fetch_add(nanoseconds, relaxed);
    row.flops.fetch_add(static_cast<std::uint64_t>(std::clamp(flops, 0.0, 1e18)), relaxed);

    std::size_t bits = 0;
    for (const std::int64_t size : sizes) {
        bits += size > 0 ? std::bit_width(static_cast<std::uint64_t>(size)) : 0;
    }
    SizeClass& similar = row.classes[std::min(bits / 2, std::size(row.classes) - 1)];
    similar.nanoseconds.fetch_add(std::max<std::uint64_t>(nanoseconds, 1), relaxed);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        similar.sizes[i].store(sizes[i], relaxed);
    }
}

} // namespace morse::watch
