#include "support/routines.hpp"

namespace morse::test {
namespace {

bool is_hermitian(const std::string& name)
{
    return name[1] == 'h';
}

/// The matrix to store, so that op(trans, it) has this size.
Dense before_op(Trial& trial, Flag trans, int rows, int columns)
{
    const bool plain = trans.letter == 'N';
    return trial.matrix(plain ? rows : columns, plain ? columns : rows);
}

void gemm(Trial& trial, const std::string& name, Shape shape)
{
    const auto [m, n, k] = shape;
    const Flag transa = trial.trans();
    const Flag transb = trial.trans();
    const Value alpha = trial.scalar();
    const Value beta = trial.scalar();
    const Dense A = before_op(trial, transa, m, k);
    const Dense B = before_op(trial, transb, k, n);
    const Dense C = trial.matrix(m, n);
    const Operand a = trial.place(A, input_times(alpha));
    const Operand b = trial.place(B, input_times(alpha));
    const Operand c = trial.place(C, output_times(beta));
    trial.call_with_layout(name, transa, transb, m, n, k, Scalar(alpha), a, a.stride(), b, b.stride(),
                           Scalar(beta), c, c.stride());
    trial.expect(c, [&] { return multiply_add(alpha, op(transa.letter, A), op(transb.letter, B), beta, C); });
}

void symm(Trial& trial, const std::string& name, Shape shape)
{
    const Flag side = trial.side();
    const Flag uplo = trial.uplo();
    const bool on_left = side.letter == 'L';
    const int m = on_left ? shape.m : std::max(shape.n, shape.k);
    const int n = on_left ? std::max(shape.n, shape.k) : shape.m;
    const Value alpha = trial.scalar();
    const Value beta = trial.scalar();
    const Dense A = trial.matrix(shape.m, shape.m, triangle(uplo.letter));
    const Dense B = trial.matrix(m, n);
    const Dense C = trial.matrix(m, n);
    const Diagonal diagonal = is_hermitian(name) ? Diagonal::RealPart : Diagonal::Whole;
    const Operand a = trial.place(A, input_times(alpha), {Format::Full, diagonal});
    const Operand b = trial.place(B, input_times(alpha));
    const Operand c = trial.place(C, output_times(beta));
    trial.call_with_layout(name, side, uplo, m, n, Scalar(alpha), a, a.stride(), b, b.stride(), Scalar(beta),
                           c, c.stride());
    trial.expect(c, [&] {
        const Dense S = mirrored(is_hermitian(name) ? 'C' : 'T', A);
        return on_left ? multiply_add(alpha, S, B, beta, C) : multiply_add(alpha, B, S, beta, C);
    });
}

std::string_view transposes_of_update(Precision precision, bool hermitian)
{
    if (!precision.is_complex()) {
        return "NTC";
    }
    return hermitian ? "NC" : "NT";
}

/// syrk, herk, syr2k and her2k. The types say which scalars are real.
template <class Alpha, class Beta>
void update(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const int k = std::max(shape.n, shape.k);
    const bool hermitian = is_hermitian(name);
    const bool rank_two = name.ends_with("2k");
    const Flag uplo = trial.uplo();
    const Flag trans = trial.trans(transposes_of_update(trial.precision(), hermitian));
    const Value alpha = std::is_same_v<Alpha, RealScalar> ? trial.scalar().real() : trial.scalar();
    const Value beta = std::is_same_v<Beta, RealScalar> ? trial.scalar().real() : trial.scalar();
    const Dense A = before_op(trial, trans, n, k);
    const Dense B = rank_two ? before_op(trial, trans, n, k) : A;
    const Dense drawn = trial.matrix(n, n, triangle(uplo.letter));
    const Dense C = hermitian ? with_real_diagonal(drawn) : drawn;
    const bool clears_diagonal = hermitian && (beta != 1.0 || (alpha != 0.0 && k > 0));
    const Operand a = trial.place(A, input_times(alpha));
    const Operand c = trial.place(C, output_times(beta),
                                  {Format::Full, clears_diagonal ? Diagonal::RealPart : Diagonal::Whole});
    if (rank_two) {
        const Operand b = trial.place(B, input_times(alpha));
        trial.call_with_layout(name, uplo, trans, n, k, Alpha(alpha), a, a.stride(), b, b.stride(),
                               Beta(beta), c, c.stride());
    } else {
        trial.call_with_layout(name, uplo, trans, n, k, Alpha(alpha), a, a.stride(), Beta(beta), c,
                               c.stride());
    }
    trial.expect(c, [&] {
        const char mirror = hermitian ? 'C' : 'T';
        const Dense X = op(trans.letter, A);
        const Dense Y = op(trans.letter, B);
        Dense D = multiply_add(alpha, X, op(mirror, Y), beta, C);
        if (rank_two) {
            D = multiply_add(hermitian ? std::conj(alpha) : alpha, Y, op(mirror, X), 1, D);
        }
        return hermitian ? with_real_diagonal(D) : D;
    });
}

void triangular(Trial& trial, const std::string& name, Shape shape)
{
    const bool solves = name == "?trsm";
    const Flag side = trial.side();
    const Flag uplo = trial.uplo();
    const Flag trans = trial.trans();
    const Flag diag = trial.diag();
    const bool unit = diag.letter == 'U';
    const Value alpha = trial.scalar();
    const int order = shape.m;
    const int others = std::max(shape.n, shape.k);
    const Band band = triangle(uplo.letter);
    const Dense A = solves ? solvable_triangle(trial, order, band) : trial.matrix(order, order, band);
    // The oracle works on the left, so it transposes a problem on the right.
    const char turn = side.letter == 'L' ? 'N' : 'T';
    const Dense T = op(turn, op(trans.letter, unit ? with_unit_diagonal(A) : A));
    const Dense X = solves ? right_hand_side(trial, T, others) : trial.matrix(order, others);
    const Dense B = op(turn, X);
    const Operand a =
        trial.place(A, input_times(alpha), {Format::Full, unit ? Diagonal::None : Diagonal::Whole});
    const Operand b = trial.place(B, output_times(alpha));
    trial.call_with_layout(name, side, uplo, trans, diag, B.rows(), B.columns(), Scalar(alpha), a, a.stride(),
                           b, b.stride());
    trial.expect(b, [&] { return scaled(alpha, op(turn, solves ? substitute(T, X) : product(T, X))); });
}

} // namespace

std::vector<Routine> level3_routines()
{
    return {
        {"?gemm", "sdcz", gemm},
        {"?symm", "sdcz", symm},
        {"?hemm", "cz", symm},
        {"?syrk", "sdcz", update<Scalar, Scalar>},
        {"?herk", "cz", update<RealScalar, RealScalar>},
        {"?syr2k", "sdcz", update<Scalar, Scalar>},
        {"?her2k", "cz", update<Scalar, RealScalar>},
        {"?trmm", "sdcz", triangular},
        {"?trsm", "sdcz", triangular},
    };
}

} // namespace morse::test
