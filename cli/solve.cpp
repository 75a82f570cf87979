#include "solve.hpp"

#include <algorithm>
#include <cinttypes>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <sys/stat.h>

#include "core/files.hpp"
#include "solve_report.hpp"

namespace morse::cli {
namespace {

using Clock = std::chrono::steady_clock;
using NameOf = const char* (*)(int);

constexpr std::int64_t most_plotted_columns = 12;
/// A header may claim any number of empty rows or columns, and each would take memory.
constexpr std::int64_t most_empty_rows = 1'000'000;
constexpr std::int64_t most_empty_columns = 1000;

void require(bool condition, const std::string& message)
{
    if (!condition) {
        throw std::runtime_error(message);
    }
}

std::string names(NameOf name_of)
{
    std::string list;
    for (int i = 0; name_of(i) != nullptr; ++i) {
        if (name_of(i) != std::string_view("callback")) {
            list += (i > 0 ? ", " : "") + std::string(name_of(i));
        }
    }
    return list;
}

/// Letter case and punctuation do not count, so ILU(0) is ilu0.
int number_of(NameOf name_of, const std::string& name, const char* option)
{
    const auto plain = [](std::string text) {
        std::erase_if(text,
                      [](char c) { return std::string_view("-_() ").find(c) != std::string_view::npos; });
        std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
        return text;
    };
    for (int i = 0; name_of(i) != nullptr; ++i) {
        if (plain(name_of(i)) == plain(name) && plain(name) != "callback") {
            return i;
        }
    }
    throw std::runtime_error(formatted("%s %s is none of: %s", option, name.c_str(), names(name_of).c_str()));
}

/// A file counts from 1, and the library from 0.
std::string library_message()
{
    const std::string message = morse_sparse_message();
    const bool has_index =
        message.find("in row ") != std::string::npos || message.find("hand side ") != std::string::npos;
    return has_index ? message + " (counting from 0)" : message;
}

/// A Matrix Market file in coordinates. It is empty if it has no name.
class Input : public morse_market_matrix {
public:
    explicit Input(const std::string& path) : morse_market_matrix{}
    {
        if (!path.empty() &&
            morse_market_read(path.c_str(), MORSE_MARKET_COORDINATE, this) != MORSE_SUCCESS) {
            throw std::runtime_error(message);
        }
    }
    ~Input() { morse_market_free(this); }
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;

    bool is_complex() const { return field == MORSE_MARKET_COMPLEX; }
    std::string shape() const { return formatted("%" PRId64 " by %" PRId64, rows, columns); }

    /// The values with so many parts each. Real ones get zeros for imaginary parts, in `room`.
    const double* values_in(int parts, std::vector<double>& room) const
    {
        if (parts == 1 || is_complex()) {
            return values;
        }
        room.assign(2 * entries, 0);
        for (std::int64_t i = 0; i < entries; ++i) {
            room[2 * i] = values[i];
        }
        return room.data();
    }
};

/// Whether two names are of one regular file, or would be once it is made.
bool is_same_file(const std::string& a, const std::string& b)
{
    struct stat x {};
    struct stat y {};
    if (stat(a.c_str(), &x) == 0) {
        return S_ISREG(x.st_mode) && stat(b.c_str(), &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
    }
    return !a.empty() && a == b;
}

/// /dev/stdout may lead to a file, but nothing replaces that.
bool would_replace_data(const std::string& path)
{
    struct stat old {};
    return !path.starts_with("/dev/std") && stat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode) &&
           old.st_size > 0;
}

void write_file(const std::string& path, const std::string* text)
{
    try {
        OutputFile file(path.c_str());
        if (text != nullptr) {
            file.write(*text);
            file.commit();
        }
    } catch (const FileError& error) {
        throw std::runtime_error(path + ": " + error.cause);
    }
}

/// Before the work, so that none is lost to a wrong name.
void check_output(const SolveRequest& request, const std::string& path)
{
    for (const std::string& input : {request.matrix, request.rhs, request.mass}) {
        require(!is_same_file(path, input), path + " is an input, and would be overwritten");
    }
    // Closing a pipe would end its reader.
    if (struct stat status{};
        !path.empty() && (stat(path.c_str(), &status) != 0 || !S_ISFIFO(status.st_mode))) {
        write_file(path, nullptr);
    }
}

class Solve {
public:
    Solve(const SolveRequest& request, SolveReport& report) : request_(request), report_(report)
    {
        options_.method = number_of(morse_sparse_method_name, request.method, "--method");
        options_.precond = number_of(morse_sparse_precond_name, request.precond, "--precond");
        require(request.tolerance > 0 && std::isfinite(request.tolerance), "--tol must be a positive number");
        options_.rtol = request.tolerance;
        options_.max_iterations = request.max_iterations;
        options_.restart = request.restart;
        options_.largest = request.largest ? 1 : 0;
        options_.device = request.gpu ? MORSE_SPARSE_GPU : MORSE_SPARSE_CPU;
        options_.monitor = monitor;
        options_.monitor_context = this;
        require(!request.matrix.empty(), "the matrix's file has no name");
        require(!is_same_file(request.out, request.plot), "--out and --plot name the same file");
        check_output(request, request.out);
        check_output(request, request.plot);
    }

