#include <charconv>
#include <cinttypes>
#include <cmath>

#include "core/files.hpp"
#include "sparse/market/market.hpp"

namespace morse::market {
namespace {

using std::int64_t;

void require(bool condition, const char* cause)
{
    if (!condition) {
        fail(MORSE_ERR_ILLEGAL_VALUE, 0, "%s", cause);
    }
}

void check_header(const Matrix& A)
{
    const bool is_array = A.format == MORSE_MARKET_ARRAY;
    require(is_array || A.format == MORSE_MARKET_COORDINATE, "the format is neither coordinate nor array");
    require(A.field >= 0 && A.field < std::ssize(field_names), "the field is unknown");
    require(A.symmetry >= 0 && A.symmetry < std::ssize(symmetry_names), "the symmetry is unknown");
    require(A.rows >= 0 && A.columns >= 0 && A.entries >= 0, "a size is negative");
    require(A.rows <= most_rows && A.columns <= most_rows, "there are more than 2147483647 rows or columns");
    require(A.symmetry == MORSE_MARKET_GENERAL || A.rows == A.columns,
            "a matrix with a symmetry must be square");
    require(!is_array || A.field != MORSE_MARKET_PATTERN, "an array cannot be a pattern");
    require(!is_array || A.entries == A.rows * A.columns, "an array must have rows * columns entries");
    require(A.entries == 0 || is_array || (A.row != nullptr && A.column != nullptr), "the indices are null");
    require(A.entries == 0 || A.field == MORSE_MARKET_PATTERN || A.values != nullptr, "the values are null");
}

/// Calls visit(row, column, position among the entries).
template <class Visit>
void for_each_entry(const Matrix& A, const Visit& visit)
{
    for (int64_t at = 0; at < A.entries; ++at) {
        if (A.format == MORSE_MARKET_ARRAY) {
            visit(at % A.rows, at / A.rows, at);
        } else {
            visit(A.row[at], A.column[at], at);
        }
    }
}

const char* fault_of_entry(const Matrix& A, int64_t i, int64_t j, int64_t at)
{
    if (i < 0 || i >= A.rows || j < 0 || j >= A.columns) {
        return "lies outside the matrix";
    }
    const double x = A.field == MORSE_MARKET_PATTERN ? 1 : A.values[at * doubles_per_value(A)];
    if (A.field == MORSE_MARKET_INTEGER && (!std::isfinite(x) || x != std::trunc(x))) {
        return "is not a whole number";
    }
    if (i == j && !fits_diagonal(A.symmetry, x, A.field == MORSE_MARKET_COMPLEX ? A.values[2 * at + 1] : 0)) {
        return "is on the diagonal, where the symmetry rules out its value";
    }
    return nullptr;
}

/// Gives the number of entries that the file will hold.
int64_t check_entries(const Matrix& A)
{
    int64_t stored = 0;
    int64_t above = 0;
    int64_t below = 0;
    for_each_entry(A, [&](int64_t i, int64_t j, int64_t at) {
        if (const char* fault = fault_of_entry(A, i, j, at)) {
            fail(MORSE_ERR_ILLEGAL_VALUE, 0, "entry %" PRId64 ", counted from 0, %s", at, fault);
        }
        stored += i >= first_stored_row(A.symmetry, j) ? 1 : 0;
        above += i < j ? 1 : 0;
        below += i > j ? 1 : 0;
    });
    require(A.symmetry == MORSE_MARKET_GENERAL || above <= below,
            "the lower triangle would be written, but the upper one has more entries");
    return stored;
}

/// One line of numbers.
class Line {
public:
    template <class Number, class... Style>
    Line& add(Number x, Style... style)
    {
        end_ = std::to_chars(end_, text_ + sizeof text_ - 1, x, style...).ptr;
        *end_++ = ' ';
        return *this;
    }

    std::string_view ended()
    {
        end_[-1] = '\n';
        return {text_, end_};
    }

private:
    char text_[400]; // A whole number in double precision has up to 309 digits.
    char* end_ = text_;
};

} // namespace

void write(const char* path, const Matrix& matrix)
{
    check_header(matrix);
    const int64_t stored = check_entries(matrix);
    const bool has_indices = matrix.format == MORSE_MARKET_COORDINATE;

    OutputFile file(path);
    file.write("%%MatrixMarket matrix");
    for (const std::string_view word : {format_names[matrix.format - MORSE_MARKET_COORDINATE],
                                        field_names[matrix.field], symmetry_names[matrix.symmetry]}) {
        file.write(" ");
        file.write(word);
    }
    file.write("\n");
    Line sizes;
    sizes.add(matrix.rows).add(matrix.columns);
    file.write((has_indices ? sizes.add(stored) : sizes).ended());

    for_each_entry(matrix, [&](int64_t i, int64_t j, int64_t at) {
        if (i < first_stored_row(matrix.symmetry, j)) {
            return;
        }
        Line line;
        if (has_indices) {
            line.add(i + 1).add(j + 1);
        }
        if (matrix.field == MORSE_MARKET_COMPLEX) {
            line.add(matrix.values[2 * at]).add(matrix.values[2 * at + 1]);
        } else if (matrix.field == MORSE_MARKET_INTEGER) {
            line.add(matrix.values[at], std::chars_format::fixed);
        } else if (matrix.field == MORSE_MARKET_REAL) {
            line.add(matrix.values[at]);
        }
        file.write(line.ended());
    });
    file.commit();
}

} // namespace morse::market
