#include "support/indefinite_factors.hpp"

namespace morse::test {
namespace {

/// A block of D. Its `last` row was interchanged with `target`, and its multipliers are in rows [top, end).
struct Block {
    int first;
    int last;
    int target;
    int top;
    int end;
};

/// In the order of their elimination.
std::vector<Block> blocks_of(const IndefiniteFactors& F)
{
    const int n = F.factors.rows();
    const bool is_lower = F.uplo == 'L';
    const int step = is_lower ? 1 : -1;
    std::vector<Block> blocks;
    for (int first = is_lower ? 0 : n - 1; first >= 0 && first < n; first = blocks.back().last + step) {
        const int last = F.pivots[first] < 0 ? first + step : first;
        blocks.push_back(
            {first, last, std::abs(F.pivots[first]) - 1, is_lower ? last + 1 : 0, is_lower ? n : last});
    }
    return blocks;
}

} // namespace

bool IndefiniteFactors::are_well_formed() const
{
    const std::vector<Block> blocks = blocks_of(*this);
    return std::all_of(blocks.begin(), blocks.end(), [&](const Block& at) {
        return at.last >= 0 && at.last < factors.rows() && pivots[at.last] == pivots[at.first] &&
               (at.target == at.last || (at.target >= at.top && at.target < at.end));
    });
}

Dense IndefiniteFactors::times(Dense X) const
{
    const std::vector<Block> blocks = blocks_of(*this);
    const auto mirror = [&](int i, int j) { return trans == 'C' ? std::conj(factors(i, j)) : factors(i, j); };
    for (int c = 0; c < X.columns(); ++c) {
        for (const auto& [first, last, target, top, end] : blocks) {
            std::swap(X(last, c), X(target, c));
            Value x = X(first, c);
            Value y = X(last, c);
            for (int i = top; i < end; ++i) {
                x += test::times(mirror(i, first), X(i, c));
                y += test::times(mirror(i, last), X(i, c));
            }
            X(first, c) = factors(first, first) * x;
            if (last != first) {
                X(first, c) += mirror(last, first) * y;
                X(last, c) = factors(last, first) * x + factors(last, last) * y;
            }
        }
        std::for_each(blocks.rbegin(), blocks.rend(), [&](const Block& at) {
            for (int j = std::min(at.first, at.last); j <= std::max(at.first, at.last); ++j) {
                for (int i = at.top; i < at.end; ++i) {
                    X(i, c) += test::times(factors(i, j), X(j, c));
                }
            }
            std::swap(X(at.last, c), X(at.target, c));
        });
    }
    return X;
}

} // namespace morse::test
