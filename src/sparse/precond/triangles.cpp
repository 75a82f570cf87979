#include "sparse/precond/triangles.hpp"

#include "sparse/precond/recipes.hpp"

namespace morse::sparse {
namespace {

/// The entries of F to one side of the diagonal. Those above are divided by it.
template <class T>
Csr<T> strict_triangle(const Csr<T>& F, const Array<Index>& diagonals, bool upper)
{
    const auto part = [&](Index i) {
        return upper ? Span{diagonals[i] + 1, F.starts[i + 1]} : Span{F.starts[i], diagonals[i]};
    };
    Array<Index> lengths(F.rows + 1);
    for (Index i = 0; i < F.rows; ++i) {
        lengths[i + 1] = part(i).end - part(i).first;
    }
    Csr<T> triangle = with_lengths<T>(F.rows, std::move(lengths));
    for_rows(F.rows, F.nonzeros(), [&](Index i) {
        const T factor = upper ? reciprocal(F.values[diagonals[i]]) : T(1);
        for (Index k = part(i).first, to = triangle.starts[i]; k < part(i).end; ++k, ++to) {
            triangle.columns[to] = F.columns[k];
            triangle.values[to] = F.values[k] * factor;
        }
    });
    return triangle;
}

/// The triangle with ones on its diagonal.
template <class T>
Csr<T> with_unit_diagonal(const Csr<T>& triangle, bool upper)
{
    Array<Index> lengths(triangle.rows + 1);
    for (Index i = 0; i < triangle.rows; ++i) {
        lengths[i + 1] = pattern_of(triangle).length(i) + 1;
    }
    Csr<T> whole = with_lengths<T>(triangle.rows, std::move(lengths));
    for (Index i = 0; i < triangle.rows; ++i) {
        const Index diagonal = upper ? whole.starts[i] : whole.starts[i + 1] - 1;
        whole.columns[diagonal] = static_cast<Column>(i);
        whole.values[diagonal] = 1;
        for (Index k = triangle.starts[i], shift = i + (upper ? 1 : 0); k < triangle.starts[i + 1]; ++k) {
            whole.columns[k + shift] = triangle.columns[k];
            whole.values[k + shift] = triangle.values[k];
        }
    }
    return whole;
}

} // namespace

template <class T>
Triangles<T>::Triangles(const Csr<T>& F, const Levels& levels, bool hermitian)
    : levels_(levels), hermitian_(hermitian), inverse_pivots_(F.rows),
      renumbered_(levels.renumbering().is_identity() ? 0 : F.rows)
{
    Array<Index> diagonals(F.rows);
    for_rows(F.rows, F.nonzeros(), [&](Index i) {
        diagonals[i] = pattern_of(F).search(i, i);
        const T pivot = F.values[diagonals[i]];
        inverse_pivots_[i] = reciprocal(hermitian ? T(std::real(pivot)) : pivot);
    });
    lower_ = strict_triangle(F, diagonals, false);
    upper_ = hermitian ? adjoint_of(lower_) : strict_triangle(F, diagonals, true);
}

template <class T>
void Triangles<T>::solve(const Csr<T>& L, const Csr<T>& U, bool conjugated, const T* r, T* z)
{
    const Permutation& renumbering = levels_.renumbering();
    T* const x = renumbering.is_identity() ? z : renumbered_.data();
    levels_.run(false, [&](Span rows) {
        for (Index i = rows.first; i < rows.end; ++i) {
            T sum = r[renumbering.old_index(i)];
            for (Index k = L.starts[i]; k < L.starts[i + 1]; ++k) {
                sum -= L.values[k] * x[L.columns[k]];
            }
            x[i] = sum;
        }
    });
    levels_.run(true, [&](Span rows) {
        for (Index i = rows.end - 1; i >= rows.first; --i) {
            T sum = x[i] * conjugate_if(conjugated, inverse_pivots_[i]);
            // The nearest column comes last, since it was the last to be solved for.
            for (Index k = U.starts[i + 1] - 1; k >= U.starts[i]; --k) {
                sum -= U.values[k] * x[U.columns[k]];
            }
            x[i] = sum;
        }
    });
    if (x != z) {
        pick(x, renumbering.new_of, z);
    }
}

template <class T>
void Triangles<T>::solve(const T* r, T* z)
{
    solve(lower_, upper_, false, r, z);
}

template <class T>
void Triangles<T>::solve_adjoint(const T* r, T* z)
{
    if (hermitian_) {
        solve(r, z);
        return;
    }
    if (adjoint_of_upper_.rows == 0) {
        adjoint_of_lower_ = adjoint_of(lower_);
        adjoint_of_upper_ = adjoint_of(upper_);
    }
    solve(adjoint_of_upper_, adjoint_of_lower_, true, r, z);
}

template <class T>
Recipe<T> Triangles<T>::recipe() const
{
    const Index n = lower_.rows;
    Recipe<T> result{
        {},
        {{Stage<T>::SolveLower, 0, 0, 1}, {Stage<T>::Multiply, 1, 1, 2}, {Stage<T>::SolveUpper, 2, 2, 1}}};
    result.matrices.push_back(with_unit_diagonal(lower_, false));
    result.matrices.push_back(one_in_each_row<T>(n, n, nullptr, inverse_pivots_.data()));
    result.matrices.push_back(with_unit_diagonal(upper_, true));
    if (const Permutation& order = levels_.renumbering(); !order.is_identity()) {
        surround(result, one_in_each_row<T>(n, n, order.old_of.data(), nullptr),
                 one_in_each_row<T>(n, n, order.new_of.data(), nullptr));
    }
    return result;
}

template class Triangles<float>;
template class Triangles<double>;
template class Triangles<ComplexFloat>;
template class Triangles<ComplexDouble>;

} // namespace morse::sparse
