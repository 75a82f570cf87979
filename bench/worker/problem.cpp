#include "problem.hpp"

#include "routines.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace bench {
namespace {

// Copies keep successive calls independent, and stay well inside the first-level cache. A routine that
// destroys its input gets more of them, since one pass is all that fits between two readings of the clock.
struct CopyLimit {
    Index bytes;
    Index copies;
};
constexpr CopyLimit reused_copies{4 << 10, 8};
constexpr CopyLimit destroyed_copies{16 << 10, 64};
constexpr Index most_uses = 1 << 16;

Flag flag(char letter, std::string_view letters, int first_enumerator)
{
    return {letter, first_enumerator + static_cast<int>(letters.find(letter))};
}

} // namespace

Problem::Problem(Case asked, const Library& source, Arena& memory)
    : random(asked.seed), request(std::move(asked)), library(source), arena(memory)
{
    static const std::vector<Family> families = catalogue();
    arena.reset();
    for (const Family& family : families) {
        for (const Routine& routine : family.routines) {
            for (std::size_t i = 0; i < routine.precisions.size(); ++i) {
                if (routine.symbol(i) != request.symbol) {
                    continue;
                }
                if (request.interface != "fortran") {
                    const bool in_lapack = family.name == "lapack" || family.name == "auxiliary";
                    convention = in_lapack ? Convention::Lapacke : Convention::Cblas;
                }
                precision = {routine.precisions[i]};
                has_layout = family.name != "1";
                routine.describe(*this);
                return;
            }
        }
    }
    throw std::runtime_error("unknown routine " + request.symbol);
}

Index Problem::size()
{
    return request.sizes.at(sizes_taken++);
}

char Problem::letter()
{
    return request.variant.at(letters_taken++);
}

Flag Problem::trans()
{
    return flag(letter(), "NTC", 111);
}

Flag Problem::uplo()
{
    return flag(letter(), "UL", 121);
}

Flag Problem::diag()
{
    return flag(letter(), "NU", 131);
}

Flag Problem::side()
{
    return flag(letter(), "LR", 141);
}

Reuse Problem::accumulating() const
{
    return request.alpha != 0 && std::abs(request.beta) <= 1 ? Reuse::Freely : Reuse::Never;
}

Matrix* Problem::allocate(Matrix layout, Index elements)
{
    layout.bytes = elements * layout.precision.bytes();
    layout.original = layout.working = arena.take(layout.bytes);
    return &operands.emplace_back(layout);
}

Matrix* Problem::lay_out(const Shape& shape)
{
    const bool by_rows = is_row_major();
    const Index full_length = by_rows ? shape.cols : shape.rows;
    const Index ld =
        (shape.storage == Storage::Band ? shape.below + shape.above + 1 : full_length) + request.pad;
    const Index lines = by_rows ? shape.rows : shape.cols;
    return allocate({precision, shape, by_rows, ld},
                    shape.storage == Storage::Packed ? lines * (lines + 1) / 2 : lines * ld);
}

Matrix* Problem::matrix(const Shape& shape)
{
    Matrix* A = lay_out(shape);
    A->fill(random, 1);
    return A;
}

Matrix* Problem::matrix(Index rows, Index cols, Flag trans)
{
    return matrix(stored_as(rows, cols, trans));
}

Matrix* Problem::dominant(const Shape& shape)
{
    Matrix* A = lay_out(shape);
    A->fill(random, 0.5 / static_cast<double>(shape.below + shape.above + 1));
    for (Index i = 0; i < std::min(shape.rows, shape.cols); ++i) {
        const double imaginary = shape.symmetry == Symmetry::Hermitian ? 0 : random.uniform() / 2;
        A->set(i, i, {2 + random.uniform() / 2, imaginary});
    }
    return A;
}

Matrix* Problem::array(Index n, Precision type, Index increment)
{
    const Index span = (n - 1) * std::abs(increment);
    Matrix* x = allocate({type, {n, 1}, true, increment, increment < 0 ? span : 0}, span + 1);
    x->fill(random, 1);
    return x;
}

Matrix* Problem::vector(Index n)
{
    return array(n, precision, request.increments.at(vectors_taken++));
}

int* Problem::integers(Index n)
{
    auto* values = reinterpret_cast<int*>(arena.take(n * Index{sizeof(int)}));
    std::fill_n(values, n, 0);
    return values;
}

void** Problem::addresses(Index n)
{
    return reinterpret_cast<void**>(arena.take(n * Index{sizeof(void*)}));
}

void* Problem::find_function() const
{
    if (stand_in != nullptr) {
        return stand_in;
    }
    if (!is_fortran()) {
        return library.find((convention == Convention::Cblas ? "cblas_" : "LAPACKE_") + request.symbol +
                            c_suffix);
    }
    void* function = library.find(request.symbol + "_");
    return function != nullptr ? function : library.find("mkl_" + request.symbol + "_");
}

