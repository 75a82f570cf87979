// The language of the recurrences. `r -= alpha * q` and `dot(r, z)` are not done at once: the recorder
// gathers them into one pass, until one needs a scalar or a product that the pass has yet to finish.
#pragma once

#include <span>

#include "sparse/krylov/machine.hpp"

namespace morse::sparse {

class Recorder;

/// A number on the machine. Copies share its register.
class Scalar {
public:
    /// One.
    explicit Scalar(Recorder& recorder) : recorder_(&recorder) {}
    Scalar(Recorder& recorder, ComplexDouble value);
    Scalar(const Scalar& other);
    Scalar& operator=(Scalar other) noexcept;
    ~Scalar();

    Recorder& recorder() const { return *recorder_; }

private:
    friend class Recorder;
    Recorder* recorder_;
    Register register_ = register_of_one;
};

Scalar operator+(const Scalar& a, const Scalar& b);
Scalar operator-(const Scalar& a, const Scalar& b);
Scalar operator*(const Scalar& a, const Scalar& b);
/// Zero halts the recurrence with a breakdown.
Scalar operator/(const Scalar& a, const Scalar& b);
Scalar quotient_or_zero(const Scalar& a, const Scalar& b);
Scalar conj(const Scalar& a);
Scalar abs(const Scalar& a);
Scalar real(const Scalar& a);
/// A negative real part halts the recurrence with a breakdown.
Scalar sqrt(const Scalar& a);
Scalar larger(const Scalar& a, const Scalar& b);

/// A vector to read. It shows what the vector holds when it is used, not when it was made.
struct Input {
    Recorder* recorder;
    void* data;
    bool is_weighted = false;
};

/// A linear combination.
struct Sum {
    struct Part {
        Scalar factor;
        Input vector;
        bool is_negated;
    };

    Sum() = default;
    Sum(const Input& x) : parts{{Scalar(*x.recorder), x, false}} {}

    std::vector<Part> parts;
};

Sum operator*(const Scalar& a, const Input& x);
Sum operator+(Sum a, const Sum& b);
Sum operator-(Sum a, const Sum& b);

struct Product {
    Map* A;
    Input x;
};

inline Product operator*(Map& A, const Input& x)
{
    return {&A, x};
}

/// x^H y.
Scalar dot(const Input& x, const Input& y);
Scalar norm(const Input& x);

/// A vector on the machine. If it is a term of its own new value, it must be one of the first four.
class Vec : public Input {
public:
    /// A new one, which holds anything.
    explicit Vec(Recorder& owner);
    /// One of some Columns.
    Vec(Recorder& owner, const Columns& block, Index column);
    Vec(Vec&&) noexcept = default;
    ~Vec();

    Input input() const { return {recorder, data}; }

    // These record statements, which have no value.
    // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-*)
    void operator=(const Vec& x) { *this = Sum(x); }
    void operator=(const Input& x) { *this = Sum(x); }
    void operator=(const Sum& sum);
    void operator=(const Product& product);
    // NOLINTEND(misc-unconventional-assign-operator, bugprone-*)
    void operator+=(const Sum& sum) { *this = Sum(*this) + sum; }
    void operator-=(const Sum& sum) { *this = Sum(*this) - sum; }
    void clear() { *this = Sum(); }
    /// Random elements, or such multiples of those of x.
    void randomize(const Input* x = nullptr);

    friend void swap(Vec& x, Vec& y) noexcept
    {
        std::swap(x.data, y.data);
        x.memory_.swap(y.memory_);
    }

private:
    std::shared_ptr<void> memory_;
};

std::vector<Vec> make_vectors(Recorder& recorder, Index count);

class Recorder {
public:
    explicit Recorder(Machine& machine);
    ~Recorder();
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    Scalar compute(Instruction::Op op, const Scalar& a, const Scalar& b, double constant = 0);
    Scalar dot(const Input& x, const Input& y);
    void assign(void* y, const Sum& sum) { assign(y, sum, Scalar(*this), serial_); }
    void multiply(void* y, const Product& product);
    void randomize(void* y, const Input* x);

    /// Ends an iteration: x += step has this residual. If x was better, it goes to `saved` first. All that
    /// waits until a term of the step is about to change, and then shares that pass.
    void advance(const Vec& x, const Vec& saved, Sum step, const Scalar& residual);

    /// Hands over the pass so far.
    void flush();
    /// Hands over everything, and gives the machine.
    Machine& settled();
    /// Forgets what has not been handed over, and starts a new watch.
    void restart(const Watch& watch = {});
    /// These wait for the machine.
    std::vector<ComplexDouble> values(std::span<const Scalar> scalars);
    double value(const Scalar& scalar) { return values({&scalar, 1})[0].real(); }

    Machine& machine() const { return machine_; }

private:
    friend class Scalar;

    struct Slot {
        int holders = 0;
        std::int64_t pass = -1; ///< That computes it.
    };
    struct Update {
        void* x;
        Input from;
        void* saved;
        Sum step;
        Scalar must_save;
        std::int64_t serial;
    };

    Scalar fresh_scalar();
    void release(Register number);
    bool is_pending(const Scalar& scalar) const { return slots_[scalar.register_].pass == passes_; }
    Statement& add_statement(Statement::Kind kind, void* target, Index terms);
    void add_term(const Input& x, const Scalar& scalar, bool is_negated = false);
    void assign(void* y, const Sum& sum, const Scalar& condition, std::int64_t serial);
    void prepare_to_write(const void* y);
    void make_update();

    Machine& machine_;
    std::unique_ptr<Pass> pass_;
    Map* product_ = nullptr;
    std::int64_t passes_ = 0;
    std::int64_t serial_ = 0;
    std::uint32_t seed_ = 0;
    std::vector<Slot> slots_;
    std::vector<Register> free_;
    std::vector<Register> retired_; ///< Free once the pass has been handed over.
    std::unique_ptr<Update> update_;
    std::unique_ptr<Vec> weighted_; ///< A product's input, written out.
};

} // namespace morse::sparse
