// Prints a hash of each routine's results on inputs that round: digest_host PRECISIONS PLACEMENT ROUNDING.
#include <cfenv>

#include "hosts/common.hpp"
#include "support/routines.hpp"

namespace morse::test {
namespace {

std::vector<Shape> shapes_for(Group group, const std::string& pattern)
{
    std::vector<Shape> shapes;
    for (const int order : {3, 9, 21, 45, 310}) {
        shapes.push_back(shape_of_order(group, order));
    }
    if (group == Group::Level3) {
        shapes.insert(shapes.end(), {{130, 97, 150}, {11, 7, 9000}, {5, 4000, 9}});
    }
    if (pattern == "?potrf" || pattern == "?gesv") {
        shapes.push_back({777, 777, 3});
    } else if (pattern == "?getrf" || pattern.starts_with("?ge")) {
        shapes.push_back({3000, 45, 12});
    }
    if (pattern == "?gbtrf" || pattern == "?pbtrf") {
        shapes.push_back({500, 500, 1});
    }
    if (pattern == "?geqrf") {
        shapes.push_back({17000, 9, 5});
    }
    return shapes;
}

void print_digests(std::string_view letters, int placement, std::string_view rounding)
{
    // The workers start before the mode changes, so they cannot have inherited it.
    wake_workers();
    std::fesetround(rounding == "upward" ? FE_UPWARD : FE_TONEAREST);
    const Conditions conditions{.data = Data::Fractions,
                                .placement_seed = static_cast<std::uint64_t>(placement),
                                .before_call = wake_workers};
    for (const Group group : {Group::Level1, Group::Level2, Group::Level3, Group::Lapack}) {
        for (const Subject& subject : subjects(group)) {
            if (letters.find(subject.precision.letter) != std::string_view::npos) {
                const Outcome outcome =
                    check(subject, shapes_for(group, subject.routine.pattern), conditions);
                std::printf("%s %s\n", subject.name().c_str(), std::to_string(outcome.digest).c_str());
            }
        }
    }
}

} // namespace
} // namespace morse::test

int main(int /*argc*/, char** argv)
{
    alarm(morse::test::patience);
    morse::test::print_digests(argv[1], morse::test::to_int(argv[2]), argv[3]);
}
