// Shares a batch of independent products among threads.
#pragma once

#include "blas/product.hpp"
#include "runtime/threads.hpp"

namespace morse::blas {

/// `size` products of an m x k and a k x n matrix.
struct ProductGroup {
    Index size;
    Index m;
    Index n;
    Index k;
};

/// Calls multiply(g, i) for each product: i counts through the batch, and group(g) describes its group.
/// Threads take whole products, unless one is too large a part of the batch: then they share each in turn.
template <class T, class Groups, class Multiply>
void run_batch(Index group_count, const Groups& group, const Multiply& multiply)
{
    const auto time_of_one = [](const ProductGroup& products) {
        constexpr double entry_time = 15;
        const auto elements = static_cast<double>(products.m * products.n);
        return entry_time + product_time<T>(elements * static_cast<double>(products.k + 8));
    };
    double total = 0;
    double longest = 0;
    for (Index g = 0; g < group_count; ++g) {
        const ProductGroup products = group(g);
        total += time_of_one(products) * static_cast<double>(products.size);
        longest = std::max(longest, products.size > 0 ? time_of_one(products) : 0);
    }
    const int threads = runtime::threads_for(total);
    const bool shares_products =
        4 * longest * threads > total && runtime::threads_for(longest / 8) == threads;
    const Index pieces = shares_products ? 1 : threads;

    // Each piece is an equal span of the estimated time, and takes the products whose middles lie in it.
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        double start = 0;
        for (Index g = 0, first = 0; g < group_count; ++g) {
            const ProductGroup products = group(g);
            const double each = time_of_one(products);
            const auto size = static_cast<double>(products.size);
            const auto edge = [&](Index p) {
                const double time = total * static_cast<double>(p) / static_cast<double>(pieces);
                return p == pieces ? products.size
                                   : static_cast<Index>(std::clamp((time - start) / each + 0.5, 0.0, size));
            };
            for (Index i = edge(piece), end = edge(piece + 1); i < end; ++i) {
                multiply(g, first + i);
            }
            start += each * size;
            first += products.size;
        }
    });
}

} // namespace morse::blas
