#include "support/routines.hpp"

namespace morse::test {
namespace {

/// The second letter of the matrix type in a name such as ?sbmv tells how it is stored.
Format format_of(const std::string& name)
{
    if (name[2] == 'b') {
        return Format::Banded;
    }
    return name[2] == 'p' ? Format::Packed : Format::Full;
}

Band triangle_of(const std::string& name, Flag uplo, Shape shape)
{
    return triangle(uplo.letter, format_of(name) == Format::Banded ? shape.k : Band::all);
}

Operand place_vector(Trial& trial, const Dense& values, Role role)
{
    return trial.place(values, role, strided(trial.increment(values.rows())));
}

void general_product(Trial& trial, const std::string& name, Shape shape)
{
    const auto [m, n, k] = shape;
    const Flag trans = trial.trans();
    const Value alpha = trial.scalar();
    const Value beta = trial.scalar();
    const bool banded = format_of(name) == Format::Banded;
    const int other_width = trial.random().between(0, k + 1);
    const Band band = trial.random().one_in(2) ? Band{k, other_width} : Band{other_width, k};
    const Dense A = trial.matrix(m, n, banded ? band : Band{});
    const Dense x = trial.matrix(trans.letter == 'N' ? n : m, 1);
    const Dense y = trial.matrix(trans.letter == 'N' ? m : n, 1);
    // Unlike gemm, these return at once from an empty matrix, without scaling.
    const Value applied_beta = m == 0 || n == 0 ? 1 : beta;
    const Operand a = trial.place(A, input_times(alpha), {format_of(name)});
    const Operand u = place_vector(trial, x, input_times(alpha));
    const Operand v = place_vector(trial, y, output_times(applied_beta));
    if (banded) {
        trial.call_with_layout(name, trans, m, n, band.lower, band.upper, Scalar(alpha), a, a.stride(), u,
                               u.stride(), Scalar(beta), v, v.stride());
    } else {
        trial.call_with_layout(name, trans, m, n, Scalar(alpha), a, a.stride(), u, u.stride(), Scalar(beta),
                               v, v.stride());
    }
    trial.expect(v, [&] { return multiply_add(alpha, op(trans.letter, A), x, applied_beta, y); });
}

void hermitian_product(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const Flag uplo = trial.uplo();
    const Scalar alpha(trial.scalar());
    const Scalar beta(trial.scalar());
    const Dense A = trial.matrix(n, n, triangle_of(name, uplo, shape));
    const Dense x = trial.matrix(n, 1);
    const Dense y = trial.matrix(n, 1);
    const Operand a = trial.place(A, input_times(alpha.wide), {format_of(name), Diagonal::RealPart});
    const Operand u = place_vector(trial, x, input_times(alpha.wide));
    const Operand v = place_vector(trial, y, output_times(beta.wide));
    if (format_of(name) == Format::Banded) {
        trial.call_with_layout(name, uplo, n, shape.k, alpha, a, a.stride(), u, u.stride(), beta, v,
                               v.stride());
    } else if (format_of(name) == Format::Packed) {
        trial.call_with_layout(name, uplo, n, alpha, a, u, u.stride(), beta, v, v.stride());
    } else {
        trial.call_with_layout(name, uplo, n, alpha, a, a.stride(), u, u.stride(), beta, v, v.stride());
    }
    trial.expect(v, [&] { return multiply_add(alpha.wide, mirrored('C', A), x, beta.wide, y); });
}

void triangular(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const bool solves = name.ends_with("sv");
    const Flag uplo = trial.uplo();
    const Flag trans = trial.trans();
    const Flag diag = trial.diag();
    const bool unit = diag.letter == 'U';
    const Band band = triangle_of(name, uplo, shape);
    const Dense A = solves ? solvable_triangle(trial, n, band) : trial.matrix(n, n, band);
    const Dense T = op(trans.letter, unit ? with_unit_diagonal(A) : A);
    const Dense x = solves ? right_hand_side(trial, T, 1) : trial.matrix(n, 1);
    const Operand a = trial.place(A, Role::Input, {format_of(name), unit ? Diagonal::None : Diagonal::Whole});
    const Operand u = place_vector(trial, x, Role::Update);
    if (format_of(name) == Format::Banded) {
        trial.call_with_layout(name, uplo, trans, diag, n, shape.k, a, a.stride(), u, u.stride());
    } else if (format_of(name) == Format::Packed) {
        trial.call_with_layout(name, uplo, trans, diag, n, a, u, u.stride());
    } else {
        trial.call_with_layout(name, uplo, trans, diag, n, a, a.stride(), u, u.stride());
    }
    trial.expect(u, [&] { return solves ? substitute(T, x) : product(T, x); });
}

void general_update(Trial& trial, const std::string& name, Shape shape)
{
    const Value alpha = trial.scalar();
    const Dense A = trial.matrix(shape.m, shape.n);
    const Dense x = trial.matrix(shape.m, 1);
    const Dense y = trial.matrix(shape.n, 1);
    const Operand a = trial.place(A, Role::Update);
    const Operand u = place_vector(trial, x, input_times(alpha));
    const Operand v = place_vector(trial, y, input_times(alpha));
    trial.call_with_layout(name, shape.m, shape.n, Scalar(alpha), u, u.stride(), v, v.stride(), a,
                           a.stride());
    trial.expect(a, [&] { return multiply_add(alpha, x, op(name == "?gerc" ? 'C' : 'T', y), 1, A); });
}

void hermitian_update(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const bool rank_two = name.ends_with("2");
    const bool packed = format_of(name) == Format::Packed;
    const Flag uplo = trial.uplo();
    const Value alpha = rank_two ? trial.scalar() : trial.scalar().real();
    const Dense A = with_real_diagonal(trial.matrix(n, n, triangle(uplo.letter)));
    const Dense x = trial.matrix(n, 1);
    const Dense y = rank_two ? trial.matrix(n, 1) : x;
    const Operand a =
        trial.place(A, Role::Update, {format_of(name), alpha == 0.0 ? Diagonal::Whole : Diagonal::RealPart});
    const Operand u = place_vector(trial, x, input_times(alpha));
    const Operand v = place_vector(trial, y, input_times(alpha));
    if (rank_two && packed) {
        trial.call_with_layout(name, uplo, n, Scalar(alpha), u, u.stride(), v, v.stride(), a);
    } else if (rank_two) {
        trial.call_with_layout(name, uplo, n, Scalar(alpha), u, u.stride(), v, v.stride(), a, a.stride());
    } else if (packed) {
        trial.call_with_layout(name, uplo, n, RealScalar(alpha), u, u.stride(), a);
    } else {
        trial.call_with_layout(name, uplo, n, RealScalar(alpha), u, u.stride(), a, a.stride());
    }
    trial.expect(a, [&] {
        const Dense half = multiply_add(alpha, x, op('C', y), 1, A);
        return with_real_diagonal(rank_two ? multiply_add(std::conj(alpha), y, op('C', x), 1, half) : half);
    });
}

} // namespace

std::vector<Routine> level2_routines()
{
    return {
        {"?gemv", "sdcz", general_product}, {"?gbmv", "sdcz", general_product},
        {"?symv", "sd", hermitian_product}, {"?sbmv", "sd", hermitian_product},
        {"?spmv", "sd", hermitian_product}, {"?hemv", "cz", hermitian_product},
        {"?hbmv", "cz", hermitian_product}, {"?hpmv", "cz", hermitian_product},
        {"?trmv", "sdcz", triangular},      {"?tbmv", "sdcz", triangular},
        {"?tpmv", "sdcz", triangular},      {"?trsv", "sdcz", triangular},
        {"?tbsv", "sdcz", triangular},      {"?tpsv", "sdcz", triangular},
        {"?ger", "sd", general_update},     {"?geru", "cz", general_update},
        {"?gerc", "cz", general_update},    {"?syr", "sd", hermitian_update},
        {"?spr", "sd", hermitian_update},   {"?syr2", "sd", hermitian_update},
        {"?spr2", "sd", hermitian_update},  {"?her", "cz", hermitian_update},
        {"?hpr", "cz", hermitian_update},   {"?her2", "cz", hermitian_update},
        {"?hpr2", "cz", hermitian_update},
    };
}

} // namespace morse::test
