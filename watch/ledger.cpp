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
    return path != nullptr && readlink(path, target, sizeof target - 1) > 0 &&
           std::string_view(target).starts_with("/memfd:") && std::strstr(target, ledger_name) != nullptr;
}

} // namespace

void OpenLedger::open()
{
    const char* path = std::getenv(ledger_variable);
    const int file = is_ledger(path) ? ::open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) {
        return;
    }
    const bool is_reached = true;
    if (pwrite(file, &is_reached, 1, 0) == 1 && lseek(file, 0, SEEK_END) == sizeof(Ledger)) {
        void* memory = mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        ledger_ = memory != MAP_FAILED ? static_cast<Ledger*>(memory) : nullptr;
    }
    close(file);
}

Row* OpenLedger::row(std::size_t key, const char* routine, Runner runner) const
{
    if (ledger_ == nullptr || key >= std::size(ledger_->row_numbers)) {
        return nullptr;
    }
    std::uint32_t number = ledger_->row_numbers[key].load(relaxed);
    if (number == 0) {
        // Of two that get here at once, each takes a row, and the report adds them up.
        number = std::min(ledger_->rows_taken.fetch_add(1), Ledger::capacity) + 1;
        ledger_->row_numbers[key].store(number, relaxed);
        if (number <= Ledger::capacity) {
            Row& fresh = ledger_->rows[number - 1];
            std::snprintf(fresh.routine, sizeof fresh.routine, "%s", routine);
            fresh.runner = runner;
        }
    }
    return number <= Ledger::capacity ? &ledger_->rows[number - 1] : nullptr;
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
