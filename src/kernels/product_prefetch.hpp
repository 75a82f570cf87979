// What a product fetches into the cache while its multiply-adds run.
#pragma once

#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

template <class T, int Packs>
MORSE_INLINE void prefetch_column(const T* c)
{
    constexpr int bytes = Packs * lanes<T> * sizeof(T);
    MORSE_UNROLL
    for (int offset = 0; offset < bytes; offset += 64) {
        __builtin_prefetch(reinterpret_cast<const char*>(c) + offset, 1);
    }
    __builtin_prefetch(reinterpret_cast<const char*>(c) + bytes - 1, 1);
}

/// What a strip of tiles brings into the cache, for later.
template <class T>
struct Prefetch {
    const char* packed; ///< Moves on by `pace` bytes for every four steps of the depth.
    Index pace;
    const T* source; ///< Unless null, a patch of the strip's own shape.
    Index source_stride;
};

/// Spreads the product's wishes evenly over its strips, but leaves the source to the last ones, so that it is
/// still in the cache when it is packed.
template <class T>
class PrefetchPlan {
public:
    MORSE_INLINE explicit PrefetchPlan(const BlockProduct<T>& product)
        : upcoming_(product.upcoming), rows_(product.m)
    {
        if (upcoming_ != nullptr) {
            const Index steps = std::max<Index>(1, product.m / tile_rows<T>) * product.depth;
            bytes_per_strip_ = upcoming_->packed_size * Index{sizeof(T)} / product.n * tile_cols<T>;
            pace_ = std::min<Index>(64, ceil_div(4 * bytes_per_strip_, steps) + 1);
            strips_per_run_ = ceil_div(upcoming_->source.rows, rows_);
            first_source_strip_ =
                std::max<Index>(0, product.n / tile_cols<T> -
                                       strips_per_run_ * ceil_div(upcoming_->source.cols, tile_cols<T>));
        }
    }

    MORSE_INLINE Prefetch<T> of_strip(Index strip) const
    {
        if (upcoming_ == nullptr) {
            return {reinterpret_cast<const char*>(this), 0, nullptr, 0};
        }
        const Matrix<const T>& source = upcoming_->source;
        const Index patch = strip - first_source_strip_;
        const bool has_patch = patch >= 0 && !source.empty();
        return {
            reinterpret_cast<const char*>(upcoming_->packed) + strip * bytes_per_strip_, pace_,
            has_patch
                ? source.block(patch % strips_per_run_ * rows_, patch / strips_per_run_ * tile_cols<T>, 0, 0)
                      .data
                : nullptr,
            source.col_stride};
    }

private:
    const Upcoming<T>* upcoming_;
    Index rows_;
    Index bytes_per_strip_ = 0;
    Index pace_ = 0;
    Index strips_per_run_ = 0;
    Index first_source_strip_ = 0;
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
