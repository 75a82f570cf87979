// The callers' arrays of pivots, which have 64 bits under some names, as the library's, which have 32.
#pragma once

#include <cstring>
#include <limits>
#include <optional>

#include "core/scratch.hpp"
#include "interface/guard.hpp"
#include "interface/lapacke.hpp"
#include "lapack/pivots.hpp"

namespace morse::interface {

using lapack::Pivot;

inline constexpr bool is_wide = !std::is_same_v<Int, Pivot>;

inline bool fits_a_pivot(Index row)
{
    return !is_wide || row <= std::numeric_limits<Pivot>::max();
}

/// Lends the front of the caller's array to the library, and spreads the pivots out when it goes.
class NewPivots {
public:
    NewPivots(Int* ipiv, Index count) : ipiv_(ipiv), count_(is_wide ? count : 0) {}
    ~NewPivots()
    {
        for (Index i = count_ - 1; i >= 0; --i) {
            Pivot narrow = 0;
            std::memcpy(&narrow, data() + i, sizeof narrow);
            ipiv_[i] = narrow;
        }
    }
    NewPivots(const NewPivots&) = delete;
    NewPivots& operator=(const NewPivots&) = delete;

    Pivot* data() const { return reinterpret_cast<Pivot*>(ipiv_); }

    /// The same, for a routine that first reads which elements are zero.
    Pivot* with_zeros_kept() const
    {
        for (Index i = 0; i < count_; ++i) {
            const Pivot mark = ipiv_[i] != 0 ? 1 : 0;
            std::memcpy(data() + i, &mark, sizeof mark);
        }
        return data();
    }

private:
    Int* ipiv_;
    Index count_;
};

/// An input. Wide pivots are copied, and this converts to false if one is too large or memory is refused.
class GivenPivots {
public:
    GivenPivots(const Int* ipiv, Index count, Index stride = 1)
        : pivots_{reinterpret_cast<const Pivot*>(ipiv), count, stride}
    {
        if (is_wide) {
            pivots_ = {narrowed(ipiv, count, stride), count, 1};
        }
    }

    explicit operator bool() const { return !is_wide || pivots_.data != nullptr; }
    const Pivot* data() const { return pivots_.data; }
    const Vector<const Pivot>& vector() const { return pivots_; }

private:
    static constexpr Index most_on_stack = is_wide ? 256 : 1;

    const Pivot* narrowed(const Int* ipiv, Index count, Index stride)
    {
        if (!fits_a_pivot(count)) {
            return nullptr;
        }
        Pivot* copy = count <= most_on_stack ? few_ : many_.emplace(count).data();
        for (Index i = 0; copy != nullptr && i < count; ++i) {
            if (!fits_a_pivot(ipiv[i * stride])) {
                return nullptr;
            }
            copy[i] = static_cast<Pivot>(ipiv[i * stride]);
        }
        return copy;
    }

    Vector<const Pivot> pivots_;
    std::optional<Scratch<Pivot>> many_;
    Pivot few_[most_on_stack];
};

/// The reference's four precisions of a routine. They take the calls whose pivots we cannot hold.
struct Fallback {
    using Routine = void (*)();
    Routine s, d, c, z;

    /// Passes every argument by address, then `info` and the length of a flag.
    template <class T, class... Args>
    void run(const Call& call, Args... args) const
    {
        if (call.row_major()) {
            *call.info = transpose_memory_error;
            return;
        }
        const bool is_single = std::is_same_v<Real<T>, float>;
        const Routine routines[2][2] = {{d, s}, {z, c}};
        using Typed = void (*)(decltype(address(args))..., Int*, StringLength);
        reinterpret_cast<Typed>(routines[is_complex<T>][is_single])(address(args)..., call.info, 1);
    }

private:
    template <class Arg>
    static const void* address(const Arg& arg)
    {
        if constexpr (std::is_pointer_v<Arg>) {
            return arg;
        } else {
            return &arg;
        }
    }
};

inline char letter(Op op)
{
    return op.transpose ? "TC"[op.conjugate ? 1 : 0] : 'N';
}

inline char letter(Uplo uplo)
{
    return uplo == Uplo::Upper ? 'U' : 'L';
}

#define MORSE_DECLARE_REFERENCE(name, T) MORSE_REFERENCE void morse_reference_##name##_();

/// Defines NAME_fallback.
#define MORSE_FALLBACK(name)                                                                                 \
    MORSE_FOR_ALL(MORSE_DECLARE_REFERENCE, name)                                                             \
    inline constexpr Fallback name##_fallback{morse_reference_s##name##_, morse_reference_d##name##_,        \
                                              morse_reference_c##name##_, morse_reference_z##name##_};

} // namespace morse::interface
