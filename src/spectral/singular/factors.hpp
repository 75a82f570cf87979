// The orthogonal factors that lie between a tall matrix and its bidiagonal form, whichever path made them.
#pragma once

#include <optional>

#include "blas/level1.hpp"
#include "spectral/merge_room.hpp"
#include "spectral/singular/parts.hpp"
#include "spectral/singular/reduction.hpp"
#include "spectral/singular/vectors.hpp"
#include "tile/orthogonal.hpp"
#include "tile/tall_qr.hpp"

namespace morse::spectral {

/// Reduces each slice of a very tall X to a triangle, and moves those to the top. The
/// rows of C undergo the same. Returns how many rows are left. Unlike QR, it passes over memory once.
template <class T>
Index shorten(const Matrix<T>& X, const Matrix<T>& C)
{
    const Index n = X.cols;
    const Index height = tile::slice_rows(X);
    if (height == 0) {
        return X.rows;
    }
    const Index slices = round_up(ceil_div(X.rows, height), 2);
    const Index threads = std::min<Index>(runtime::threads_for(tile::block_time(X, n)), slices);
    const Index own_size = tile::slice_work_size<T>(height, n);
    const Scratch<T> memory(threads * own_size);
    if (!memory) {
        return X.rows;
    }
    runtime::parallel_for(threads, static_cast<int>(threads), [&](Index piece) {
        for (Index s = piece; s < slices; s += threads) {
            const auto [first, count] = runtime::share(X.rows, 1, slices, s);
            const lapack::Block<T> block(count, n, memory.data() + piece * own_size);
            T* const tau = block.V.data + lapack::Block<T>::size_for(count, n);
            block.factor(X.row_range(first, count), tau);
            blas::add_to(T(0), X.row_range(first, n), {},
                         [&](Index i, Index j) { return i <= j ? block.R(i, j) : T(0); });
            for (Index j = 0; j < C.cols; j += n) {
                const Index some = std::min(n, C.cols - j);
                lapack::larfb<T>({block.V, lapack::Direction::Forward}, Uplo::Lower, block.F.adjoint(),
                                 C.block(first, j, count, some), block.R.col_range(0, some));
            }
        }
    });
    for (Index s = 1; s < slices; ++s) {
        const Index first = runtime::share(X.rows, 1, slices, s).first;
        blas::omatcopy(T(1), X.row_range(first, n), X.row_range(s * n, n));
        for (Index j = 0; j < C.cols; ++j) {
            blas::swap(C.col(j).segment(first, n), C.col(j).segment(s * n, n));
        }
    }
    return slices * n;
}

/// X = Q0 Q B P^T, with the QR factorization and the second stage where they pay.
template <class T>
class Factors {
public:
    using R = Real<T>;
    using Form = lapack::Form;
    using Orthogonal = lapack::Orthogonal<T>;

    struct Needs {
        bool left_vectors; ///< Products with Q after run().
        bool right_vectors;
        bool replaces_x; ///< With the left singular vectors.
        Index width;
    };

    /// In a small matrix, the steps of a second factorization cost more than the rows that it saves.
    /// Where vectors replace X, the triangle takes too much memory unless they can be expanded in place.
    static bool factors_first(const Matrix<T>& X, bool replaces_x)
    {
        return (replaces_x ? is_very_tall(X) : X.rows >= 2 * X.cols) &&
               (X.rows > 400 || X.rows * X.cols > 12000 || settings().tile_size != 0);
    }
    static Index rows_reduced(const Matrix<T>& X, bool replaces_x)
    {
        return factors_first(X, replaces_x) ? X.cols : X.rows;
    }

    /// Parts that are taken after this must wait for run().
    Factors(const Matrix<T>& X, R* d, const Needs& needs, Parts<T>& memory)
        : X_(X), n_(X.cols), needs_(needs), is_factored_(factors_first(X, needs.replaces_x)),
          tau_(memory.take(3 * n_)), reduced_{X, d,          memory.template take<R>(n_), nullptr, nullptr,
                                              0, needs.width}
    {
        if (is_factored_) {
            reduced_.X = needs.left_vectors ? memory.matrix(n_, n_) : X.row_range(0, n_);
        }
        if (needs.width > 1) {
            const Index size = ChasedReflections<T>::size_for(n_, needs.width);
            chased_memory_[0] = needs.left_vectors ? memory.take(size) : nullptr;
            chased_memory_[1] = needs.right_vectors ? memory.take(size) : nullptr;
        }
        const Index m = reduced_.X.rows;
        work_ =
            memory.lend(needs.width > 1 ? two_stage_size<T>(m, n_, needs.width) : one_stage_size<T>(m, n_));
    }

