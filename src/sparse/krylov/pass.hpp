// A pass: one fused trip over some vectors, and the scalar arithmetic that follows it. It is plain data,
// which the CPU and a GPU both interpret, with the scalar code in this file.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "core/anywhere.hpp"
#include "core/scalar.hpp"
#include "sparse/status.hpp"

namespace morse::sparse {

/// The type of a vector's elements.
struct Precision {
    bool is_complex;
    bool is_double;

    template <class T>
    static constexpr Precision of()
    {
        return {morse::is_complex<T>, sizeof(Real<T>) == sizeof(double)};
    }
    constexpr Index bytes() const { return Index{is_complex ? 2 : 1} * (is_double ? 8 : 4); }
    constexpr double epsilon() const { return is_double ? DBL_EPSILON : double{FLT_EPSILON}; }
    bool operator==(const Precision&) const = default;

    /// Calls body(T()).
    template <class Body>
    auto visit(const Body& body) const
    {
        if (is_complex) {
            return is_double ? body(ComplexDouble()) : body(ComplexFloat());
        }
        return is_double ? body(0.0) : body(0.0F);
    }
};

/// A scalar of any precision.
struct Number {
    double re;
    double im;
};

/// Scalars live in registers, beside the vectors.
using Register = std::uint16_t;
inline constexpr int register_count = 4096;
inline constexpr Register register_of_one = 0;

struct Term {
    const void* vector;
    Register scalar; ///< Its factor, or where its dot product goes.
    bool is_negated;
    bool is_weighted; ///< It stands for its product with the diagonal preconditioner.
};

struct Statement {
    enum Kind : unsigned char {
        Sum,    ///< target = the sum of the terms.
        Dots,   ///< Each later term's adjoint times the first.
        Random, ///< target = random_element(seed, i), times the term if there is one.
    };

    void* target;
    std::int64_t serial; ///< The instructions that precede it in the recurrence.
    std::uint32_t seed;
    Register condition; ///< It is left out if this holds 0.
    std::uint8_t first_term;
    std::uint8_t term_count;
    Kind kind;
};

struct Instruction {
    enum Op : unsigned char {
        Set,          ///< The constant.
        SetImaginary, ///< a + i constant.
        Add,
        Subtract,
        Multiply,
        Divide,       ///< Zero is a breakdown.
        DivideOrZero, ///< Zero gives zero.
        Conjugate,
        Modulus,
        RealPart,
        Root,    ///< Of the real part. A negative one is a breakdown.
        Larger,  ///< Of the real parts.
        Observe, ///< Ends an iteration whose residual is a. Gives what observe() does.
    };

    Op op;
    Register to;
    Register a;
    Register b;
    double constant;
};

/// It fits the 4 KiB of a kernel's parameters.
struct Pass {
    static constexpr int most_statements = 16;
    static constexpr int most_terms = 112;
    static constexpr int most_instructions = 80;

    /// The product that comes first, if there is one.
    const void* product_from = nullptr;
    void* product_to = nullptr;
    std::int64_t first_serial = 0; ///< Of its instructions.
    int statement_count = 0;
    int term_count = 0;
    int instruction_count = 0;
    Statement statements[most_statements];
    Term terms[most_terms];
    Instruction instructions[most_instructions];
};

/// Follows the residuals, and halts the recurrence. What comes after the instruction that halts it is left
/// out, so a device may be given more work before anyone has looked.
struct Watch {
    static constexpr std::int64_t never = INT64_MAX;
    static constexpr int remembered = 32;

    double target = 0;
    double ceiling = DBL_MAX;
    double best = DBL_MAX;
    std::int64_t limit = never;
    std::int64_t patience = never; ///< The iterations that may pass without a new best.
    std::int64_t iterations = 0;
    std::int64_t best_iteration = 0;
    std::int64_t halted_at = never; ///< A serial number.
    Status verdict = Status::Success;
    double recent[remembered] = {}; ///< By iteration, in a ring.

