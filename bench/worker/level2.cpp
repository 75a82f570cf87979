// Level 2 BLAS, in full, band and packed storage.
#include "problem.hpp"
#include "routines.hpp"

namespace bench {
namespace {

using enum Storage;

/// Only band routines have arguments for their widths.
std::vector<Argument> join(std::vector<Argument> head, Storage storage, const std::vector<Argument>& widths,
                           const std::vector<Argument>& tail)
{
    if (storage == Band) {
        head.insert(head.end(), widths.begin(), widths.end());
    }
    head.insert(head.end(), tail.begin(), tail.end());
    return head;
}

template <Storage Stored>
void general_product(Problem& p)
{
    const Flag trans = p.trans();
    const Index m = p.size();
    const Index n = p.size();
    const Index kl = Stored == Band ? p.size() : m;
    const Index ku = Stored == Band ? p.size() : n;
    const Matrix* A = p.matrix({m, n, kl, ku, Stored});
    const Matrix* x = p.vector(trans.letter == 'N' ? n : m);
    const Matrix* y = written(p.vector(trans.letter == 'N' ? m : n));
    p.call(join({trans, m, n}, Stored, {kl, ku}, {p.alpha(), A, x, p.beta(), y}), entries(A->shape),
           p.accumulating());
    p.expect(after(*y).op(),
             p.alpha() * before(*A).op(trans.letter) * before(*x).op() + p.beta() * before(*y).op());
}

template <Storage Stored>
void hermitian_product(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Index k = Stored == Band ? p.size() : 0;
    const Matrix* A = p.matrix(half(n, uplo, Symmetry::Hermitian, Stored, k));
    const Matrix* x = p.vector(n);
    const Matrix* y = written(p.vector(n));
    p.call(join({uplo, n}, Stored, {k}, {p.alpha(), A, x, p.beta(), y}),
           2 * entries(A->shape) - product(n, 1), p.accumulating());
    p.expect(after(*y).op(), p.alpha() * before(*A).op() * before(*x).op() + p.beta() * before(*y).op());
}

template <Storage Stored, bool Solves>
void triangular(Problem& p)
{
    const Flag uplo = p.uplo();
    const Flag trans = p.trans();
    const Flag diag = p.diag();
    const Index n = p.size();
    const Index k = Stored == Band ? p.size() : 0;
    const Matrix* A = p.dominant(triangle(n, uplo, diag, Stored, k));
    const Matrix* x = written(p.vector(n));
    p.call(join({uplo, trans, diag, n}, Stored, {k}, {A, x}), entries(A->shape), Reuse::Never);
    const Operator input = before(*x).op();
    const Operator output = after(*x).op();
    p.expect(before(*A).op(trans.letter) * (Solves ? output : input), Solves ? input : output);
}

template <char Trans>
void general_update(Problem& p)
{
    const Index m = p.size();
    const Index n = p.size();
    const Matrix* x = p.vector(m);
    const Matrix* y = p.vector(n);
    const Matrix* A = written(p.matrix(m, n));
    p.call({m, n, p.alpha(), x, y, A}, product(m, n), Reuse::Freely);
    p.expect(after(*A).op(), before(*A).op() + p.alpha() * before(*x).op() * before(*y).op(Trans));
}

template <Storage Stored, int Rank>
void hermitian_update(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Matrix* x = p.vector(n);
    const Matrix* y = Rank == 2 ? p.vector(n) : x;
    const Matrix* A = written(p.matrix(half(n, uplo, Symmetry::Hermitian, Stored)));
    const Operator update = before(*x).op() * before(*y).op('C');
    if (Rank == 2) {
        p.call({uplo, n, p.alpha(), x, y, A}, 2 * entries(A->shape), Reuse::Freely);
        p.expect(after(*A).op(),
                 before(*A).op() + p.alpha() * (update + before(*y).op() * before(*x).op('C')));
    } else {
        p.call({uplo, n, Real{p.alpha().real()}, x, A}, entries(A->shape), Reuse::Freely);
        p.expect(after(*A).op(), before(*A).op() + p.alpha() * update);
    }
}

/// A routine whose complex forms are Hermitian and have another name.
Routine hermitian(const std::string& real, const std::string& complex, const std::string& sizes,
                  void (*describe)(Problem&))
{
    return {real, "sdcz", sizes, "LU", describe, {"s" + real, "d" + real, "c" + complex, "z" + complex}};
}

} // namespace

Family level2()
{
    return {"2",
            {
                {"gemv", "sdcz", "mn", "NTC", general_product<Full>},
                {"gbmv", "sdcz", "mnww", "NTC", general_product<Band>},
                hermitian("symv", "hemv", "n", hermitian_product<Full>),
                hermitian("sbmv", "hbmv", "nw", hermitian_product<Band>),
                hermitian("spmv", "hpmv", "n", hermitian_product<Packed>),
                {"trmv", "sdcz", "n", "LU,NTC,NU", triangular<Full, false>},
                {"tbmv", "sdcz", "nw", "LU,NTC,NU", triangular<Band, false>},
                {"tpmv", "sdcz", "n", "LU,NTC,NU", triangular<Packed, false>},
                {"trsv", "sdcz", "n", "LU,NTC,NU", triangular<Full, true>},
                {"tbsv", "sdcz", "nw", "LU,NTC,NU", triangular<Band, true>},
                {"tpsv", "sdcz", "n", "LU,NTC,NU", triangular<Packed, true>},
                {"ger", "sdcz", "mn", "", general_update<'C'>, {"sger", "dger", "cgerc", "zgerc"}},
                {"geru", "cz", "mn", "", general_update<'T'>},
                hermitian("syr", "her", "n", hermitian_update<Full, 1>),
                hermitian("spr", "hpr", "n", hermitian_update<Packed, 1>),
                hermitian("syr2", "her2", "n", hermitian_update<Full, 2>),
                hermitian("spr2", "hpr2", "n", hermitian_update<Packed, 2>),
            }};
}

} // namespace bench
