#include "support/dense.hpp"

namespace morse::test {

Dense column(std::initializer_list<Value> values)
{
    Dense x(static_cast<int>(values.size()), 1);
    x.for_each([&](int i, int) { x(i) = values.begin()[i]; });
    return x;
}

Dense op(char trans, const Dense& A)
{
    if (trans == 'N') {
        return A;
    }
    Dense B(A.columns(), A.rows(), {A.band().upper, A.band().lower});
    B.for_each([&](int i, int j) { B(i, j) = trans == 'C' ? std::conj(A(j, i)) : A(j, i); });
    return B;
}

Dense block(const Dense& A, int i0, int j0, int rows, int columns, Band band)
{
    Dense B(rows, columns, band);
    B.for_each([&](int i, int j) { B(i, j) = A(i0 + i, j0 + j); });
    return B;
}

Dense with_unit_diagonal(Dense A)
{
    for (int i = 0; i < std::min(A.rows(), A.columns()); ++i) {
        A(i, i) = 1;
    }
    return A;
}

Dense with_real_diagonal(Dense A)
{
    for (int i = 0; i < std::min(A.rows(), A.columns()); ++i) {
        A(i, i) = A(i, i).real();
    }
    return A;
}

Dense mirrored(char trans, const Dense& A)
{
    const int width = std::max(A.band().lower, A.band().upper);
    Dense S(A.rows(), A.rows(), {width, width});
    A.for_each([&](int i, int j) {
        S(j, i) = trans == 'C' ? std::conj(A(i, j)) : A(i, j);
        S(i, j) = trans == 'C' && i == j ? A(i, j).real() : A(i, j);
    });
    return S;
}

Dense scaled(Value alpha, Dense A)
{
    A.for_each([&](int i, int j) { A(i, j) = alpha == 0.0 ? 0 : times(alpha, A(i, j)); });
    return A;
}

Dense multiply_add(Value alpha, const Dense& A, const Dense& B, Value beta, const Dense& C)
{
    Dense D = scaled(beta, C);
    if (alpha == 0.0) {
        return D;
    }
    B.for_each([&](int p, int j) {
        const Value b = times(alpha, B(p, j));
        const int end = std::min(A.end_row(p), D.end_row(j));
        for (int i = std::max(A.first_row(p), D.first_row(j)); i < end; ++i) {
            D(i, j) += times(A(i, p), b);
        }
    });
    return D;
}

Dense product(const Dense& A, const Dense& B)
{
    return multiply_add(1, A, B, 0, Dense(A.rows(), B.columns()));
}

Dense substitute(const Dense& T, Dense B)
{
    const bool forward = T.band().upper == 0;
    for (int j = 0; j < B.columns(); ++j) {
        for (int step = 0; step < T.rows(); ++step) {
            const int p = forward ? step : T.rows() - 1 - step;
            const Value x = times(B(p, j), std::conj(T(p, p))) / std::norm(T(p, p));
            for (int i = T.first_row(p), end = T.end_row(p); i < end; ++i) {
                B(i, j) -= times(T(i, p), x);
            }
            B(p, j) = x;
        }
    }
    return B;
}

double frobenius_norm(const Dense& A)
{
    double sum = 0;
    A.for_each([&](int i, int j) { sum += times(A(i, j), std::conj(A(i, j))).real(); });
    return std::sqrt(sum);
}

double residual(Precision precision, const Dense& A, const Dense& X, const Dense& B)
{
    const double error = frobenius_norm(multiply_add(1, A, X, -1, B));
    const double unit = std::sqrt(A.columns()) * precision.epsilon() * frobenius_norm(A) * frobenius_norm(X);
    return error == 0 ? 0 : error / unit;
}

} // namespace morse::test