    MORSE_ANYWHERE bool is_halted() const { return halted_at != never; }
    MORSE_ANYWHERE void halt(std::int64_t serial, Status reason)
    {
        halted_at = serial;
        verdict = reason;
    }
};

MORSE_ANYWHERE inline bool is_finite(Number x)
{
    return std::isfinite(x.re) && std::isfinite(x.im);
}

MORSE_ANYWHERE inline bool is_due(const Statement& statement, const Watch& watch, const Number* registers)
{
    return statement.serial <= watch.halted_at && registers[statement.condition].re != 0;
}

/// In (-1, 1), and never 0.
MORSE_ANYWHERE inline double random_element(std::uint32_t seed, Index i)
{
    std::uint64_t bits = (std::uint64_t{seed} << 32U) + static_cast<std::uint64_t>(i) + 1;
    for (int round = 0; round < 3; ++round) {
        bits = (bits ^ (bits >> 29U)) * 0x9e3779b97f4a7c15U;
    }
    return (static_cast<double>(bits >> 41U) + 0.5) * 0x1p-22 - 1;
}

/// Counts an iteration. Returns whether the iterate before it is the best, and must be saved now.
MORSE_ANYWHERE inline bool observe(Watch& watch, double residual, std::int64_t serial)
{
    const bool last_was_best = watch.best_iteration == watch.iterations;
    watch.recent[++watch.iterations % Watch::remembered] = residual;
    if (!std::isfinite(residual)) {
        watch.halt(serial, Status::NotFinite);
        return last_was_best;
    }
    const bool is_best = residual <= watch.best;
    if (is_best) {
        watch.best = residual;
        watch.best_iteration = watch.iterations;
    }
    if (residual <= watch.target) {
        watch.halt(serial, Status::Success);
    } else if (residual > watch.ceiling) {
        watch.halt(serial, Status::Divergence);
    } else if (watch.iterations >= watch.limit) {
        watch.halt(serial, Status::IterationLimit);
    } else if (watch.iterations - watch.best_iteration > watch.patience) {
        watch.halt(serial, Status::Stagnation);
    }
    return last_was_best && !is_best;
}

/// Smith's method, which squares nothing. y is finite, and not 0.
MORSE_ANYWHERE inline Number quotient(Number x, Number y)
{
    if (std::fabs(y.re) < std::fabs(y.im)) {
        x = {x.im, -x.re};
        y = {y.im, -y.re};
    }
    const double ratio = y.im / y.re;
    const double size = y.re + y.im * ratio;
    return {(x.re + x.im * ratio) / size, (x.im - x.re * ratio) / size};
}

MORSE_ANYWHERE inline Number evaluate(const Instruction& step, Number a, Number b, Watch& watch,
                                      std::int64_t serial)
{
    switch (step.op) {
    case Instruction::Set:
        return {step.constant, 0};
    case Instruction::SetImaginary:
        return {a.re, step.constant};
    case Instruction::Add:
        return {a.re + b.re, a.im + b.im};
    case Instruction::Subtract:
        return {a.re - b.re, a.im - b.im};
    case Instruction::Multiply:
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    case Instruction::Divide:
    case Instruction::DivideOrZero:
        if (!is_finite(a) || !is_finite(b)) {
            watch.halt(serial, Status::NotFinite);
        } else if (b.re != 0 || b.im != 0) {
            return quotient(a, b);
        } else if (step.op == Instruction::Divide) {
            watch.halt(serial, Status::Breakdown);
        }
        return {0, 0};
    case Instruction::Conjugate:
        return {a.re, -a.im};
    case Instruction::Modulus:
        return {std::hypot(a.re, a.im), 0};
    case Instruction::RealPart:
        return {a.re, 0};
    case Instruction::Root:
        if (a.re < 0) {
            watch.halt(serial, Status::Breakdown);
            return {0, 0};
        }
        return {std::sqrt(a.re), 0};
    case Instruction::Larger:
        return {a.re < b.re ? b.re : a.re, 0};
    default:
        return {observe(watch, a.re, serial) ? 1.0 : 0.0, 0};
    }
}

/// The scalar part of a pass, once its dot products are in their registers.
MORSE_ANYWHERE inline void run_instructions(const Pass& pass, Number* registers, Watch& watch)
{
    for (int i = 0; i < pass.instruction_count && !watch.is_halted(); ++i) {
        const Instruction& step = pass.instructions[i];
        registers[step.to] =
            evaluate(step, registers[step.a], registers[step.b], watch, pass.first_serial + i);
    }
}

} // namespace morse::sparse
