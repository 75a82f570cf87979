// One round of block-asynchronous Jacobi, after Anzt, Tomov, Dongarra and Heuveline.
#pragma once

#include <atomic>

#include "sparse/matrix.hpp"
#include "sparse/pieces.hpp"

namespace morse::sparse {

/// From z = 0, each block makes some Jacobi sweeps on its own rows of A z = r, with whatever the others have
/// stored so far. It also sweeps `overlap` rows above its own, but stores nothing there.
template <class T>
class AsyncJacobi final : public Map {
public:
    AsyncJacobi(const Csr<T>& A, const Permutation& numbering, const Relaxation& blocks)
        : A_(A), blocks_(blocks), inverse_(A.rows)
    {
        for (Index i = 0; i < A.rows; ++i) {
            const Index k = pattern_of(A).find(i, i);
            if (k < 0 || !has_safe_reciprocal(A.values[k])) {
                throw failure(Status::ZeroPivot, "asynchronous Jacobi finds no usable pivot in row %td",
                              numbering.old_index(i));
            }
            inverse_[i] = reciprocal(A.values[k]);
        }
    }

    void apply(const void* x, void* y) override
    {
        const Index n = A_.rows;
        const Index count = ceil_div(n, blocks_.block_size);
        const Index pieces = std::min<Index>(count, runtime::available_threads());
        T* const z = static_cast<T*>(y);
        for_rows(n, n, [&](Index i) { z[i] = 0; });
        for_pieces(pieces, static_cast<double>(A_.nonzeros()) * (1.0 + blocks_.sweeps), [&](Index piece) {
            Array<T> room(3 * std::min(n, blocks_.block_size + blocks_.overlap));
            const runtime::Range own = runtime::share(n, blocks_.block_size, pieces, piece);
            for (Index first = own.first; first < own.first + own.count; first += blocks_.block_size) {
                relax(first, static_cast<const T*>(x), z, room.data());
            }
        });
    }

    RecipeView recipe() const override { return {{CsrView::of(A_)}, {}, nullptr, blocks_}; }

private:
    static std::atomic_ref<Real<T>> part(T& x, Index which)
    {
        return std::atomic_ref(reinterpret_cast<Real<T>*>(&x)[which]);
    }

    static T latest(T& x)
    {
        T value = part(x, 0).load(std::memory_order_relaxed);
        if constexpr (is_complex<T>) {
            value.imag(part(x, 1).load(std::memory_order_relaxed));
        }
        return value;
    }

    void relax(Index first, const T* r, T* z, T* room) const
    {
        const Span rows{std::max<Index>(0, first - blocks_.overlap),
                        std::min(A_.rows, first + blocks_.block_size)};
        const Index size = rows.end - rows.first;
        T* const rest = room;
        T* local = room + size;
        T* next = local + size;
        for (Index i = rows.first; i < rows.end; ++i) {
            T sum = r[i];
            for (Index k = A_.starts[i]; k < A_.starts[i + 1]; ++k) {
                sum -= rows.holds(A_.columns[k]) ? T(0) : A_.values[k] * latest(z[A_.columns[k]]);
            }
            rest[i - rows.first] = sum;
            local[i - rows.first] = latest(z[i]);
        }
        for (int sweep = 0; sweep < blocks_.sweeps; ++sweep, std::swap(local, next)) {
            for (Index i = rows.first; i < rows.end; ++i) {
                T sum = rest[i - rows.first];
                for (Index k = A_.starts[i]; k < A_.starts[i + 1]; ++k) {
                    sum -=
                        rows.holds(A_.columns[k]) ? A_.values[k] * local[A_.columns[k] - rows.first] : T(0);
                }
                next[i - rows.first] = local[i - rows.first] + inverse_[i] * sum;
            }
        }
        for (Index i = first; i < rows.end; ++i) {
            part(z[i], 0).store(std::real(local[i - rows.first]), std::memory_order_relaxed);
            if constexpr (is_complex<T>) {
                part(z[i], 1).store(local[i - rows.first].imag(), std::memory_order_relaxed);
            }
        }
    }

    const Csr<T>& A_;
    Relaxation blocks_;
    Array<T> inverse_;
};

} // namespace morse::sparse
