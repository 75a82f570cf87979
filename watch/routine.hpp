// What an exported name stands for, and the sizes and options of a call of it.
#pragma once

#include <cstdint>
#include <string_view>

#include "watch/ledger.hpp"

namespace morse::watch {

/// An integer or an option that a routine reads.
struct Parameter {
    enum class Kind : char { Integer = 'i', Letter = 'c', Enumerator = 'e' };

    std::string_view name;
    Kind kind;
    int position; ///< Among the arguments that are not floating-point values.
};

inline constexpr int most_parameters = 24;

/// Their values, with a capital letter for each option.
using Arguments = std::int64_t[most_parameters];

/// What decides the cost of a call.
struct Problem {
    Sizes sizes;
    bool is_left = true;
    bool is_query = false;
};

using FlopCount = double (*)(double m, double n, double k, double nrhs, bool is_left);

class Routine {
public:
    explicit Routine(std::string_view exported_name);

    /// Without prefix or suffix: "dgesv" for dgesv_, dgesv_64_ and LAPACKE_dgesv_work.
    const char* name() const { return name_; }
    Runner runner() const { return runner_; }

    /// Whether it looks at its return address, which must then stay the caller's.
    bool needs_its_caller() const { return needs_its_caller_; }

    /// The first arguments are in `registers`, and the others on the `stack`.
    void read(const std::uintptr_t* registers, const std::uintptr_t* stack, bool is_wide,
              Arguments& arguments) const;
    Problem problem(const Arguments& arguments) const;
    /// 0 if sizes do not tell.
    double flops(const Problem& problem) const;
    /// As "uplo=L n=3 lda=5".
    void describe(const Arguments& arguments, char* text, std::size_t size) const;

private:
    void read_signature(std::string_view signature, bool is_fortran_blas);

    char name_[sizeof Row::routine] = {};
    Runner runner_ = Runner::Ours;
    bool is_by_address_ = false;
    bool needs_its_caller_ = false;
    FlopCount flop_count_ = nullptr;
    int count_ = 0;
    Parameter parameters_[most_parameters] = {};
    /// For each parameter, its place in size_names.
    std::size_t size_places_[most_parameters] = {};
};

/// The real operations of a routine such as "dgemm", or null if it is not known or iterates.
FlopCount flop_count_of(std::string_view routine);

} // namespace morse::watch
