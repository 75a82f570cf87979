// A check of every routine that is ours. Tests run them at many sizes and under hard conditions.
#pragma once

#include "support/trial.hpp"

namespace morse::test {

/// Level 1 takes m as the length. Level 2 takes m and n, and k as a bandwidth. gemm takes all three; the rest
/// of level 3 takes m as the order and the larger of n and k as the other size. LAPACK has k right-hand
/// sides.
struct Shape {
    int m;
    int n;
    int k;
};

enum class Group : unsigned char { Level1, Level2, Level3, Lapack, Extension };

struct Routine {
    std::string pattern; ///< See Precision::spell.
    std::string letters; ///< The precisions in which it exists.
    void (*check)(Trial& trial, const std::string& pattern, Shape shape);
    bool has_c_form = true;
};

std::vector<Routine> level1_routines();
std::vector<Routine> level2_routines();
std::vector<Routine> level3_routines();
std::vector<Routine> lapack_routines();
/// The BLAS extensions and LAPACK's auxiliaries: an m x n matrix, and k as a depth, width or reflector count.
std::vector<Routine> extension_routines();

/// A routine in one precision.
struct Subject {
    Routine routine;
    Precision precision;

    std::string name() const { return precision.spell(routine.pattern); }
};

std::vector<Subject> subjects(Group group);

struct Outcome {
    std::string faults; ///< Empty if all is well.
    std::uint64_t digest = 0;
};

/// So many consecutive variants cover every combination of interface and options of any routine.
inline constexpr int variant_count = 72;

/// Checks each shape, with consecutive variants. It stops after a few faults.
Outcome check(const Subject& subject, const std::vector<Shape>& shapes, const Conditions& conditions = {});

/// Checks every routine in these precisions on problems of about this order, and returns the faults.
std::string check_everything(int order, const Conditions& conditions = {}, std::string_view letters = "sdcz");

/// A problem for this group with about as many elements as a square matrix of this order.
Shape shape_of_order(Group group, int order);

/// Makes one long call. Only amid such work does the library give threads to calls of microseconds.
void wake_workers();

inline constexpr Conditions with_threads{.before_call = wake_workers};

/// A Hermitian matrix with a dominant positive diagonal, as one triangle.
Dense positive_definite(Trial& trial, char uplo, int n);

/// Requires that these are the factors that getrf should make of A.
void check_lu(Trial& trial, const Dense& A, const Dense& LU, const Pivots& ipiv);

/// The role of an operand that `scalar` multiplies.
inline Role input_times(Value scalar)
{
    return scalar == 0.0 ? Role::Unread : Role::Input;
}

inline Role output_times(Value scalar)
{
    return scalar == 0.0 ? Role::Output : Role::Update;
}

/// A triangular matrix with which substitution is exact, or for Data::Fractions well conditioned.
Dense solvable_triangle(Trial& trial, int n, Band band);

/// A right-hand side whose solution with T is of this trial's kind of data.
Dense right_hand_side(Trial& trial, const Dense& T, int columns);

} // namespace morse::test
