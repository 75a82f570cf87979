#include "bits/strassen.hpp"

#include "core/scratch.hpp"

namespace morse::bits {
namespace {

/// It ends with a word, so the second half may be the smaller.
Index first_half(Index size)
{
    return round_up(ceil_div(size, 2), word_bits);
}

/// An odd number of the cache's lines, so that rows spread over its sets.
Index stride_for(Index cols)
{
    return round_up(words_for(cols), 8) | 8;
}

template <class W>
struct Quarters {
    explicit Quarters(const BitView<W>& A) : Quarters(A, first_half(A.rows), first_half(A.cols)) {}
    Quarters(const BitView<W>& A, Index rows, Index cols)
        : q11(A.block(0, 0, rows, cols)), q12(A.block(0, cols, rows, cols)),
          q21(A.block(rows, 0, rows, cols)), q22(A.block(rows, cols, rows, cols))
    {
    }

    BitView<W> q11, q12, q21, q22;
};

template <class W, class Other>
BitView<W> cut_like(const BitView<W>& A, const Other& shape)
{
    return A.block(0, 0, shape.rows, shape.cols);
}

/// A + B in the corner of `space`, which may hold either. B is no larger than A, and has zeros beyond its
/// end.
In sum(const In& A, const In& B, const Out& space)
{
    const Out C = cut_like(space, A);
    if (A.data != C.data) {
        if (B.cols < A.cols) {
            const Index left = B.cols / word_bits * word_bits;
            copy(A.block(0, left, B.rows, A.cols), C.block(0, left, B.rows, A.cols));
        }
        copy(A.block(B.rows, 0, A.rows, A.cols), C.block(B.rows, 0, A.rows, A.cols));
    }
    combine(Logic::Xor, cut_like(A, B), B, cut_like(C, B));
    return C.in();
}

void add(const In& A, const Out& C)
{
    combine(Logic::Xor, C.in(), cut_like(A, C), C);
}

} // namespace

Product first_quarter(const Product& product)
{
    return {product.algebra, Quarters(product.A).q11, Quarters(product.B).q11, Quarters(product.C).q11};
}

bool multiply_by_strassen(const Product& product, Method method, Index spare_words)
{
    const auto [A11, A12, A21, A22] = Quarters(product.A);
    const auto [B11, B12, B21, B22] = Quarters(product.B);
    const auto [C11, C12, C21, C22] = Quarters(product.C);
    const Index words = A11.rows * stride_for(A11.cols) + (B11.rows + C11.rows) * stride_for(C11.cols);
    if (words > spare_words) {
        return false;
    }
    const Scratch<Word> memory(words);
    if (!memory) {
        return false;
    }
    const Out X{memory.data(), A11.rows, A11.cols, stride_for(A11.cols)};
    const Out Y{X.row(X.rows), B11.rows, B11.cols, stride_for(B11.cols)};
    const Out Z{Y.row(Y.rows), C11.rows, C11.cols, stride_for(C11.cols)};
    // Only the part of A B that C has room for. The shallower factor decides the depth.
    const auto form = [&](const In& A, const In& B, const Out& C, bool adds) {
        const Index depth = std::min(A.cols, B.rows);
        multiply({Algebra::Gf2, A.block(0, 0, C.rows, depth), B.block(0, 0, depth, C.cols), C, adds}, method,
                 spare_words - words);
    };

    // C22 takes two terms from the quarters beside it. Added twice, their old elements cancel.
    const bool adds = product.adds;
    if (adds) {
        add(C21.in(), C22);
        add(C12.in(), C22);
    } else {
        zero(C21.block(0, C22.cols / word_bits * word_bits, C21.rows, C21.cols));
        zero(C12.block(C22.rows, 0, C12.rows, C12.cols));
    }
    form(sum(A11, A21, X), sum(B12, B22, Y), cut_like(C21, C22), adds);
    const In S1 = sum(A21, A22, X);
    const In T1 = sum(B11, B12, Y);
    form(S1, T1, cut_like(C12, C22), adds);
    if (adds) {
        add(C21.in(), C22);
        add(C12.in(), C22);
    } else {
        sum(cut_like(C21.in(), C22), cut_like(C12.in(), C22), C22);
    }

    form(A11, B11, Z, false);
    combine(adds ? Logic::Xor : Logic::Copy, Z.in(), C11.in(), C11);
    const In S2 = sum(A11, S1, X);
    const In T2 = sum(T1, B22, Y);
    form(S2, T2, Z, true);
    for (const Out& quarter : {C12, C21, C22}) {
        add(Z.in(), quarter);
    }

    form(sum(S2, A12, X), B22, C12, true);
    form(A22, sum(T2, B21, Y), C21, true);
    form(A12, B21, C11, true);
    return true;
}

} // namespace morse::bits
