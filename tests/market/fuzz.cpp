// What must hold for any input. libFuzzer calls this, and so does market_test.cpp, with seeded mutations.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "morse_market.h"

namespace {

void require(bool condition, const char* what, const morse_market_matrix& A)
{
    if (!condition) {
        std::fprintf(stderr, "broken: %s (message: %s)\n", what, A.message);
        std::abort();
    }
}

/// Gives the elements of the matrix, or -1 if the text is refused.
int64_t check(const char* text, int64_t length, int format)
{
    morse_market_matrix A;
    if (const int status = morse_market_parse(text, length, format, &A); status != MORSE_SUCCESS) {
        require(A.row == nullptr && A.column == nullptr && A.values == nullptr, "a failure holds no arrays",
                A);
        require(A.line > 0 || status == MORSE_ERR_NOT_SUPPORTED, "a fault has a line", A);
        require(A.message[0] != '\0', "a failure has a message", A);
        for (const char* c = A.message; *c != '\0'; ++c) {
            require(*c >= ' ' && *c <= '~', "a message is printable", A);
        }
        return -1;
    }
    if (A.format == MORSE_MARKET_ARRAY) {
        require(A.entries == A.rows * A.columns, "an array is whole", A);
    } else {
        require(A.entries <= length, "memory is linear in the text", A);
        for (int64_t i = 0; i < A.entries; ++i) {
            require(A.row[i] >= 0 && A.row[i] < A.rows && A.column[i] >= 0 && A.column[i] < A.columns,
                    "indices are in range", A);
        }
    }
    if (format == MORSE_MARKET_AS_STORED) {
        require(morse_market_write("/dev/null", &A) == MORSE_SUCCESS, "what is read can be written", A);
    }
    morse_market_free(&A);
    return A.rows * A.columns;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* text, size_t size)
{
    const auto length = static_cast<int64_t>(size);
    const int64_t elements = check(text, length, MORSE_MARKET_AS_STORED);
    const bool agrees =
        check(text, length, MORSE_MARKET_COORDINATE) == elements &&
        (elements < 0 || elements > 10000 || check(text, length, MORSE_MARKET_ARRAY) == elements);
    require(agrees, "the format wanted does not change the verdict", {});
    return 0;
}