    /// The last part, which serves the merges, each copy of reflections, and the expansion of so many left
    /// singular vectors in turn.
    void take_room(Parts<T>& memory, Index left_vectors)
    {
        // Long reflections need no copy, which would not fit beside vectors that replace X.
        const bool copies_q = needs_.left_vectors && !(needs_.replaces_x && X_.rows > 1000);
        const Index rows = copies_q ? reduced_.X.rows : n_;
        expands_ = is_factored_ && is_very_tall(X_) && left_vectors > 0;
        room_size_ = std::max({ceil_div(MergeRoom<R>::size_for(n_), parts<T>),
                               needs_.width == 1 ? Reflections<T>::size_for(rows, n_) : 0,
                               expands_ ? n_ * (left_vectors + (needs_.replaces_x ? batch_rows() : n_)) : 0});
        room_ = memory.take(room_size_);
    }

    /// The rows of the left singular vectors that are built elsewhere, if they replace X.
    Index rows_set_aside() const { return reduced_.X.rows; }

    MergeRoom<R> merge_room() const { return {reinterpret_cast<R*>(room_), room_size_ * parts<T>}; }

    /// On the way, `of_left` is multiplied by (Q0 Q)^H, and `of_right` by P^H. Both are column-major.
    /// `largest` is X's largest element.
    void run(const char* routine, R largest, const Matrix<T>& of_left = {}, const Matrix<T>& of_right = {})
    {
        if (settings().verbose) {
            log_line("%c%s m=%td n=%td path=%s%s", precision_letter<T>, routine, X_.rows, n_,
                     is_factored_ ? "qr+" : "", needs_.width > 1 ? "two-stage" : "one-stage");
        }
        reduced_.largest = largest;
        reduced_.tau_q = tau_ + n_;
        reduced_.tau_p = tau_ + 2 * n_;
        if (is_factored_) {
            factor(routine, of_left);
        }
        if (needs_.width == 1) {
            bidiagonalize(reduced_, needs_.left_vectors || needs_.right_vectors, work_);
        } else {
            reduce_to_band(reduced_, work_);
        }
        if (of_left.cols > 0) {
            apply(reduced_.Q(), Form::Adjoint, of_left.row_range(0, reduced_.X.rows));
        }
        if (of_right.cols > 0) {
            apply_P(Form::Adjoint, of_right);
        }
        if (needs_.width > 1) {
            ChaseOutput<T> outputs[2] = {{nullptr, of_left}, {nullptr, of_right}};
            for (int side = 0; side < 2; ++side) {
                if (chased_memory_[side] != nullptr) {
                    outputs[side].store = &chased_[side].emplace(n_, needs_.width, chased_memory_[side]);
                }
            }
            reduce_band(reduced_, outputs[0], outputs[1], work_);
        }
    }

    Bidiagonal<R> bidiagonal() const { return {n_, reduced_.d, reduced_.e}; }

    /// Then run() has left NaN, which the iterations must not meet.
    bool has_failed() const { return gpu_info_ != 0; }

    /// LAPACK's info, given that of the iteration: a GPU may have failed too.
    Index info(Index unconverged) const { return gpu_info_ != 0 ? gpu_info_ : unconverged; }

    /// C = Q0 Q C, where only the corner of n rows and `cols` columns is given. The identity surrounds it.
    void transform_left(const Matrix<T>& C, Index cols) const
    {
        transform_corner(C, cols);
        if (C.rows > n_) {
            tile::set_to_zero(C.block(n_, 0, C.rows - n_, cols));
            tile::set_to_zero(C.col_range(cols, C.cols - cols));
        }
        for (Index j = cols; j < C.cols; ++j) {
            C(j, j) = 1;
        }
        apply(is_factored_ ? Orthogonal{X_, tau_} : reduced_.Q(), Form::Plain, C);
    }

    /// The same for singular vectors, which it brings home. That may be the end of the reflections.
    void finish_left(const Vectors<T>& vectors) const
    {
        if (expands_) {
            transform_corner(vectors.C, n_);
            expand_at_once(vectors.C.block(0, 0, n_, n_), vectors.home);
        } else {
            transform_left(vectors.C, n_);
            vectors.move_home();
        }
    }

    /// C = P C.
    void transform_right(const Matrix<T>& C) const
    {
        apply_chased(1, C);
        apply_P(Form::Plain, C);
    }

private:
    static bool is_very_tall(const Matrix<T>& X) { return X.rows >= std::max<Index>(3 * X.cols, 200); }

    /// Of X, that are copied and multiplied at once.
    Index batch_rows() const { return std::max(n_, std::min(X_.rows / 4, 50000 / n_)); }

