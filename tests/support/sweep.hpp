// Ways to run a GoogleTest case in every precision, or for every routine of a group.
#pragma once

#include <gtest/gtest.h>

#include "support/routines.hpp"

namespace morse::test {

inline void PrintTo(const Subject& subject, std::ostream* stream)
{
    *stream << subject.name();
}

/// Runs the body in each precision and for so many variants.
template <class Body>
void for_each_trial(int variants, const Body& body)
{
    for (const Precision precision : precisions) {
        for (int variant = 0; variant < variants; ++variant) {
            Trial trial(precision, variant, static_cast<std::uint64_t>(variant));
            body(trial);
            EXPECT_EQ(trial.faults(), "");
        }
    }
}

class Sweep : public testing::TestWithParam<Subject> {
protected:
    static std::string faults(const std::vector<Shape>& shapes, const Conditions& conditions = {})
    {
        return check(GetParam(), shapes, conditions).faults;
    }

    int between(int least, int most) { return random_.between(least, most); }

    /// So many shapes, with each size drawn between those of `least` and `most`.
    std::vector<Shape> drawn(int count, Shape least, Shape most)
    {
        std::vector<Shape> shapes(static_cast<std::size_t>(count));
        for (Shape& shape : shapes) {
            shape = {between(least.m, most.m), between(least.n, most.n), between(least.k, most.k)};
        }
        return shapes;
    }

    /// Each size with its two neighbours.
    static std::vector<int> around(std::initializer_list<int> sizes)
    {
        std::vector<int> all;
        for (const int size : sizes) {
            all.insert(all.end(), {size - 1, size, size + 1});
        }
        return all;
    }

private:
    Random random_{static_cast<std::uint64_t>(GetParam().precision.letter)};
};

} // namespace morse::test
