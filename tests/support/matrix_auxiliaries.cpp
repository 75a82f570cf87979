#include "support/extensions.hpp"

namespace morse::test {
namespace {

Band named_part(Flag uplo)
{
    return uplo.letter == 'U' || uplo.letter == 'L' ? triangle(uplo.letter) : Band{};
}

void lacpy(Trial& trial, const std::string& name, Shape shape)
{
    const Flag uplo = any_letter(trial, "ULA");
    const Dense A = trial.matrix(shape.m, shape.n, named_part(uplo));
    const Operand a = trial.place(A, Role::Input);
    const Operand b = trial.place(A, Role::Output);
    trial.call(name, uplo, shape.m, shape.n, a, a.stride(), b, b.stride());
    trial.expect(b, [&] { return a.values(); });
}

void laset(Trial& trial, const std::string& name, Shape shape)
{
    const Flag uplo = any_letter(trial, "ULF");
    const Value alpha = trial.scalar();
    const Value beta = trial.scalar();
    Dense A(shape.m, shape.n, named_part(uplo));
    A.for_each([&](int i, int j) { A(i, j) = i == j ? beta : alpha; });
    const Operand a = trial.place(A, Role::Output);
    trial.call(name, uplo, shape.m, shape.n, Scalar(alpha), Scalar(beta), a, a.stride());
    trial.expect(a, [&] { return A; });
}

Band typed_part(char type, int kl, int ku)
{
    switch (type) {
    case 'H':
        return {1, Band::all};
    case 'B':
        return {kl, 0};
    case 'Q':
        return {0, ku};
    case 'Z':
        return {kl, kl + ku};
    default:
        return named_part({type, type, 0});
    }
}

/// Powers of two keep it exact. Every third quotient lies outside the range of the precision.
void lascl(Trial& trial, const std::string& name, Shape shape)
{
    const Flag type = any_letter(trial, "GLUHBQZ");
    const bool is_symmetric = type.letter == 'B' || type.letter == 'Q';
    const int m = shape.m;
    const int n = is_symmetric ? m : shape.n;
    const int kl = std::clamp(shape.k, 0, std::max(m - 1, 0));
    const int ku = is_symmetric ? kl : std::clamp(shape.k / 2, 0, std::max(n - 1, 0));
    const double far = 64 * trial.precision().smallest_normal();
    const double from = trial.random().among({1.0, -4.0, 0.5, 2.0, far, 1 / far});
    const double to = trial.random().one_in(8) ? 0 : 1 / from;
    const Dense X = trial.matrix(m, n, typed_part(type.letter, kl, ku));
    const Dense A = scaled(from, X);
    const bool is_band = is_symmetric || type.letter == 'Z';
    const Operand a = trial.place(A, Role::Update, {is_band ? Format::Banded : Format::Full});
    const int info =
        trial.call_lapack(name, type, kl, ku, RealScalar(from), RealScalar(to), m, n, a, a.stride());
    trial.require(info == 0, "info is " + describe(info));
    trial.expect(a, [&] {
        Dense B = A;
        // The top kl diagonals of an LU band are room for fill-in, and stay as they are.
        B.for_each(
            [&](int i, int j) { B(i, j) = type.letter == 'Z' && j - i > ku ? A(i, j) : to * X(i, j); });
        return B;
    });
}

double plain_norm(char norm, const Dense& A)
{
    std::vector<double> sums(static_cast<std::size_t>(A.rows() + A.columns() + 1));
    double largest = 0;
    bool has_nan = false;
    A.for_each([&](int i, int j) {
        const double size = std::abs(A(i, j));
        has_nan = has_nan || std::isnan(size);
        largest = std::max(largest, size);
        sums[static_cast<std::size_t>(norm == 'I' ? i : j)] += size;
    });
    if (has_nan || std::isinf(largest) || norm == 'M' || largest == 0) {
        return has_nan ? not_a_number : largest;
    }
    if (norm == 'F' || norm == 'E') {
        // A power of two keeps the sum exact for integers.
        const double unit = std::exp2(std::ilogb(largest));
        double squares = 0;
        A.for_each([&](int i, int j) { squares += times(A(i, j) / unit, std::conj(A(i, j)) / unit).real(); });
        return unit * std::sqrt(squares);
    }
    return *std::max_element(sums.begin(), sums.end());
}

/// Sometimes so large or so small that squares overflow or vanish.
Dense matrix_of_any_size(Trial& trial, int m, int n, Band band)
{
    const double far = 0x1p20 * trial.precision().smallest_normal();
    const double size = trial.random().among({1.0, 1.0, far, 1 / far});
    Dense A = trial.matrix(m, n, band);
    A.for_each([&](int i, int j) { A(i, j) *= size; });
    return A;
}

/// Calls a norm routine with its workspace last, and compares the result with the norm of `meant`.
template <class... Arguments>
void check_norm(Trial& trial, const std::string& name, const Dense& meant, bool is_symmetric,
                const Arguments&... arguments)
{
    const Flag norm = any_letter(trial, "MO1IFE");
    const Precision real{trial.precision().is_single() ? 's' : 'd'};
    const bool needs_work =
        norm.letter == 'I' || (is_symmetric && (norm.letter == 'O' || norm.letter == '1'));
    const Operand work(real, Dense(meant.rows(), 1), needs_work ? Role::Output : Role::Unread);
    const double actual = real.is_single() ? trial.call<float>(name, norm, arguments..., work)
                                           : trial.call<double>(name, norm, arguments..., work);
    const double expected = plain_norm(norm.letter, meant);
    trial.expect_value(actual, expected, (meant.rows() + meant.columns() + 2) * real.epsilon());
    trial.require(std::isnan(actual) == std::isnan(expected), "confused NaN with a number");
    trial.require(!needs_work || work.gaps_are_intact(), "wrote outside the workspace");
}

void lange(Trial& trial, const std::string& name, Shape shape)
{
    const Dense A = matrix_of_any_size(trial, shape.m, shape.n, {});
    const Operand a = trial.place(A, Role::Input);
    check_norm(trial, name, A, false, shape.m, shape.n, a, a.stride());
}

void lantr(Trial& trial, const std::string& name, Shape shape)
{
    const Flag uplo = trial.uplo();
    const Flag diag = trial.diag();
    Dense A = matrix_of_any_size(trial, shape.m, shape.n, triangle(uplo.letter));
    const Operand a =
        trial.place(A, Role::Input, {Format::Full, diag.letter == 'U' ? Diagonal::None : Diagonal::Whole});
    A.for_each([&](int i, int j) { A(i, j) = i == j && diag.letter == 'U' ? 1 : A(i, j); });
    check_norm(trial, name, A, false, uplo, diag, shape.m, shape.n, a, a.stride());
}

void lansy(Trial& trial, const std::string& name, Shape shape)
{
    const bool is_hermitian = name == "?lanhe";
    const Flag uplo = trial.uplo();
    const Dense A = matrix_of_any_size(trial, shape.m, shape.m, triangle(uplo.letter));
    const Operand a =
        trial.place(A, Role::Input, {Format::Full, is_hermitian ? Diagonal::RealPart : Diagonal::Whole});
    check_norm(trial, name, mirrored('T', is_hermitian ? with_real_diagonal(A) : A), true, uplo, shape.m, a,
               a.stride());
}

} // namespace

std::vector<Routine> matrix_auxiliaries()
{
    return {
        {"?lacpy", "sdcz", lacpy}, {"?laset", "sdcz", laset}, {"?lascl", "sdcz", lascl},
        {"?lange", "sdcz", lange}, {"?lantr", "sdcz", lantr}, {"?lansy", "sdcz", lansy},
        {"?lanhe", "cz", lansy},
    };
}

} // namespace morse::test