    /// All of Q0 Q that acts on n rows alone.
    void transform_corner(const Matrix<T>& C, Index cols) const
    {
        apply_chased(0, C.block(0, 0, n_, cols));
        if (is_factored_) {
            apply(reduced_.Q(), Form::Plain, C.block(0, 0, n_, cols));
        }
    }

    /// The faster way takes a copy of the reflections, so a large one must fit in the room.
    void apply(const Orthogonal& Q, Form form, const Matrix<T>& C) const
    {
        if (Q.V.rows * C.cols * parts<T> <= 25) {
            apply_by_scalars(Q, form, C);
        } else if (C.cols > 2 && needs_.width == 1 &&
                   Reflections<T>::size_for(Q.V.rows, Q.V.cols) <= room_size_) {
            note(Reflections<T>(Q, form, room_).apply(C));
        } else if (Q.V.cols <= 256) {
            note(apply_reflections(Q, form, C));
        } else {
            note(tile::ormqr(Q, form, C));
        }
    }

    void apply_chased(int side, const Matrix<T>& C) const
    {
        if (const auto& chased = chased_[side]; chased) {
            chased->apply(C);
        }
    }

    void note(Index info) const { gpu_info_ = gpu_info_ != 0 ? gpu_info_ : info; }

    void factor(const char* routine, const Matrix<T>& C) const
    {
        const Matrix<T> X = X_.row_range(0, needs_.left_vectors ? X_.rows : shorten(X_, C));
        note(tile::geqrf(routine, X, tau_));
        if (C.cols > 0) {
            apply({X, tau_}, Form::Adjoint, C.row_range(0, X.rows));
        }
        const Matrix<T>& triangle = reduced_.X;
        if (triangle.data != X_.data) {
            blas::omatcopy(T(1), X_.row_range(0, n_), triangle);
        }
        const bool by_columns = triangle.row_stride == 1;
        for (Index j = 0; j < n_; ++j) {
            std::fill_n(by_columns ? &triangle(j, j) + 1 : &triangle(j, 0), by_columns ? n_ - j - 1 : j,
                        T(0));
        }
    }

    void apply_P(Form form, const Matrix<T>& C) const
    {
        if (const Orthogonal P = reduced_.P(); P.V.cols > 0) {
            apply(P, form, C.row_range(needs_.width, P.V.rows));
        }
    }

    /// With Q0 = I - V F V^H as one block, the zeros below the corner cost nothing. C may be X.
    void expand_at_once(const Matrix<T>& corner, const Matrix<T>& C) const
    {
        const Index rest = X_.rows - n_;
        const Matrix<T> head = X_.row_range(0, n_);
        const Matrix<T> tail = X_.row_range(n_, rest);
        const Matrix<T> F = column_major(room_ + n_ * C.cols, n_, n_, n_);
        const Matrix<T> W = column_major(room_, n_, C.cols, n_);
        lapack::larft<T>({X_, lapack::Direction::Forward}, tau_, F);
        blas::omatcopy(T(1), corner, W.col_range(0, n_));
        blas::trmm(Uplo::Upper, Diag::Unit, T(1), head.adjoint(), W.col_range(0, n_));
        blas::omatcopy(T(1), tail.row_range(0, C.cols - n_).adjoint(), W.col_range(n_, C.cols - n_));
        blas::trmm(Uplo::Upper, Diag::NonUnit, T(-1), F, W);
        if (!needs_.replaces_x) {
            blas::gemm(T(1), tail, W, T(0), C.row_range(n_, rest));
        }
        for (Index i = 0; needs_.replaces_x && i < rest; i += batch_rows()) {
            const Matrix<T> rows = tail.row_range(i, std::min(batch_rows(), rest - i));
            const Matrix<T> copy = column_major(F.data, rows.rows, n_, rows.rows);
            blas::omatcopy(T(1), rows, copy);
            blas::gemm(T(1), copy, W, T(0), rows);
        }
        for (Index j = n_; j < C.cols; ++j) {
            C(j, j) += T(1);
        }
        blas::trmm(Uplo::Lower, Diag::Unit, T(1), head, W);
        for (Index j = 0; j < n_; ++j) {
            blas::axpy<T>(T(1), corner.col(j), W.col(j));
        }
        blas::omatcopy(T(1), W, C.row_range(0, n_));
    }

    Matrix<T> X_;
    Index n_;
    Needs needs_;
    bool is_factored_;
    T* tau_;
    Reduced<T> reduced_;
    mutable Index gpu_info_ = 0;
    T* work_ = nullptr;
    T* room_ = nullptr;
    Index room_size_ = 0;
    bool expands_ = false;
    T* chased_memory_[2] = {};
    std::optional<ChasedReflections<T>> chased_[2];
};

} // namespace morse::spectral
