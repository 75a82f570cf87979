// The arguments of one call, drawn in order, which both libraries then get.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/precision.hpp"
#include "support/random.hpp"

namespace morse::test {

enum class Form : unsigned char { Fortran, Cblas, Lapacke };

/// What is unusual about a call's data.
enum class Special : unsigned char {
    None,
    Zeros,    ///< Many elements are zeros of either sign.
    Huge,     ///< The squares of the first operand overflow,
    Tiny,     ///< or underflow.
    NaN,      ///< One element is.
    Infinity, ///< One element is.
    Singular, ///< A column of the first operand is zero.
};

enum class Type : unsigned char { Integer, Float, Double };

struct Argument {
    Type type = Type::Integer;
    int parts = 1;
    /// As they are passed, with a complex number's parts in turn.
    std::vector<double> numbers;
    /// Those between the elements, which must stay as they are.
    std::vector<bool> is_gap;
    bool is_array = false;    ///< C passes it by address too.
    bool is_compared = false; ///< The call may change it.
    bool is_info = false;
    bool is_unique = true; ///< If not, only its gaps are compared.
};

using Numbers = std::vector<double>;
/// The numbers of each argument, and after a call also those of the result.
using Results = std::vector<Numbers>;

/// The arguments before a call, and after it in each library.
struct Calls {
    Precision precision;
    Results given;
    const Results& ours;
    const Results& theirs;
};

/// Measures an error of results that are not unique, in the units of spectral/residuals.hpp.
struct Judge {
    const char* subject;
    std::function<double(const Calls&)> error;
};

/// Where a matrix has its elements of size 1 to 2. The others are so small that it is well conditioned, and
/// that no choice of a pivot or a sign is close.
struct Pattern {
    std::vector<int> rows; ///< For each column, or -1. Empty for the diagonal.
    bool is_positive = false;
    bool has_real_diagonal = false;
    double others = 1; ///< A further factor.
};

class Case {
public:
    /// `name` has no prefix or suffix. `has_result_argument` is for the subroutine forms of functions.
    Case(std::string name, Precision precision, Form form, bool has_result_argument, Special special,
         std::uint64_t seed);

    const std::string& name() const { return name_; }
    /// Whether the name contains this after its first letter.
    bool is(std::string_view part) const { return name_.find(part, 1) != std::string::npos; }
    Precision precision() const { return precision_; }
    Form form() const { return form_; }
    Special special() const { return special_; }
    /// Of the first operand.
    double scale() const;
    Random& random() { return random_; }

    // Each of these adds arguments.

    /// Nothing, in Fortran.
    void layout(bool may_be_row_major = true);
    /// In either case.
    char letter(std::string_view letters);
    char uplo() { return option("UL", 121); }
    char diag() { return option("NU", 131); }
    char side() { return option("LR", 141); }
    char trans(std::string_view letters = "NTC") { return option(letters, 111); }
    int integer(int value);
    /// Mostly small, and now and then beyond the orders where paths change.
    int size(int most = 230);
    int between(int least, int most) { return integer(random_.between(least, most)); }
    /// Often 0, 1 or -1.
    void scalar() { scalar(drawn_scalar(), precision_.is_complex() ? 2 : 1); }
    void real_scalar() { scalar(drawn_scalar(), 1); }
    void scalar(Value value, int parts);
    /// With its increment, which is at least `least` and may be 0 only if asked.
    void vector(int n, int least = -3, bool may_repeat = false);
    /// With its leading dimension.
    void matrix(int rows, int columns, const Pattern& pattern = {});
    void band(int rows, int columns, int below, int above, const Pattern& pattern = {});
    void packed(char uplo, int n, const Pattern& pattern = {});
    /// Numbers of size `least` to `most`, or of the routine's own type if `parts` is 0.
    void array(int n, int parts = 0, double least = 0, double most = 1);
    void integers(const std::vector<int>& values);
    void work(int n);
    /// With its length, which is the least or ample.
    void work_and_length(int least);
    void info();
    void returns(Type type, int parts = 1);
    void returns_real() { returns(real_type()); }

    Argument& last() { return arguments_.back(); }
    Argument& argument(std::size_t position) { return arguments_[position]; }
    void judge(const char* subject, std::function<double(const Calls&)> error)
    {
        judges_.push_back({subject, std::move(error)});
    }
    /// The first array.
    Argument& first_operand();
    void leave_unscaled() { ++operand_count_; }
    void avoid(Special special) { special_ = special_ == special ? Special::None : special_; }
    /// Puts in the NaN or infinity, once all arguments are there.
    void finish();

    const std::vector<Argument>& arguments() const { return arguments_; }
    Results given() const;
    const std::vector<Judge>& judges() const { return judges_; }
    /// It has no numbers if the routine returns nothing.
    const Argument& result() const { return result_; }
    int flag_count() const { return flag_count_; }
    int largest_size() const { return largest_size_; }
    std::string description() const;

private:
    /// Element (i, j) lies at origin + i row_step + j column_step.
    struct Storage {
        int rows, columns, below, above;
        int origin, row_step, column_step, extent;
    };

    Type real_type() const { return precision_.is_single() ? Type::Float : Type::Double; }
    char option(std::string_view letters, int first_enumerator);
    Value drawn_scalar();
    Value number(double least, double most);
    Value element(int i, int j, int order, const Pattern& pattern);
    Argument& add_array(int extent, int parts);
    void set(Argument& array, int place, int column, Value value);
    void fill(const Storage& storage, const Pattern& pattern);

    std::string name_;
    Precision precision_;
    Form form_;
    bool has_result_argument_;
    Special special_;
    Random random_;
    bool is_row_major_ = false;
    int flag_count_ = 0;
    int largest_size_ = 0;
    int operand_count_ = 0;
    int zero_column_ = 0;
    std::vector<Argument> arguments_;
    Argument result_;
    std::vector<Judge> judges_;
    std::string options_;
};

/// How far the libraries must agree when the data are not finite.
enum class Spread : unsigned char {
    Exact,   ///< The same elements are not finite.
    OnlyNaN, ///< The same, but there are no infinities, whose reciprocals would be zeros.
    Loose,   ///< If a NaN reaches the reference's results, it reaches ours.
};

struct Family {
    std::string_view names; ///< With spaces between. See Precision::spell.
    std::string_view letters;
    void (*draw)(Case& c);
    Spread spread = Spread::Exact;
    bool may_be_singular = false;
};

std::vector<Family> blas_families();
std::vector<Family> lapack_families();
std::vector<Family> spectral_families();

} // namespace morse::test
