// One seeded experiment: it draws options and operands, calls the library, and collects what went wrong.
#pragma once

#include <string_view>

#include "support/arguments.hpp"
#include "support/random.hpp"

namespace morse::test {

enum class Data : unsigned char {
    Integers,  ///< Small enough that every order of summation is exact.
    WithNaN,   ///< Integers, and a NaN in about every second operand.
    WithInf,   ///< The same with an infinity.
    Fractions, ///< These round, so BLAS results only enter the digest.
};

struct Conditions {
    Data data = Data::Integers;
    bool fortran_only = false;
    bool far_apart = false; ///< Strides so large that offsets pass 2^31.
    std::uint64_t placement_seed = 0;
    void (*before_call)() = nullptr;
    void (*after_call)() = nullptr;
};

enum class Interface : unsigned char { Fortran, ColumnMajor, RowMajor };

class Trial {
public:
    /// Consecutive variants count through the three interfaces and then each option drawn. 0 is Fortran.
    Trial(Precision precision, int variant, std::uint64_t seed, Conditions conditions = {});

    Precision precision() const { return precision_; }
    Interface interface() const { return interface_; }
    Data data() const { return conditions_.data; }
    Random& random() { return random_; }

    Flag side() { return option("LR", 141); }
    Flag uplo() { return option("UL", 121); }
    Flag diag() { return option("NU", 131); }
    Flag trans(std::string_view letters = "NTC");

    /// An alpha or a beta: often 0, 1 or -1.
    Value scalar();
    /// An increment for so many elements: often 1, and never 0.
    int increment(int n);
    Dense matrix(int rows, int columns, Band band = {}) { return matrix(rows, columns, band, data()); }
    Dense matrix(int rows, int columns, Band band, Data data);
    /// Lays the values out for this trial's interface, with a padding and an alignment of its choice.
    Operand place(const Dense& values, Role role, Storage storage = {});

    /// Calls a BLAS routine of level 1. Precision::spell explains the name.
    template <class Result = void, class... Arguments>
    Result call(const std::string& name, const Arguments&... arguments)
    {
        if (interface_ == Interface::Fortran) {
            const Call call(*this, name + "_", {describe(arguments)...});
            return invoke<Result>(call.function, by_reference(precision_, arguments)...);
        }
        return call_c<Result>("cblas_" + name, arguments...);
    }

    /// Calls a BLAS routine whose C form starts with the layout.
    template <class... Arguments>
    void call_with_layout(const std::string& name, const Arguments&... arguments)
    {
        if (interface_ == Interface::Fortran) {
            const Call call(*this, name + "_", {describe(arguments)...});
            invoke<void>(call.function, by_reference(precision_, arguments)...);
        } else {
            call_c<void>("cblas_" + name, layout(), arguments...);
        }
    }

    /// Calls a LAPACK routine and returns its info. Options are plain letters.
    template <class... Arguments>
    int call_lapack(const std::string& name, const Arguments&... arguments)
    {
        if (interface_ != Interface::Fortran) {
            return call_c<int>("LAPACKE_" + name, layout(), arguments...);
        }
        int info = std::numeric_limits<int>::min();
        const Call call(*this, name + "_", {describe(arguments)...});
        invoke<void>(call.function, by_reference(precision_, arguments)..., &info);
        return info;
    }

    /// An operand's values after a call. Checks its gaps, and adds it to the digest.
    Dense result(const Operand& operand);

    /// Requires an operand to equal oracle(), or to be NaN or infinite exactly where that is.
    template <class Oracle>
    void expect(const Operand& operand, const Oracle& oracle)
    {
        const Dense actual = result(operand);
        if (data() != Data::Fractions) {
            compare(actual, oracle());
        }
    }

    /// The same for a number that a call returned.
    void expect_value(Value actual, Value expected, double relative_error = 0);
    void compare(const Dense& actual, const Dense& expected);
    void require(bool condition, const std::string& complaint);
    /// Requires that no call so far raised invalid, overflow or divide-by-zero.
    void require_no_flags();

    /// A line for each complaint, with the call that caused it. Empty if all is well.
    const std::string& faults() const { return faults_; }
    /// A hash of the bits of all results.
    std::uint64_t digest() const { return digest_; }

private:
    /// Spans a call into the library. If the call crashes, its description goes to stderr.
    struct Call {
        Call(Trial& trial, const std::string& name, std::initializer_list<std::string> arguments);
        ~Call();
        Call(const Call&) = delete;
        Call& operator=(const Call&) = delete;
        Trial* owner;
        void* function;
    };

    template <class Result, class... Arguments>
    Result call_c(const std::string& name, const Arguments&... arguments)
    {
        const Call call(*this, name, {describe(arguments)...});
        switch (precision_.letter) {
        case 's':
            return invoke<Result>(call.function, by_value<float, false>(precision_, arguments)...);
        case 'd':
            return invoke<Result>(call.function, by_value<double, false>(precision_, arguments)...);
        case 'c':
            return invoke<Result>(call.function, by_value<float, true>(precision_, arguments)...);
        default:
            return invoke<Result>(call.function, by_value<double, true>(precision_, arguments)...);
        }
    }

    int layout() const { return interface_ == Interface::RowMajor ? 101 : 102; }
    int next_digit(int base);
    Flag option(std::string_view letters, int first_enumerator);
    double number(Data data);
    void add_to_digest(const Value& value);

    Precision precision_;
    int variant_;
    Conditions conditions_;
    Interface interface_;
    Random random_;
    Random placements_;
    bool unit_increments_;
    std::string last_call_;
    std::string flagged_call_;
    std::string faults_;
    std::uint64_t digest_ = 0;
};

} // namespace morse::test
