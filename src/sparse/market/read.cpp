#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/stat.h>
#include <utility>

#include "core/files.hpp"
#include "sparse/market/lines.hpp"
#include "sparse/market/market.hpp"

namespace morse::market {
namespace {

using namespace std::string_view_literals;
using std::int64_t;

constexpr int malformed = MORSE_ERR_ILLEGAL_VALUE;

/// How much of a file shows whether it is text.
constexpr std::size_t sample_bytes = 4096;

void require_plain_text(std::string_view text)
{
    constexpr std::pair<std::string_view, const char*> signatures[] = {
        {"\x1f\x8b", "compressed with gzip: unpack it first"},
        {"BZh", "compressed with bzip2: unpack it first"},
        {"\3757zXZ", "compressed with xz: unpack it first"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it first"},
        {"PK\3\4", "a zip archive: unpack it first"},
        {"\xff\xfe", "in UTF-16 or UTF-32: save it as ASCII or UTF-8"},
        {"\xfe\xff", "in UTF-16: save it as ASCII or UTF-8"}};
    for (const auto& [signature, cause] : signatures) {
        if (text.starts_with(signature)) {
            fail(MORSE_ERR_NOT_SUPPORTED, 0, "the file is %s", cause);
        }
    }
    if (text.size() > 262 && text.substr(257, 6) == "ustar\0"sv) {
        fail(MORSE_ERR_NOT_SUPPORTED, 0, "the file is a tar archive: unpack it first");
    }
    const std::size_t null = text.substr(0, sample_bytes).find('\0');
    if (null != std::string_view::npos) {
        fail(MORSE_ERR_NOT_SUPPORTED, 1 + std::count(text.begin(), text.begin() + null, '\n'),
             "there is a null byte, so the file is binary or in UTF-16: save it as ASCII or UTF-8");
    }
}

/// `name` is in lower case. The C library's comparison would depend on the locale.
bool spells(std::string_view word, std::string_view name)
{
    return std::equal(word.begin(), word.end(), name.begin(), name.end(),
                      [](char c, char lower) { return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == lower; });
}

template <std::size_t Count>
int choice(Lines& lines, const std::array<const char*, Count>& names, const char* expected)
{
    std::string_view word = lines.word();
    // Other writers' names for two of the fields.
    if (spells(word, "double")) {
        word = "real";
    } else if (spells(word, "unsigned-integer")) {
        word = "integer";
    }
    for (std::size_t i = 0; i < Count; ++i) {
        if (spells(word, names[i])) {
            return static_cast<int>(i);
        }
    }
    fail(malformed, lines.number(), "the banner has %s where it should have %s",
         word.empty() ? "nothing" : Quoted(word).text, expected);
}

void read_banner(Lines& lines, Matrix& matrix)
{
    if (!lines.next()) {
        fail(malformed, 1, "the file is empty");
    }
    const std::string_view first = lines.word();
    if (!spells(first, "%%matrixmarket") && !spells(first, "%matrixmarket")) {
        fail(malformed, lines.number(), "the file starts with %s, not with a banner such as %s",
             Quoted(first).text, "\"%%MatrixMarket matrix coordinate real general\"");
    }
    choice(lines, std::array{"matrix"}, "matrix");
    matrix.format = MORSE_MARKET_COORDINATE + choice(lines, format_names, "coordinate or array");
    matrix.field = choice(lines, field_names, "real, complex, integer or pattern");
    matrix.symmetry = choice(lines, symmetry_names, "general, symmetric, skew-symmetric or hermitian");
    lines.finish("the banner alone");
    if (matrix.format == MORSE_MARKET_ARRAY && matrix.field == MORSE_MARKET_PATTERN) {
        fail(malformed, lines.number(), "an array cannot be a pattern");
    }
}

int64_t read_size(Lines& lines, const char* what, int64_t most)
{
    const int64_t size = lines.whole(what);
    if (size < 0) {
        fail(malformed, lines.number(), "%s, %" PRId64 ", is negative", what, size);
    }
    if (size > most) {
        fail(MORSE_ERR_INTERNAL_LIMIT, lines.number(), "%s, %" PRId64 ", is above the limit of %" PRId64,
             what, size, most);
    }
    return size;
}

/// Gives the number of entries that the file claims to hold.
int64_t read_sizes(Lines& lines, Matrix& matrix)
{
    if (!lines.next_data()) {
        fail(malformed, lines.number(), "the file ends before the line with the sizes");
    }
    const int64_t m = matrix.rows = read_size(lines, "the number of rows", most_rows);
    const int64_t n = matrix.columns = read_size(lines, "the number of columns", most_rows);
    if (matrix.symmetry != MORSE_MARKET_GENERAL && m != n) {
        fail(malformed, lines.number(), "a %s matrix must be square, not %" PRId64 " by %" PRId64,
             symmetry_names[matrix.symmetry], m, n);
    }
    if (matrix.format == MORSE_MARKET_COORDINATE) {
        const int64_t entries = read_size(lines, "the number of entries", INT64_MAX);
        lines.finish("the numbers of rows, columns and entries");
        return entries;
    }
    lines.finish("an array's numbers of rows and columns");
    const int64_t side = n - first_stored_row(matrix.symmetry, 0);
    return matrix.symmetry == MORSE_MARKET_GENERAL ? m * n : side * (side + 1) / 2;
}

/// Looks ahead, so that no memory is taken on the header's word alone.
void require_entries(Lines lines, int64_t claimed)
{
    const int64_t header = lines.number();
    for (int64_t held = 0; held < claimed; ++held) {
        if (!lines.next_data()) {
            fail(malformed, header,
                 "the header claims %" PRId64 " entries, one to a line, but the file ends at line %" PRId64
                 " after %" PRId64,
                 claimed, lines.number(), held);
        }
    }
}

template <class T>
T* zeros(int64_t count)
{
    void* memory = count < PTRDIFF_MAX / 8 ? std::calloc(std::max<int64_t>(count, 1), sizeof(T)) : nullptr;
    if (memory == nullptr) {
        fail(MORSE_ERR_OUT_OF_RESOURCES, 0, "memory for %" PRId64 " numbers was refused", count);
    }
    return static_cast<T*>(memory);
}

struct Entry {
    int64_t row;
    int64_t column;
    double value[2];
};

/// Reads the entries of a file whose header is in `matrix`, and stores them in the format wanted.
class EntryReader {
public:
    EntryReader(Lines& lines, int64_t count, int format, Matrix& matrix)
        : lines_(lines), matrix_(matrix), count_(count), is_from_array_(matrix.format == MORSE_MARKET_ARRAY)
    {
        if (format != MORSE_MARKET_AS_STORED) {
            matrix.format = format;
        }
        int64_t room = matrix.symmetry == MORSE_MARKET_GENERAL ? count : 2 * count;
        if (matrix.format == MORSE_MARKET_ARRAY) {
            room = matrix.entries = matrix.rows * matrix.columns;
        } else {
            matrix.row = zeros<std::int32_t>(room);
            matrix.column = zeros<std::int32_t>(room);
        }
        matrix.values = zeros<double>(room * doubles_per_value(matrix));
    }

    void read_all()
    {
        Entry entry{first_stored_row(matrix_.symmetry, 0) - 1, 0, {1, 0}};
        for (int64_t i = 0; i < count_; ++i) {
            lines_.next_data();
            find_place(entry);
            read_value(entry);
            store(entry);
            if (matrix_.symmetry != MORSE_MARKET_GENERAL) {
                mirror(entry);
            }
        }
        if (lines_.next_data()) {
            fail(malformed, lines_.number(),
                 "the file goes on after the %" PRId64 " entries that its header claims", count_);
        }
    }

private:
    int64_t read_index(const char* what, int64_t size)
    {
        const int64_t index = lines_.whole(what);
        if (index < 1 || index > size) {
            fail(malformed, lines_.number(), "%s, %" PRId64 ", is not between 1 and %" PRId64, what, index,
                 size);
        }
        return index - 1;
    }

    void find_place(Entry& entry)
    {
        if (!is_from_array_) {
            entry.row = read_index("the row index", matrix_.rows);
            entry.column = read_index("the column index", matrix_.columns);
        } else if (++entry.row == matrix_.rows) {
            entry.row = first_stored_row(matrix_.symmetry, ++entry.column);
        }
    }

    void read_value(Entry& entry)
    {
        if (matrix_.field == MORSE_MARKET_PATTERN) {
            lines_.finish("two indices, since the banner says pattern");
        } else if (matrix_.field == MORSE_MARKET_COMPLEX) {
            entry.value[0] = lines_.real("the real part");
            entry.value[1] = lines_.real("the imaginary part");
            lines_.finish("one complex entry");
        } else {
            const double x = entry.value[0] = lines_.real("the value");
            lines_.finish("one real entry");
            if (matrix_.field == MORSE_MARKET_INTEGER && (!std::isfinite(x) || x != std::trunc(x))) {
                fail(malformed, lines_.number(),
                     "the value is not a whole number, though the banner says integer");
            }
        }
    }

    void store(const Entry& entry)
    {
        const int parts = doubles_per_value(matrix_);
        if (matrix_.format == MORSE_MARKET_ARRAY) {
            double* element = matrix_.values + (entry.row + entry.column * matrix_.rows) * parts;
            for (int part = 0; part < parts; ++part) {
                element[part] = is_from_array_ ? entry.value[part] : element[part] + entry.value[part];
            }
        } else if (!is_from_array_ || entry.value[0] != 0 || entry.value[1] != 0) {
            const int64_t i = matrix_.entries++;
            matrix_.row[i] = static_cast<std::int32_t>(entry.row);
            matrix_.column[i] = static_cast<std::int32_t>(entry.column);
            std::copy_n(entry.value, parts, matrix_.values + i * parts);
        }
    }

    void mirror(const Entry& entry)
    {
        const bool is_skew = matrix_.symmetry == MORSE_MARKET_SKEW_SYMMETRIC;
        const Entry image{entry.column,
                          entry.row,
                          {is_skew ? -entry.value[0] : entry.value[0],
                           matrix_.symmetry == MORSE_MARKET_SYMMETRIC ? entry.value[1] : -entry.value[1]}};
        if (entry.row == entry.column) {
            if (!fits_diagonal(matrix_.symmetry, entry.value[0], entry.value[1])) {
                fail(malformed, lines_.number(), "the diagonal of a %s matrix must be %s",
                     symmetry_names[matrix_.symmetry], is_skew ? "zero" : "real");
            }
            return;
        }
        // Either triangle will do, but a file with both would have each entry counted twice.
        const bool is_above = entry.row < entry.column;
        line_in_triangle_[is_above ? 1 : 0] = lines_.number();
        if (const int64_t other = line_in_triangle_[is_above ? 0 : 1]; other != 0) {
            fail(malformed, lines_.number(),
                 "this entry and that of line %" PRId64
                 " are on opposite sides of the diagonal, but a %s file holds one triangle: if it is the "
                 "whole matrix, the banner should say general",
                 other, symmetry_names[matrix_.symmetry]);
        }
        store(image);
    }

    Lines& lines_;
    Matrix& matrix_;
    int64_t count_;
    bool is_from_array_;
    int64_t line_in_triangle_[2] = {};
};

/// A whole file in memory. A mapping would end the process if another one shortened the file.
class FileText {
public:
    explicit FileText(const char* path) : file_(std::fopen(path, "rbe"))
    {
        if (file_ == nullptr) {
            throw_system_error("cannot open it");
        }
    }
    ~FileText()
    {
        std::fclose(file_);
        std::free(text_);
    }
    FileText(const FileText&) = delete;
    FileText& operator=(const FileText&) = delete;

    std::string_view read_all()
    {
        struct stat status {};
        fstat(fileno(file_), &status);
        bool has_more = read_up_to(sample_bytes);
        require_plain_text({text_, size_});
        while (has_more) {
            const auto expected = static_cast<std::size_t>(status.st_size);
            has_more = read_up_to(size_ <= expected ? expected + 1 : 2 * size_);
        }
        return {text_, size_};
    }

private:
    bool read_up_to(std::size_t capacity)
    {
        void* larger = std::realloc(text_, capacity);
        if (larger == nullptr) {
            fail(MORSE_ERR_OUT_OF_RESOURCES, 0, "memory for %zu bytes of text was refused", capacity);
        }
        text_ = static_cast<char*>(larger);
        while (size_ < capacity && std::feof(file_) == 0) {
            std::clearerr(file_);
            size_ += std::fread(text_ + size_, 1, capacity - size_, file_);
            if (std::ferror(file_) != 0 && errno != EINTR) {
                throw_system_error("cannot read it");
            }
        }
        return size_ == capacity;
    }

    std::FILE* file_;
    char* text_ = nullptr;
    std::size_t size_ = 0;
};

} // namespace

void parse(std::string_view text, int format, Matrix& matrix)
{
    require_plain_text(text);
    if (const std::string_view byte_order_mark = "\xef\xbb\xbf"; text.starts_with(byte_order_mark)) {
        text.remove_prefix(byte_order_mark.size());
    }
    Lines lines(text);
    read_banner(lines, matrix);
    const int64_t count = read_sizes(lines, matrix);
    require_entries(lines, count);
    EntryReader(lines, count, format, matrix).read_all();
}

void read(const char* path, int format, Matrix& matrix)
{
    parse(FileText(path).read_all(), format, matrix);
}

} // namespace morse::market
