// One case for one library: its operands, the call, and what must be true afterwards.
#pragma once

#include "call.hpp"
#include "library.hpp"
#include "probe.hpp"

#include <deque>
#include <functional>
#include <optional>
#include <string>

namespace bench {

/// What the driver asks for.
struct Case {
    std::string symbol;
    std::string interface; ///< "fortran", "col" or "row".
    std::string variant;
    std::vector<Index> sizes;
    std::array<Index, 2> increments{1, 1};
    Index pad = 0;
    double alpha = 1;
    double beta = 1;
    std::uint64_t seed = 0;
};

/// Whether a call's output can be the input of thousands more without drifting out of range.
enum class Reuse : unsigned char { Never, Freely };

class Problem {
public:
    /// Throws if the routine is not in the catalogue.
    Problem(Case asked, const Library& source, Arena& memory);
    Problem(const Problem&) = delete;
    Problem& operator=(const Problem&) = delete;
    ~Problem() = default;

    /// @name For the descriptions of routines. Sizes, options and increments are handed out in order.
    /// @{
    Index size();
    char letter();
    Flag trans();
    Flag uplo();
    Flag diag();
    Flag side();
    Complex alpha() const { return request.alpha; }
    Complex beta() const { return request.beta; }
    /// Whether `alpha * anything + beta * C` may replace C again and again.
    Reuse accumulating() const;
    bool is_fortran() const { return convention == Convention::Fortran; }
    void* find(const std::string& symbol) const { return library.find(symbol); }
    bool is_row_major() const { return request.interface == "row"; }

    Matrix* matrix(const Shape& shape);
    Matrix* matrix(Index rows, Index cols, Flag trans = {'N'});
    /// Diagonally dominant: well conditioned, and positive definite if Hermitian.
    Matrix* dominant(const Shape& shape);
    Matrix* vector(Index n);
    Matrix* array(Index n, Precision type, Index increment = 1);
    int* integers(Index n);
    void** addresses(Index n);

    /// Binds the routine. `multiply_adds` counts operations in the routine's own precision.
    void call(std::vector<Argument> arguments, double multiply_adds, Reuse reuse,
              Result returns = Result::None);
    /// Binds a routine whose last Fortran argument is `info`, and expects 0 there.
    void call_with_info(std::vector<Argument> arguments, double multiply_adds, Reuse reuse = Reuse::Never);
    void expect(const Operator& left, const Operator& right);
    /// `measure` returns a `distance` that rounding alone must explain.
    void expect(std::function<double()> measure);
    /// @}

    bool is_available() const { return bound.has_value(); }
    void restore();
    /// Calls the routine on the first copy of the operands.
    void run_once();
    void repeat(Index passes) const;
    /// The error after `run_once`, as a share of what rounding can explain.
    double error() const;
    /// Changes one number in the output, so that tests can see `error` notice.
    void spoil();
    Index largest_operand() const;
    /// Bytes that a call must read and write.
    double traffic() const;

    Precision precision;
    Random random;
    Complex returned;         ///< By the routine, if it is a function.
    std::string c_suffix;     ///< What the C name has after the routine's.
    bool has_layout = true;   ///< Whether the C routine's first argument is the layout.
    bool single_copy = false; ///< Set where the arguments hold addresses within the operands.
    void* stand_in = nullptr; ///< Called in place of the routine, where libraries differ in their forms.
    double flops = 0;
    Index copies = 1; ///< Of each written operand.
    Index uses = 1;   ///< Calls that a copy can take before it must be restored.

private:
    Matrix* allocate(Matrix layout, Index elements);
    Matrix* lay_out(const Shape& shape);
    void* find_function() const;

    Case request;
    const Library& library;
    Arena& arena;
    Convention convention = Convention::Fortran;
    std::deque<Matrix> operands;
    std::vector<std::function<double()>> expectations;
    std::optional<Call> bound;
    Result result = Result::None;
    std::size_t sizes_taken = 0;
    std::size_t letters_taken = 0;
    std::size_t vectors_taken = 0;
};

/// Marks an operand that the routine writes.
inline Matrix* written(Matrix* operand)
{
    operand->written = true;
    return operand;
}

/// A general matrix that is rows by cols once `trans` is applied.
inline Shape stored_as(Index rows, Index cols, Flag trans)
{
    return trans.letter == 'N' ? Shape{rows, cols} : Shape{cols, rows};
}

/// The stored half of a square matrix; `width` counts only in band storage.
Shape half(Index n, Flag uplo, Symmetry symmetry, Storage storage = Storage::Full, Index width = 0);

/// A triangular matrix.
Shape triangle(Index n, Flag uplo, Flag diag, Storage storage = Storage::Full, Index width = 0);

inline Operator from_side(Flag side, const Operator& A, const Operator& B)
{
    return side.letter == 'L' ? A * B : B * A;
}

/// Number of stored entries.
double entries(const Shape& shape);

inline double product(Index m, Index n, Index k = 1)
{
    return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
}

} // namespace bench
