#include "report.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>
#include <tuple>
#include <vector>

namespace morse::cli {
namespace {

/// A routine under all of its names.
struct Line {
    std::string routine;
    watch::Runner runner;
    std::uint64_t calls = 0;
    std::uint64_t nanoseconds = 0;
    double flops = 0;
    const watch::SizeClass* costliest = nullptr;

    void add(const watch::Row& row)
    {
        calls += row.calls;
        nanoseconds += row.nanoseconds;
        flops += static_cast<double>(row.flops);
        for (const watch::SizeClass& similar : row.classes) {
            if (similar.nanoseconds > (costliest != nullptr ? costliest->nanoseconds.load() : 0)) {
                costliest = &similar;
            }
        }
    }

    std::string typical_sizes() const
    {
        std::string text;
        for (std::size_t i = 0; costliest != nullptr && i < watch::size_names.size(); ++i) {
            if (const std::int64_t size = costliest->sizes[i]; size >= 0) {
                text.append(text.empty() ? "" : " ").append(watch::size_names[i]);
                text.append("=").append(std::to_string(size));
            }
        }
        return text.empty() ? "-" : text;
    }
};

std::vector<Line> lines_of(const watch::Ledger& ledger)
{
    std::vector<Line> lines;
    for (std::uint32_t i = 0; i < std::min(ledger.rows_taken.load(), watch::Ledger::capacity); ++i) {
        const watch::Row& row = ledger.rows[i];
        const std::string routine(row.routine, strnlen(row.routine, sizeof row.routine));
        auto line = std::find_if(lines.begin(), lines.end(), [&](const Line& other) {
            return other.routine == routine && other.runner == row.runner;
        });
        if (line == lines.end()) {
            line = lines.insert(line, {routine, row.runner});
        }
        line->add(row);
    }
    std::sort(lines.begin(), lines.end(), [](const Line& a, const Line& b) {
        return std::tie(b.nanoseconds, a.routine) < std::tie(a.nanoseconds, b.routine);
    });
    return lines;
}

std::string shown(double value, int decimals)
{
    char text[32];
    std::snprintf(text, sizeof text, "%.*f", decimals, value);
    return value > 0 ? text : "-";
}

} // namespace

void print_report(const watch::Ledger& ledger)
{
    const std::vector<Line> lines = lines_of(ledger);
    Line total{"total", watch::Runner::Ours};
    int width = 12;
    for (const Line& line : lines) {
        total.calls += line.calls;
        total.nanoseconds += line.nanoseconds;
        width = std::max(width, static_cast<int>(line.routine.size()));
    }
    const auto print = [&](const Line& line, const char* runner, const std::string& sizes) {
        const auto time = static_cast<double>(line.nanoseconds);
        std::fprintf(stderr, "%-*s %10llu %12s %8s  %-9s  %s\n", width, line.routine.c_str(),
                     static_cast<unsigned long long>(line.calls), shown(time / 1e6, 3).c_str(),
                     shown(time > 0 ? line.flops / time : 0, 2).c_str(), runner, sizes.c_str());
    };
    std::fprintf(stderr, "%-*s %10s %12s %8s  %-9s  %s\n", width, "routine", "calls", "time (ms)", "GFLOP/s",
                 "run by", "typical sizes");
    for (const Line& line : lines) {
        print(line, name_of(line.runner), line.typical_sizes());
    }
    print(total, "-", "-");
}

} // namespace morse::cli