    void run()
    {
        Progress progress;
        progress_ = &progress;
        progress.show("reading");
        read();
        progress.show("setting up");
        x_.resize(report_.rows * report_.columns * parts_);
        const auto start = Clock::now();
        report_.result.status = request_.eigenvalues > 0 ? find_eigenvalues() : solve();
        report_.seconds += std::chrono::duration<double>(Clock::now() - start).count();
        progress_ = nullptr;
        judge(report_.result.status);
    }

    /// An unconverged result does not replace an earlier one, and goes beside it.
    void write_result()
    {
        if (request_.out.empty() || !has_iterate()) {
            return;
        }
        std::string path = request_.out;
        if (!report_.has_converged() && would_replace_data(path)) {
            path += ".unconverged";
            check_output(request_, path);
        }
        morse_market_matrix X{};
        X.rows = report_.rows;
        X.columns = report_.columns;
        X.entries = X.rows * X.columns;
        X.values = x_.data();
        X.format = MORSE_MARKET_ARRAY;
        X.field = parts_ == 2 ? MORSE_MARKET_COMPLEX : MORSE_MARKET_REAL;
        const int status = morse_market_write(path.c_str(), &X);
        require(status == MORSE_SUCCESS, X.message);
        report_.written = path;
    }

private:
    using Matrix = std::unique_ptr<morse_sparse_matrix, decltype(&morse_sparse_destroy)>;

    static int monitor(void* context, std::int64_t column, std::int64_t iteration, double residual)
    {
        const Solve& self = *static_cast<Solve*>(context);
        try {
            self.progress_->show(column, self.request_.eigenvalues > 0 ? 1 : self.report_.columns,
                                 {iteration, residual});
            if (column < std::ssize(self.report_.history)) {
                self.report_.history[column].push_back({iteration, residual});
            }
        } catch (const std::bad_alloc&) {
            return 1;
        }
        return 0;
    }

    void read()
    {
        const Input A(request_.matrix);
        const std::int64_t n = report_.rows = A.rows;
        report_.entries = A.entries;
        require(A.columns == n, request_.matrix + " is " + A.shape() + ", not square");
        require(n - A.entries <= most_empty_rows,
                formatted("%s is singular: it is %s, but has only %" PRId64 " entries",
                          request_.matrix.c_str(), A.shape().c_str(), A.entries));
        require(request_.eigenvalues <= n,
                "--eigs asks for more eigenvalues than a matrix of " + A.shape() + " has");
        if (A.field == MORSE_MARKET_PATTERN) {
            progress_->show("");
            std::fprintf(stderr, "morse: %s is a pattern, so its values are taken to be ones\n",
                         printable(request_.matrix).c_str());
        }
        const Input B(request_.rhs);
        require(request_.rhs.empty() || (B.rows == n && B.columns > 0),
                request_.rhs + " is " + B.shape() + ", but the matrix is " + A.shape());
        require(B.columns - B.entries <= most_empty_columns,
                request_.rhs + " is " + B.shape() + ", but nearly all its columns are empty");
        const Input M(request_.mass);
        require(request_.mass.empty() || (M.rows == n && M.columns == n),
                request_.mass + " is " + M.shape() + ", but the matrix is " + A.shape());

        parts_ = A.is_complex() || B.is_complex() || M.is_complex() ? 2 : 1;
        report_.columns =
            request_.eigenvalues > 0 ? request_.eigenvalues : std::max<std::int64_t>(B.columns, 1);
        report_.history.resize(request_.plot.empty() ? 0 : std::min(report_.columns, most_plotted_columns));
        if (request_.eigenvalues == 0) {
            take_right_sides(B);
        }
        take_matrix(A, A_);
        if (!request_.mass.empty()) {
            take_matrix(M, mass_);
        }
    }

    void take_right_sides(const Input& B)
    {
        b_.resize(report_.rows * report_.columns * parts_);
        for (std::int64_t i = 0; request_.rhs.empty() && i < report_.rows; ++i) {
            b_[i * parts_] = 1;
        }
        const int given = B.is_complex() ? 2 : 1;
        for (std::int64_t at = 0; at < B.entries; ++at) {
            for (int part = 0; part < given; ++part) {
                b_[(B.row[at] + B.column[at] * B.rows) * parts_ + part] += B.values[at * given + part];
            }
        }
    }

