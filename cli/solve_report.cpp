#include "solve_report.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <unistd.h>

namespace morse::cli {
namespace {

/// The bytes of the character that starts `text`, or 0 if it is invalid or a control.
std::size_t printable_length(std::string_view text)
{
    const auto lead = static_cast<unsigned char>(text[0]);
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) {
        return lead >= ' ' && lead <= '~' ? 1 : 0;
    }
    if (length == 1 || length > std::min<std::size_t>(text.size(), 4)) {
        return 0;
    }
    unsigned code = lead & (0xffU >> length);
    for (const char c : text.substr(1, length - 1)) {
        if ((c & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6U | (c & 0x3fU);
    }
    constexpr unsigned least[] = {0xa0, 0x800, 0x10000};
    const bool is_reserved =
        (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code >= least[length - 2] && !is_reserved ? length : 0;
}

std::string json_string(const std::string& text)
{
    std::string quoted = "\"";
    for (const char c : printable(text)) {
        quoted += c == '"' || c == '\\' ? "\\" : "";
        quoted += c;
    }
    return quoted + '"';
}

std::string json_number(double x)
{
    char text[32];
    return std::isfinite(x) ? std::string(text, std::to_chars(text, text + sizeof text, x).ptr) : "null";
}

} // namespace

std::string formatted(const char* format, ...)
{
    std::va_list arguments;
    va_start(arguments, format);
    std::string text(static_cast<std::size_t>(std::vsnprintf(nullptr, 0, format, arguments)), '\0');
    va_end(arguments);
    va_start(arguments, format);
    std::vsnprintf(text.data(), text.size() + 1, format, arguments);
    va_end(arguments);
    return text;
}

std::string printable(const std::string& text)
{
    std::string clean;
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t length = printable_length(rest);
        clean += length > 0 ? rest.substr(0, length) : "?";
        rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return clean;
}

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress()
{
    show("");
}

void Progress::show(const std::string& text) const
{
    if (is_terminal_) {
        std::fprintf(stderr, "\r%-70s\r", text.c_str());
    }
}

void Progress::show(std::int64_t column, std::int64_t columns, const Iterate& iterate)
{
    if (!is_terminal_ || std::chrono::steady_clock::now() < next_) {
        return;
    }
    next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    show((columns > 1 ? formatted("column %" PRId64 " of %" PRId64 ", ", column + 1, columns) : "") +
         formatted("iteration %" PRId64 ", residual %.2e", iterate.iteration, iterate.residual));
}

std::string verdict(const SolveReport& report)
{
    const morse_sparse_result& result = report.result;
    return formatted("%s, preconditioner %s: %s %" PRId64 " iteration%s",
                     morse_sparse_method_name(result.method), morse_sparse_precond_name(result.precond),
                     report.has_converged() ? "converged in" : "NOT converged after", result.iterations,
                     result.iterations == 1 ? "" : "s");
}

std::string as_text(const SolveRequest& request, const SolveReport& report)
{
    if (!report.has_run) {
        return "";
    }
    std::string text = formatted("%s: order %" PRId64 ", %" PRId64 " entries%s\n%s\nresidual %.2e, %.3g s\n",
                                 printable(request.matrix).c_str(), report.rows, report.entries,
                                 request.rhs.empty() && request.eigenvalues == 0 ? ", b = all ones" : "",
                                 verdict(report).c_str(), report.result.residual, report.seconds);
    for (std::size_t i = 0; i < report.eigenvalues.size(); ++i) {
        text += formatted("eigenvalue %zu: %.15g\n", i + 1, report.eigenvalues[i]);
    }
    return text;
}

std::string as_json(const SolveRequest& request, const SolveReport& report)
{
    const morse_sparse_result& result = report.result;
    std::string text = report.has_converged() ? "{\"converged\": true" : "{\"converged\": false";
    const auto add = [&](const char* name, const std::string& value, bool is_known) {
        text += formatted(", \"%s\": %s", name, is_known ? value.c_str() : "null");
    };
    add("status",
        json_string(report.has_run || result.status != MORSE_SPARSE_SUCCESS
                        ? morse_sparse_status_name(result.status)
                        : "error"),
        true);
    add("message", json_string(report.message), !report.message.empty());
    add("iterations", std::to_string(result.iterations), true);
    add("residual", json_number(result.residual), report.has_run);
    add("method", json_string(morse_sparse_method_name(result.method)), report.has_run);
    add("precond", json_string(morse_sparse_precond_name(result.precond)), report.has_run);
    add("seconds", json_number(report.seconds), true);
    add("setup_seconds", json_number(std::max(report.seconds - result.solve_seconds, 0.0)), true);
    add("tolerance", json_number(request.tolerance), true);
    add("rows", std::to_string(report.rows), report.has_run);
    add("entries", std::to_string(report.entries), report.has_run);
    add("out", json_string(report.written), !report.written.empty());
    if (request.eigenvalues > 0) {
        std::string list;
        for (const double w : report.eigenvalues) {
            list += (list.empty() ? "" : ", ") + json_number(w);
        }
        add("eigenvalues", '[' + list + ']', true);
    }
    return text + "}\n";
}

} // namespace morse::cli
