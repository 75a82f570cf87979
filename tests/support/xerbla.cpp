#include "support/xerbla.hpp"

#include <string_view>
#include <utility>

namespace morse::test {
namespace {

std::vector<std::string> reports;
void (*next_action)() = nullptr;

} // namespace

std::vector<std::string> take_error_reports()
{
    return std::exchange(reports, {});
}

void after_error_report(void (*action)())
{
    next_action = action;
}

extern "C" [[gnu::visibility("default")]] void xerbla_(const char* name, const int* position,
                                                       std::size_t length)
{
    const std::string_view padded(name, length);
    reports.push_back(std::string(padded.substr(0, padded.find(' '))) + " " + std::to_string(*position));
    if (next_action != nullptr) {
        next_action();
    }
}

} // namespace morse::test
