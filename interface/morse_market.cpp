// The routines of morse_market.h.
#include <cinttypes>
#include <cstdlib>

#include "core/files.hpp"
#include "sparse/market/market.hpp"

namespace morse::market {
namespace {

/// Runs `action`, and turns what it throws into a status and the matrix's message.
template <class Action>
int reported(const char* path, Matrix& matrix, const Action& action)
{
    const auto report = [&](std::int64_t line, const char* cause) {
        char place[32] = "";
        if (line > 0) {
            std::snprintf(place, sizeof place, "line %" PRId64 ": ", line);
        }
        matrix.line = line;
        std::snprintf(matrix.message, sizeof matrix.message, "%.170s%s%s%s", path != nullptr ? path : "",
                      path != nullptr ? ": " : "", place, cause);
    };
    matrix.line = 0;
    matrix.message[0] = '\0';
    try {
        action();
        return MORSE_SUCCESS;
    } catch (const Failure& failure) {
        report(failure.line, failure.cause);
        return failure.status;
    } catch (const FileError& error) {
        report(0, error.cause);
        return MORSE_ERR_FILESYSTEM;
    }
}

const char* checked(const char* path)
{
    if (path == nullptr) {
        fail(MORSE_ERR_ILLEGAL_VALUE, 0, "the path is null");
    }
    return path;
}

template <class Fill>
int filled(const char* path, int format, Matrix* matrix, const Fill& fill)
{
    if (matrix == nullptr) {
        return MORSE_ERR_ILLEGAL_VALUE;
    }
    *matrix = {};
    const int status = reported(path, *matrix, [&] {
        if (format < MORSE_MARKET_AS_STORED || format > MORSE_MARKET_ARRAY) {
            fail(MORSE_ERR_ILLEGAL_VALUE, 0, "the format wanted, %d, is unknown", format);
        }
        fill();
    });
    if (status != MORSE_SUCCESS) {
        morse_market_free(matrix);
    }
    return status;
}

} // namespace
} // namespace morse::market

namespace market = morse::market;

int morse_market_read(const char* path, int format, morse_market_matrix* matrix)
{
    return market::filled(path, format, matrix,
                          [&] { market::read(market::checked(path), format, *matrix); });
}

int morse_market_parse(const char* text, int64_t length, int format, morse_market_matrix* matrix)
{
    return market::filled(nullptr, format, matrix, [&] {
        if (length < 0 || (text == nullptr && length > 0)) {
            market::fail(MORSE_ERR_ILLEGAL_VALUE, 0, "the text is null, or its length negative");
        }
        market::parse({text, static_cast<std::size_t>(length)}, format, *matrix);
    });
}

int morse_market_write(const char* path, morse_market_matrix* matrix)
{
    if (matrix == nullptr) {
        return MORSE_ERR_ILLEGAL_VALUE;
    }
    return market::reported(path, *matrix, [&] { market::write(market::checked(path), *matrix); });
}

void morse_market_free(morse_market_matrix* matrix)
{
    if (matrix != nullptr) {
        std::free(matrix->row);
        std::free(matrix->column);
        std::free(matrix->values);
        matrix->row = nullptr;
        matrix->column = nullptr;
        matrix->values = nullptr;
        matrix->entries = 0;
    }
}
