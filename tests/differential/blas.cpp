// How to draw the arguments of each routine of the BLAS.
#include "case.hpp"

namespace morse::test {
namespace {

constexpr int longest = 3000;

void reduction(Case& c)
{
    c.vector(c.size(longest), -3, true);
    if (c.is("amax")) {
        c.returns(Type::Integer);
    } else {
        c.returns_real();
    }
}

void scaling(Case& c)
{
    const int n = c.size(longest);
    if (c.is("sscal") || c.is("dscal")) {
        c.real_scalar();
    } else {
        c.scalar();
    }
    c.vector(n, -3, true);
}

void two_vectors(Case& c)
{
    const int n = c.size(longest);
    if (c.is("axpy") || c.name() == "sdsdot") {
        c.scalar();
    }
    // To rotate one element again and again would let its error grow.
    c.vector(n, -3, !c.is("rot"));
    c.vector(n, -3, !c.is("rot"));
    if (c.is("dot")) {
        const bool is_double = !c.precision().is_single() || c.name() == "dsdot";
        c.returns(is_double ? Type::Double : Type::Float, c.precision().is_complex() ? 2 : 1);
    } else if (c.is("rotm")) {
        c.array(5);
        c.last().numbers[0] = c.random().between(-2, 1);
        c.last().is_compared = false;
    } else if (c.is("rot")) {
        c.real_scalar();
        c.real_scalar();
    }
}

void rotg(Case& c)
{
    c.array(1);
    c.array(1);
    c.array(1, 1);
    c.array(1);
}

void rotmg(Case& c)
{
    // The reference spoils its matrix if it rescales more than once.
    c.leave_unscaled();
    c.array(1, 1, 0.1);
    c.array(1, 1, 0.1);
    c.array(1);
    c.real_scalar();
    c.array(5);
}

void cabs1(Case& c)
{
    c.array(1, 2);
    c.returns_real();
}

void general_product(Case& c)
{
    c.layout();
    const char trans = c.trans();
    const bool is_plain = trans == 'N';
    // The reference's CBLAS hangs on the adjoint of a row-major matrix with no rows.
    const int m = trans == 'C' && c.form() == Form::Cblas ? c.between(1, 90) : c.size();
    const int n = c.size();
    if (c.is("gb")) {
        const int below = c.size(40);
        const int above = c.size(40);
        c.scalar();
        c.band(m, n, below, above);
    } else {
        c.scalar();
        c.matrix(m, n);
    }
    c.vector(is_plain ? n : m);
    c.scalar();
    c.vector(is_plain ? m : n);
}

/// In the storage that the third letter of the name says. `k` is a band's width.
void triangle(Case& c, char uplo, int n, int k)
{
    if (c.name()[2] == 'b') {
        c.band(n, n, uplo == 'L' ? k : 0, uplo == 'U' ? k : 0);
    } else if (c.name()[2] == 'p') {
        c.packed(uplo, n);
    } else {
        c.matrix(n, n);
    }
}

int width(Case& c)
{
    return c.name()[2] == 'b' ? c.size(40) : 0;
}

void symmetric_product(Case& c)
{
    c.layout();
    const char uplo = c.uplo();
    const int n = c.size();
    const int k = width(c);
    c.scalar();
    triangle(c, uplo, n, k);
    c.vector(n);
    c.scalar();
    c.vector(n);
}

void triangular(Case& c)
{
    c.layout();
    const char uplo = c.uplo();
    c.trans();
    c.diag();
    const int n = c.size();
    triangle(c, uplo, n, width(c));
    c.vector(n);
}

void general_update(Case& c)
{
    c.layout();
    const int m = c.size();
    const int n = c.size();
    c.scalar();
    c.vector(m);
    c.vector(n);
    c.matrix(m, n);
}

void symmetric_update(Case& c)
{
    c.layout();
    const char uplo = c.uplo();
    const int n = c.size();
    if (c.is("2")) {
        c.scalar();
        c.vector(n);
    } else {
        c.real_scalar();
    }
    c.vector(n);
    triangle(c, uplo, n, 0);
}

void operand(Case& c, char trans, int rows, int columns)
{
    c.matrix(trans == 'N' ? rows : columns, trans == 'N' ? columns : rows);
}

void gemm(Case& c)
{
    c.layout();
    const char transa = c.trans();
    const char transb = c.trans();
    const int m = c.size();
    const int n = c.size();
    const int k = c.size();
    c.scalar();
    operand(c, transa, m, k);
    operand(c, transb, k, n);
    c.scalar();
    c.matrix(m, n);
}

void one_sided(Case& c)
{
    c.layout();
    const bool is_left = c.side() == 'L';
    c.uplo();
    if (c.is("tr")) {
        c.trans();
        c.diag();
    }
    const int m = c.size();
    const int n = c.size();
    c.scalar();
    c.matrix(is_left ? m : n, is_left ? m : n);
    c.matrix(m, n);
    if (!c.is("tr")) {
        c.scalar();
        c.matrix(m, n);
    }
}

void rank_k(Case& c)
{
    c.layout();
    c.uplo();
    const bool is_hermitian = c.is("her");
    const char trans = c.trans(is_hermitian ? "NC" : c.precision().is_complex() ? "NT" : "NTC");
    const int n = c.size();
    const int k = c.size();
    c.is("herk") ? c.real_scalar() : c.scalar();
    operand(c, trans, n, k);
    if (c.is("2k")) {
        operand(c, trans, n, k);
    }
    is_hermitian ? c.real_scalar() : c.scalar();
    c.matrix(n, n);
}

} // namespace

std::vector<Family> blas_families()
{
    return {
        {"?asum ?nrm2", "sd", reduction},
        {"#?asum #?nrm2", "cz", reduction},
        {"i?amax", "sdcz", reduction},
        {"?scal", "sdcz", scaling},
        {"?#scal", "cz", scaling},
        {"?copy ?swap ?axpy", "sdcz", two_vectors},
        {"?dot ?rot ?rotm", "sd", two_vectors},
        {"?dotu ?dotc ?#rot", "cz", two_vectors},
        {"sdsdot dsdot", "s", two_vectors},
        {"?rotg", "sdcz", rotg, Spread::Loose},
        {"?rotmg", "sd", rotmg, Spread::Loose},
        {"#cabs1", "cz", cabs1},
        {"?gemv ?gbmv", "sdcz", general_product},
        {"?symv ?sbmv ?spmv", "sd", symmetric_product},
        {"?hemv ?hbmv ?hpmv", "cz", symmetric_product},
        {"?trmv ?tbmv ?tpmv", "sdcz", triangular},
        {"?trsv ?tbsv ?tpsv", "sdcz", triangular, Spread::OnlyNaN},
        {"?ger ?geru ?gerc", "sdcz", general_update},
        {"?syr ?spr ?syr2 ?spr2", "sd", symmetric_update},
        {"?her ?hpr ?her2 ?hpr2", "cz", symmetric_update},
        {"?gemm", "sdcz", gemm},
        {"?symm ?hemm ?trmm", "sdcz", one_sided},
        {"?trsm", "sdcz", one_sided, Spread::OnlyNaN},
        {"?syrk ?syr2k ?herk ?her2k", "sdcz", rank_k},
    };
}

} // namespace morse::test