void Problem::call(std::vector<Argument> arguments, double multiply_adds, Reuse reuse, Result returns)
{
    result = returns;
    flops = multiply_adds * (precision.is_complex() ? 8 : 2);
    uses = reuse == Reuse::Freely ? most_uses : 1;
    Index written_bytes = 0;
    for (const Matrix& operand : operands) {
        written_bytes += operand.written ? Arena::whole_lines(operand.bytes) : 0;
    }
    if (written_bytes > 0 && !single_copy) {
        const CopyLimit limit = reuse == Reuse::Freely ? reused_copies : destroyed_copies;
        copies = std::clamp<Index>(limit.bytes / written_bytes, 1, limit.copies);
    }
    for (Matrix& operand : operands) {
        if (operand.written) {
            operand.working = arena.take(copies * Arena::whole_lines(operand.bytes));
        }
    }
    if (!is_fortran() && has_layout) {
        arguments.insert(arguments.begin(), Index{is_row_major() ? 101 : 102});
    }
    if (void* function = find_function()) {
        bound.emplace(function, convention, precision, arguments, copies, arena);
    }
}

void Problem::call_with_info(std::vector<Argument> arguments, double multiply_adds, Reuse reuse)
{
    int* info = integers(1);
    *info = -1;
    if (is_fortran()) {
        arguments.emplace_back(info);
    }
    call(std::move(arguments), multiply_adds, reuse, Result::Integer);
    expect([this, info] { return distance({is_fortran() ? Complex(*info) : returned}, {}); });
}

void Problem::expect(const Operator& left, const Operator& right)
{
    expect([=, this] { return distance(left, right, random); });
}

void Problem::expect(std::function<double()> measure)
{
    expectations.push_back(std::move(measure));
}

void Problem::restore()
{
    for (const Matrix& operand : operands) {
        for (Index copy = 0; operand.written && copy < copies; ++copy) {
            std::memcpy(operand.copy(copy), operand.original, operand.bytes);
        }
    }
}

void Problem::run_once()
{
    if (bound) {
        returned = bound->once(result);
    }
}

void Problem::repeat(Index passes) const
{
    if (bound) {
        bound->repeat(passes);
    }
}

double Problem::error() const
{
    double worst = expectations.empty() ? std::numeric_limits<double>::infinity() : 0;
    for (const auto& measure : expectations) {
        worst = std::max(worst, measure());
    }
    // The rounding errors of a sum of n terms add up like a random walk.
    const auto longest = static_cast<double>(*std::max_element(request.sizes.begin(), request.sizes.end()));
    return worst / (8 * precision.epsilon() * (4 + std::sqrt(longest)));
}

void Problem::spoil()
{
    returned += 1;
    const auto output =
        std::find_if(operands.rbegin(), operands.rend(), [](const Matrix& A) { return A.written; });
    if (output != operands.rend()) {
        // A unit triangle has no diagonal to spoil.
        const bool skips = output->shape.unit && output->shape.rows > 1;
        const Index i = skips && output->shape.below > 0 ? 1 : 0;
        const Index j = skips ? 1 - i : 0;
        output->precision.store(output->working, output->position(i, j), output->after(i, j) + 0.25);
    }
}

Index Problem::largest_operand() const
{
    Index largest = 0;
    for (const Matrix& operand : operands) {
        largest = std::max(largest, operand.bytes);
    }
    return largest;
}

double Problem::traffic() const
{
    double bytes = 0;
    for (const Matrix& operand : operands) {
        bytes += entries(operand.shape) *
                 static_cast<double>(operand.precision.bytes() * (operand.written ? 2 : 1));
    }
    return bytes;
}

Shape half(Index n, Flag uplo, Symmetry symmetry, Storage storage, Index width)
{
    const Index diagonals = storage == Storage::Band ? width : n;
    return {n, n, uplo.letter == 'L' ? diagonals : 0, uplo.letter == 'U' ? diagonals : 0, storage, symmetry};
}

Shape triangle(Index n, Flag uplo, Flag diag, Storage storage, Index width)
{
    Shape shape = half(n, uplo, Symmetry::None, storage, width);
    shape.unit = diag.letter == 'U';
    return shape;
}

double entries(const Shape& shape)
{
    Index count = 0;
    for (Index j = 0; j < shape.cols; ++j) {
        count += std::max<Index>(0, std::min(shape.rows, j + shape.below + 1) -
                                        std::max<Index>(0, j - shape.above));
    }
    return static_cast<double>(count);
}

} // namespace bench
