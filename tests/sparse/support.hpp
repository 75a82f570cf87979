// Sparse problems in a precision that is a run-time value.
#pragma once

#include <morse_sparse.h>
#include <vector>

#include "support/precision.hpp"
#include "support/random.hpp"

namespace morse::test {

using Values = std::vector<Value>;

/// An array in a precision, which ends where its allocation does.
class Packed {
public:
    Packed(Precision precision, const Values& values);

    void* data() { return bytes_.data(); }
    Values unpacked() const;

private:
    Precision precision_;
    std::vector<std::byte> bytes_;
};

Values random_values(Precision precision, int count, std::uint64_t seed = 1);
double length(const Values& x);
double distance(const Values& x, const Values& y);
Values column(const Values& X, int rows, int j);

/// Coordinates, from 0.
struct Entries {
    int rows = 0;
    int cols = 0;
    std::vector<std::int32_t> row;
    std::vector<std::int32_t> col;
    Values values;

    void add(int i, int j, Value value);
    Values times(const Values& x, char trans = 'N') const;
    /// |b - A x| / |b|.
    double residual(const Values& b, const Values& x) const;
};

struct Grid {
    int width = 19;
    int height = 15;
    double shift = 0.1;
    double wind = 0;          ///< Without it the matrix is Hermitian.
    bool is_shuffled = false; ///< Its unknowns come in no order.
};

/// Diffusion with variable coefficients. A complex one has phases that leave its eigenvalues alone.
Entries grid_matrix(Precision precision, const Grid& grid = {});
Entries diagonal_matrix(const Values& diagonal);

/// On the GPU if MORSE_TEST_DEVICE is set.
morse_sparse_options options_for(int method = MORSE_SPARSE_AUTO, int precond = MORSE_SPARSE_AUTO);
/// The default tolerance, and room for the rounding of a residual.
double tolerance(Precision precision);

void* find_routine(Precision precision, const char* name);

/// Calls morse_sparse_?name. Sizes must be given as std::int64_t.
template <class... Arguments>
int call(Precision precision, const char* name, Arguments... arguments)
{
    return reinterpret_cast<int (*)(Arguments...)>(find_routine(precision, name))(arguments...);
}

struct Solved : morse_sparse_result {
    Values x;
    std::vector<double> w;
};

/// Owns a handle.
class Sparse {
public:
    explicit Sparse(Precision type) : precision(type) {}
    Sparse(Precision type, const Entries& A);
    /// A callback that multiplies by A.
    Sparse(Precision type, const Entries& A, int properties);
    ~Sparse() { morse_sparse_destroy(handle); }
    Sparse(const Sparse&) = delete;
    Sparse& operator=(const Sparse&) = delete;

    Values times(const Values& X, char trans = 'N') const;
    /// Without a guess, X starts as NaN.
    Solved solve(const Values& B, morse_sparse_options options = options_for(),
                 const Values& guess = {}) const;
    Values precondition(const Values& R, const morse_sparse_options& options) const;
    Solved eigen(int k, morse_sparse_options options = options_for(), const Sparse* B = nullptr,
                 const Values& guess = {}) const;

    /// A morse_sparse_apply, whose context is a Sparse.
    static int apply(void* context, char trans, const void* x, void* y);

    Precision precision;
    Entries entries;
    morse_sparse_matrix* handle = nullptr;
    int calls = 0;               ///< Of apply().
    int failing_call = -1;       ///< From this one on, it returns 7...
    bool fails_with_nan = false; ///< ...or gives NaN.
};

} // namespace morse::test