    void take_matrix(const Input& file, Matrix& matrix)
    {
        std::vector<double> room;
        const double* values = file.values_in(parts_, room);
        const auto start = Clock::now();
        morse_sparse_matrix* made = nullptr;
        const int status = parts_ == 2 ? morse_sparse_zcoo(&made, file.rows, file.columns, file.entries,
                                                           file.row, file.column, complex(values), 0)
                                       : morse_sparse_dcoo(&made, file.rows, file.columns, file.entries,
                                                           file.row, file.column, values, 0);
        report_.seconds += std::chrono::duration<double>(Clock::now() - start).count();
        matrix.reset(made);
        report_.result.status = status;
        require(status == MORSE_SPARSE_SUCCESS, library_message());
    }

    static const morse_complex_double* complex(const double* pairs)
    {
        return reinterpret_cast<const morse_complex_double*>(pairs);
    }
    morse_complex_double* complex_x() { return reinterpret_cast<morse_complex_double*>(x_.data()); }
    std::int64_t ld() const { return std::max<std::int64_t>(report_.rows, 1); }

    int solve()
    {
        return parts_ == 2 ? morse_sparse_zsolve(A_.get(), &options_, report_.columns, complex(b_.data()),
                                                 ld(), complex_x(), ld(), &report_.result)
                           : morse_sparse_dsolve(A_.get(), &options_, report_.columns, b_.data(), ld(),
                                                 x_.data(), ld(), &report_.result);
    }

    int find_eigenvalues()
    {
        report_.eigenvalues.assign(report_.columns, NAN);
        double* const w = report_.eigenvalues.data();
        return parts_ == 2 ? morse_sparse_zeigen(A_.get(), mass_.get(), &options_, report_.columns, w,
                                                 complex_x(), ld(), &report_.result)
                           : morse_sparse_deigen(A_.get(), mass_.get(), &options_, report_.columns, w,
                                                 x_.data(), ld(), &report_.result);
    }

    /// The later statuses say that the solver could not run, rather than how it ended.
    void judge(int status)
    {
        report_.message = status == MORSE_SPARSE_SUCCESS ? "" : library_message();
        report_.has_run = status <= MORSE_SPARSE_STOPPED;
        if (!has_iterate()) {
            report_.eigenvalues.clear();
        }
        require(report_.has_run, report_.message);
    }

    bool has_iterate() const
    {
        return report_.has_converged() || (report_.has_run && report_.result.iterations > 0);
    }

    const SolveRequest& request_;
    SolveReport& report_;
    morse_sparse_options options_{};
    Progress* progress_ = nullptr;
    int parts_ = 1; ///< Of each value: 2 if any file is complex.
    Matrix A_{nullptr, morse_sparse_destroy};
    Matrix mass_{nullptr, morse_sparse_destroy};
    std::vector<double> b_;
    std::vector<double> x_;
};

void complain(const std::string& message)
{
    std::fprintf(stderr, "morse: %s\n", printable(message).c_str());
}

/// False after a fault, which is then the report's message.
template <class Step>
bool attempt(SolveReport& report, const Step& step)
{
    try {
        step();
        return true;
    } catch (const std::runtime_error& error) {
        report.message = error.what();
    } catch (const std::exception&) {
        report.message = "out of memory";
    }
    complain(report.message);
    return false;
}

} // namespace

std::string method_names()
{
    return names(morse_sparse_method_name);
}

std::string precond_names()
{
    return names(morse_sparse_precond_name);
}

int run_solve(const SolveRequest& request)
{
    // A file that passes the limit on sizes is then an error to report.
    std::signal(SIGXFSZ, SIG_IGN);
    SolveReport report;
    std::unique_ptr<Solve> solve;
    bool is_sound = attempt(report, [&] {
        solve = std::make_unique<Solve>(request, report);
        solve->run();
    });
    if (is_sound) {
        if (!report.has_converged()) {
            complain(report.message);
        }
        is_sound = attempt(report, [&] { solve->write_result(); });
        if (!report.has_converged() && !report.written.empty()) {
            complain("the best iterate is in " + report.written);
        }
        if (!request.plot.empty()) {
            is_sound &= attempt(report, [&] {
                const std::string svg = as_svg(request, report);
                write_file(request.plot, &svg);
            });
        }
    }
    const std::string text = request.json ? as_json(request, report) : as_text(request, report);
    if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
        complain("cannot write to the standard output");
        is_sound = false;
    }
    if (!is_sound) {
        return 2;
    }
    return report.has_converged() ? 0 : 1;
}

} // namespace morse::cli
