// The BLAS extensions of OpenBLAS and MKL.
#include "problem.hpp"
#include "routines.hpp"

namespace bench {
namespace {

/// A matrix that lies `origin` elements into another operand's memory.
Matrix within(const Matrix& holder, Index origin, const Shape& shape, bool row_major, Index ld)
{
    Matrix part = holder;
    part.origin = origin;
    part.shape = shape;
    part.row_major = row_major;
    part.ld = ld;
    return part;
}

void gemmt(Problem& p)
{
    const Flag uplo = p.uplo();
    const Flag transa = p.trans();
    const Flag transb = p.trans();
    const Index n = p.size();
    const Index k = p.size();
    const Matrix* A = p.matrix(n, k, transa);
    const Matrix* B = p.matrix(k, n, transb);
    const Matrix* C = written(p.matrix(half(n, uplo, Symmetry::None)));
    p.call({uplo, transa, transb, n, k, p.alpha(), A, B, p.beta(), C}, entries(C->shape) * product(k, 1),
           p.accumulating());
    const Operator whole =
        p.alpha() * before(*A).op(transa.letter) * before(*B).op(transb.letter) + p.beta() * before(*C).op();
    // A triangle of a product is no product, so columns are checked one by one.
    for (const Index j : {Index{0}, p.random.below(n), p.random.below(n), n - 1}) {
        p.expect([=] {
            Probe unit(n);
            unit[j] = {1};
            const Probe column = whole.apply(unit);
            double worst = 0;
            for (Index i = uplo.letter == 'L' ? j : 0; i <= (uplo.letter == 'L' ? n - 1 : j); ++i) {
                worst = std::max(worst, distance({C->after(i, j)}, column[i]));
            }
            return worst;
        });
    }
}

/// Even from Fortran, these routines take a layout first.
std::vector<Argument> with_order(const Problem& p, std::vector<Argument> arguments)
{
    if (p.is_fortran()) {
        arguments.insert(arguments.begin(), Flag{'C'});
    }
    return arguments;
}

void omatcopy(Problem& p)
{
    const Flag trans = p.trans();
    const Index m = p.size();
    const Index n = p.size();
    const Matrix* A = p.matrix(m, n);
    const Matrix* B = written(p.matrix(m, n, trans));
    p.call(with_order(p, {trans, m, n, p.alpha(), A, B}), 0, Reuse::Freely);
    p.expect(after(*B).op(), p.alpha() * before(*A).op(trans.letter));
}

void imatcopy(Problem& p)
{
    const Flag trans = p.trans();
    const Index m = p.size();
    const Index n = p.size();
    const bool by_rows = p.is_row_major();
    const Shape output = stored_as(m, n, trans);
    const Index lda = by_rows ? n : m;
    const Index ldb = by_rows ? output.cols : output.rows;
    const Matrix* memory = written(p.array(m * n, p.precision));
    p.call(with_order(p, {trans, m, n, p.alpha(), Bare{memory}, lda, ldb}), 0, Reuse::Never);
    p.expect([=, &p] {
        const Matrix A = within(*memory, 0, {m, n}, by_rows, lda);
        const Matrix B = within(*memory, 0, output, by_rows, ldb);
        return distance(after(B).op(), p.alpha() * before(A).op(trans.letter), p.random);
    });
}

/// Matrices of one shape, one after another.
struct Batch {
    Batch(Problem& p, const Shape& member, Index count)
        : shape(member), all(p.is_row_major() ? p.matrix(shape.rows * count, shape.cols)
                                              : p.matrix(shape.rows, shape.cols * count)),
          stride(all->ld * (p.is_row_major() ? shape.rows : shape.cols)), addresses(p.addresses(count))
    {
    }

    Matrix operator[](Index i) const { return within(*all, i * stride, shape, all->row_major, all->ld); }

