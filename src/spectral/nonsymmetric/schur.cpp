// The multishift QR iteration with aggressive early deflation, of Braman, Byers and Mathias.
#include "spectral/nonsymmetric/schur.hpp"

#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "spectral/nonsymmetric/convergence.hpp"
#include "spectral/nonsymmetric/sweep.hpp"
#include "spectral/nonsymmetric/window.hpp"

namespace morse::spectral::nonsymmetric {
namespace {

constexpr Index product_rows = 96;

/// A window grows by half when it has found nothing for a while.
Index widest_window(Index order)
{
    return window_order(order) * 3 / 2;
}

template <class T>
Band<const T> hessenberg_part(const Matrix<T>& H)
{
    return {H, 1, H.cols};
}

template <class T>
class MultishiftQr {
public:
    static Index shifts_size(Index order) { return in_lines(4 * sweep_bulges(widest_window(order))); }

    MultishiftQr(const SchurProblem<T>& problem, Index order, T* memory)
        : problem_(problem), H_(problem.H), shifts_(reinterpret_cast<Shifts<T>*>(memory)),
          memory_(memory + shifts_size(order))
    {
    }

    Index run(Span active)
    {
        constexpr Index most_stalls = 200;
        for (Index stalls = 0; !active.empty();) {
            const Span block = last_block(H_, active, stalls);
            const Index end = active.end;
            const Index usual = window_order(block.size());
            const bool is_small = block.size() <= largest_plain();
            const Index order = is_small ? block.size() : usual + (stalls > 3 ? usual * (stalls % 3) / 4 : 0);
            if (order == 1) {
                --active.end;
            } else if (stalls == most_stalls || !deflate(block, order, active.end)) {
                return active.end;
            }
            stalls = active.end < end ? 0 : stalls + 1;
            // A window that has found much is likely to find more without a sweep.
            const Span rest{block.first, active.end};
            if (rest.size() > largest_plain() && 3 * (end - active.end) <= order) {
                sweep(rest, stalls);
            }
        }
        return 0;
    }

private:
    /// Finds the Schur form of the block's last rows, and lowers `end` by those that have converged.
    /// The others give shifts. Returns false if the iteration has failed.
    bool deflate(Span block, Index order, Index& end)
    {
        const Span reach{block.end - order, block.end};
        const Matrix<T> corner = H_.block(reach.first, reach.first, order, order);
        const bool is_whole = order == block.size();
        const Window<T> window(order, !is_whole || problem_.wants_form || problem_.Z.rows > 0, memory_);
        blas::copy_band<T>(T(1), hessenberg_part(corner), window.H);
        const Index failed = order <= largest_plain() ? window.iterate()
                                                      : hseqr<T>({window.H, true, window.V}, {0, order},
                                                                 memory_ + Window<T>::size_for(order, true));
        if (is_whole) {
            end = reach.first + failed;
        } else if (failed == 0) {
            T& spike = H_(reach.first, reach.first - 1);
            const Index tied = window.deflate(spike);
            choose_shifts(window.H, tied);
            end = reach.first + tied;
            spike = tied < order ? window.restore(spike, tied) : spike;
        }
        if (is_whole || end < block.end) {
            blas::copy_band<T>(T(1), hessenberg_part(window.H), corner);
            multiply_far_pieces(block, reach, window.pack_vectors(), memory_ + in_lines(order * order));
        }
        return failed == 0;
    }

    void multiply_far_pieces(Span block, Span reach, const Matrix<T>& V, T* buffer) const
    {
        const Index order = reach.size();
        const FarPieces<T> pieces(problem_, block, reach, block.end, product_rows);
        const double time = pieces.time(order * order);
        for_each_task(pieces.count(), time, Vector<T>{buffer, product_rows * order, 1}, [&](Index i, T* own) {
            const Matrix<T> piece = pieces[i];
            const Matrix<T> A = piece.conj ? piece.adjoint() : piece;
            const Matrix<T> copy = column_major(own, A.rows, A.cols, A.rows);
            blas::omatcopy(T(1), A, copy);
            piece.conj ? blas::gemm(T(1), V.adjoint(), copy, T(0), A) : blas::gemm(T(1), copy, V, T(0), A);
        });
    }

    /// The last eigenvalues of those that are still tied, two to a bulge.
    void choose_shifts(const Matrix<T>& S, Index tied)
    {
        bulges_ = 0;
        std::optional<T> single;
        for (Index end = tied; end > 0 && bulges_ < sweep_bulges(S.cols); --end) {
            if (order_before(S, end) == 2) {
                shifts_[bulges_++] = block_at(S, --end - 1);
            } else if (single) {
                shifts_[bulges_++] = {*single, T(0), T(0), S(end - 1, end - 1)};
                single.reset();
            } else {
                single = S(end - 1, end - 1);
            }
        }
    }

    void sweep(Span block, Index stalls)
    {
        if (bulges_ == 0 || stalls % 6 == 5) {
            bulges_ = sweep_bulges(window_order(block.size()));
            for (Index i = 0; i < bulges_; ++i) {
                shifts_[i] = exceptional_shifts(H_, block.end - 1 - 2 * i, stalls);
            }
        }
        const Index trains = ceil_div(bulges_, Sweeper<T>::most_bulges());
        for (Index train = 0; train < trains; ++train) {
            const auto [first, count] = runtime::share(bulges_, 1, trains, train);
            Sweeper<T>(problem_, block).sweep(shifts_ + first, count, memory_);
        }
    }

    const SchurProblem<T>& problem_;
    Matrix<T> H_;
    Shifts<T>* shifts_;
    Index bulges_ = 0;
    T* memory_;
};

} // namespace

template <class T>
Index hseqr_size(Index order)
{
    const Index window = std::max(std::min(order, largest_plain()), widest_window(order));
    const Index nested = window > largest_plain() ? hseqr_size<T>(window) : 0;
    const Index bulges = std::min(sweep_bulges(widest_window(order)), Sweeper<T>::most_bulges());
    return MultishiftQr<T>::shifts_size(order) +
           std::max({Window<T>::size_for(window, true) + nested,
                     in_lines(window * window) + product_rows * window,
                     order > largest_plain() ? Sweeper<T>::size_for(bulges) : 0});
}

template <class T>
Index hseqr(const SchurProblem<T>& problem, Span active, T* memory)
{
    return MultishiftQr<T>(problem, active.size(), memory).run(active);
}

template <class T>
void read_eigenvalues(const ConstMatrix<T>& S, Span rows, const Eigenvalues<Real<T>>& values)
{
    for (Index k = rows.first; k < rows.end; ++k) {
        values.re[k] = std::real(S(k, k));
        values.im[k] = std::imag(S(k, k));
        if (k > rows.first && order_before(S, k + 1) == 2) {
            values.im[k - 1] = imaginary_part(S, k - 1);
            values.im[k] = -values.im[k - 1];
        }
    }
}

MORSE_FOR_ALL_SCALARS(hseqr_size);
MORSE_FOR_ALL_SCALARS(hseqr);
MORSE_FOR_ALL_SCALARS(read_eigenvalues);

} // namespace morse::spectral::nonsymmetric