    Shape shape;
    Matrix* all;
    Index stride;
    void** addresses;
};

/// The grouped interface gets one group, and so an array of one for each argument.
template <bool Strided>
void gemm_batch(Problem& p)
{
    const Flag transa = p.trans();
    const Flag transb = p.trans();
    const Index m = p.size();
    const Index n = p.size();
    const Index k = p.size();
    const Index count = p.size();
    const Batch A(p, stored_as(m, k, transa), count);
    const Batch B(p, stored_as(k, n, transb), count);
    const Batch C(p, {m, n}, count);
    written(C.all);
    const double multiply_adds = product(m, n, k * count);
    if (Strided) {
        p.call({transa, transb, m, n, k, p.alpha(), A.all, A.stride, B.all, B.stride, p.beta(), C.all,
                C.stride, count},
               multiply_adds, p.accumulating());
    } else {
        const auto integer = [&](Index value) { return &(*p.integers(1) = static_cast<int>(value)); };
        const auto option = [&](Flag flag) { return integer(p.is_fortran() ? flag.letter : flag.cblas); };
        const auto scalar = [&](Complex value) {
            const Matrix* cell = p.array(1, p.precision);
            cell->set(0, 0, value);
            return Bare{cell};
        };
        p.single_copy = true;
        p.call({option(transa), option(transb), integer(m), integer(n), integer(k), scalar(p.alpha()),
                A.addresses, integer(A.all->ld), B.addresses, integer(B.all->ld), scalar(p.beta()),
                C.addresses, integer(C.all->ld), Index{1}, integer(count)},
               multiply_adds, p.accumulating());
        for (const Batch& batch : {A, B, C}) {
            for (Index i = 0; i < count; ++i) {
                batch.addresses[i] = batch.all->working + i * batch.stride * p.precision.bytes();
            }
        }
    }
    for (Index i = 0; i < count; ++i) {
        p.expect([=, &p, Ai = A[i], Bi = B[i], Ci = C[i]] {
            const Operator AB = before(Ai).op(transa.letter) * before(Bi).op(transb.letter);
            return distance(after(Ci).op(), p.alpha() * AB + p.beta() * before(Ci).op(), p.random);
        });
    }
}

void invert_by_morse(void* invert, void* /*unused*/, const int* sizes, void* A, void* X, int* /*ipiv*/,
                     int* info)
{
    using Invert = Index (*)(Index, Index, void*, void*, int*);
    reinterpret_cast<Invert>(invert)(sizes[0], sizes[2], A, X, info);
}

/// MKL takes two calls, and may overwrite A with its factors.
void invert_by_mkl(void* getrf, void* getri, const int* sizes, void* A, void* X, int* ipiv, int* info)
{
    using In = const int*;
    using Getrf = void (*)(In, In, void*, In, In, int*, In, In, int*);
    using Getri = void (*)(In, void*, In, In, In, In, void*, In, In, In, int*);
    In n = sizes;
    In stride = sizes + 1;
    In count = sizes + 2;
    reinterpret_cast<Getrf>(getrf)(n, n, A, n, stride, ipiv, n, count, info);
    reinterpret_cast<Getri>(getri)(n, A, n, stride, ipiv, n, X, n, stride, count, info);
}

void invert_batch(Problem& p)
{
    const Index n = p.size();
    const Index count = p.size();
    const Matrix* A = written(p.array(n * n * count, p.precision));
    const Matrix* X = written(p.array(n * n * count, p.precision));
    int* sizes = p.integers(3);
    std::ranges::transform(std::array{n, n * n, count}, sizes,
                           [](Index size) { return static_cast<int>(size); });
    const std::string letter(1, p.precision.letter);
    void* first = p.find("morse_" + letter + "invert_batch");
    void* second = p.find(letter + "getri_oop_batch_strided");
    if (first != nullptr) {
        p.stand_in = reinterpret_cast<void*>(invert_by_morse);
    } else if (second != nullptr) {
        first = p.find(letter + "getrf_batch_strided");
        p.stand_in = reinterpret_cast<void*>(invert_by_mkl);
    }
    p.has_layout = false;
    p.call({first, second, sizes, Bare{A}, Bare{X}, p.integers(n * count), p.integers(count)},
           product(n, n, n * count), Reuse::Never);
    for (const Index i : {Index{0}, count / 2, count - 1}) {
        // A method keeps one of the two residuals small.
        p.expect([=, &p] {
            const Matrix Ai = within(*A, i * n * n, {n, n}, false, n);
            const Matrix Xi = within(*X, i * n * n, {n, n}, false, n);
            const Operator I = interchanges(n, nullptr, 0);
            return std::min(distance(after(Xi).op() * before(Ai).op(), I, p.random),
                            distance(before(Ai).op() * after(Xi).op(), I, p.random));
        });
    }
}

} // namespace

Family extensions()
{
    return {"extension",
            {
                {"gemmt", "sdcz", "nk", "LU,NTC,NTC", gemmt},
                {"gemmtr", "sdcz", "nk", "LU,NTC,NTC", gemmt},
                {"omatcopy", "sdcz", "mn", "NTC", omatcopy},
                {"imatcopy", "sdcz", "mn", "NTC", imatcopy},
                {"gemm_batch", "sdcz", "mnkb", "NTC,NTC", gemm_batch<false>},
                {"gemm_batch_strided", "sdcz", "mnkb", "NTC,NTC", gemm_batch<true>},
                {"invert_batch", "sdcz", "nb", "", invert_batch},
            }};
}

} // namespace bench
