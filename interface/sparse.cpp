// The routines of morse_sparse.h. All precisions share their bodies.
#include "morse_sparse.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>

#include "sparse/solve.hpp"

namespace morse::sparse {
namespace {

static_assert(static_cast<int>(Status::GpuFailed) == MORSE_SPARSE_GPU_FAILED);
static_assert(static_cast<int>(Method::Lobpcg) == MORSE_SPARSE_LOBPCG);
static_assert(static_cast<int>(Precond::Ilut) == MORSE_SPARSE_PRECOND_ILUT);
static_assert(static_cast<int>(Switch::Off) == MORSE_SPARSE_OFF);

/// Without memory for the thread's message, the name of the status stands in.
thread_local const char* last_message = "";

int remember(const Failure& trouble)
{
    static pthread_key_t key;
    static const bool has_key = pthread_key_create(&key, [](void* text) {
                                    last_message = "";
                                    std::free(text);
                                }) == 0;
    auto* text = static_cast<char*>(has_key ? pthread_getspecific(key) : nullptr);
    if (has_key && text == nullptr) {
        text = static_cast<char*>(std::malloc(sizeof trouble.message));
        if (pthread_setspecific(key, text) != 0) {
            std::free(std::exchange(text, nullptr));
        }
    }
    const int status = static_cast<int>(trouble.status);
    last_message = text != nullptr ? std::strcpy(text, trouble.message) : status_name(status);
    return status;
}

template <class Action>
int status_of(const Action& action)
{
    try {
        action();
        return MORSE_SPARSE_SUCCESS;
    } catch (const Failure& trouble) {
        return remember(trouble);
    } catch (const std::bad_alloc&) {
        return remember(failure(Status::NoMemory, "memory was refused"));
    } catch (const std::exception& error) {
        return remember(failure(Status::CallbackFailed, "a callback threw an exception: %s", error.what()));
    }
}

template <class Action>
int reported(morse_sparse_result* result, const Action& action)
{
    Report report;
    const int status = status_of([&] { action(report); });
    if (result != nullptr) {
        *result = {status,
                   static_cast<int>(report.method),
                   static_cast<int>(report.precond),
                   report.iterations,
                   report.converged,
                   report.residual,
                   report.setup_seconds,
                   report.solve_seconds};
    }
    return status;
}

void require(bool condition, const char* complaint)
{
    if (!condition) {
        throw failure(Status::BadArgument, "%s", complaint);
    }
}

template <class Integer>
Integer within(const char* name, Integer value, Index least, Index most)
{
    if (value < least || value > most) {
        throw failure(Status::BadArgument, "%s is %td, outside %td to %td", name, Index{value}, least, most);
    }
    return value;
}

double not_negative(const char* name, double value)
{
    if (!std::isfinite(value) || value < 0) {
        throw failure(Status::BadArgument, "%s is %g, but must be finite and not negative", name, value);
    }
    return value;
}

SparseMatrix& matrix_of(morse_sparse_matrix* handle, Precision precision)
{
    require(handle != nullptr, "the matrix is null");
    auto& A = *reinterpret_cast<SparseMatrix*>(handle);
    require(A.precision == precision, "the matrix has another precision than this routine");
    return A;
}

/// Keeps callbacks, and other threads, from changing a set-up that is in use.
class Claim {
public:
    explicit Claim(SparseMatrix* A) : A_(A)
    {
        require(A_ == nullptr || !A_->is_busy.exchange(true),
                "another call is using the matrix: a callback may only multiply by it");
    }
    ~Claim()
    {
        if (A_ != nullptr) {
            A_->is_busy = false;
        }
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

private:
    SparseMatrix* A_;
};

SparseMatrix& square_matrix_of(morse_sparse_matrix* handle, Precision precision)
{
    SparseMatrix& A = matrix_of(handle, precision);
    if (A.rows != A.cols) {
        throw failure(Status::BadArgument, "the matrix is %td by %td, not square", A.rows, A.cols);
    }
    return A;
}

Vectors vectors(const char* name, const void* data, Index ld, Index rows, Index count, Precision precision)
{
    within("the number of vectors", count, 0, INT32_MAX);
    if (data == nullptr && rows > 0 && count > 0) {
        throw failure(Status::BadArgument, "%s is null", name);
    }
    if (ld < rows || ld > (INT64_MAX >> 5) / std::max<Index>(1, count)) {
        throw failure(Status::BadArgument, "%s has %td rows, and the leading dimension %td", name, rows, ld);
    }
    return {const_cast<void*>(data), ld * precision.bytes()};
}

SolveOptions checked(const morse_sparse_options* given)
{
    const morse_sparse_options o = given != nullptr ? *given : morse_sparse_options{};
    const auto switched = [](const char* name, int value) {
        return static_cast<Switch>(within(name, value, 0, MORSE_SPARSE_OFF));
    };
    SolveOptions options;
    options.method = static_cast<Method>(within("method", o.method, 0, MORSE_SPARSE_LOBPCG));
    SetupOptions& setup = options.setup;
    setup.precond = static_cast<Precond>(within("precond", o.precond, 0, MORSE_SPARSE_PRECOND_ILUT));
    if (setup.precond == Precond::Automatic && o.preconditioner != nullptr) {
        setup.precond = Precond::Callback;
    }
    require(setup.precond != Precond::Callback || o.preconditioner != nullptr,
            "the preconditioner's callback is null");
    require(options.method != Method::AsyncJacobi || setup.precond == Precond::Automatic ||
                setup.precond == Precond::None || setup.precond == Precond::Jacobi,
            "asynchronous Jacobi takes no preconditioner");
    // Without one, Jacobi's method is still his.
    if ((options.method == Method::Jacobi || options.method == Method::AsyncJacobi) &&
        setup.precond == Precond::None) {
        setup.precond = Precond::Jacobi;
    }
    setup.sweeps = within("sweeps", o.sweeps, 0, INT32_MAX);
    setup.block_size = within("block_size", o.block_size, 0, INT32_MAX);
    setup.fill = not_negative("fill", o.fill);
    setup.scaling = switched("scaling", o.scaling);
    setup.matching = switched("matching", o.matching);
    setup.reordering = switched("reordering", o.reordering);
    options.rtol = not_negative("rtol", o.rtol);
    options.atol = not_negative("atol", o.atol);
    options.max_iterations =
        std::min<Index>(within("max_iterations", o.max_iterations, 0, INT64_MAX), INT64_MAX / 2);
    options.uses_guess = o.use_guess != 0;
    options.restart = within("restart", o.restart, 0, most_restart);
    options.shadow = within("shadow", o.shadow, 0, most_shadows);
    options.overlap = within("overlap", o.overlap, 0, INT32_MAX);
    options.wants_largest = o.largest != 0;
    options.is_on_gpu = within("device", o.device, MORSE_SPARSE_CPU, MORSE_SPARSE_GPU) == MORSE_SPARSE_GPU;
    options.preconditioner = o.preconditioner;
    options.preconditioner_context = o.preconditioner_context;
    options.reporter = {o.monitor, o.monitor_context};
    options.residuals = o.residuals;
    return options;
}

/// Replaces pointers to device arrays by ones to copies.
class HostCopies {
public:
    explicit HostCopies(bool is_needed) : is_needed_(is_needed) {}

    template <class X>
    void fetch(const X*& array, Index bytes)
    {
        if (is_needed_ && array != nullptr && bytes > 0) {
            const void* copy = copies_.emplace_back(fetch_from_device(array, bytes)).data();
            array = static_cast<const X*>(copy);
        }
    }

private:
    bool is_needed_;
    std::vector<Array<std::byte>> copies_;
};

template <class Make>
int made(morse_sparse_matrix** A, const Make& make)
{
    return status_of([&] {
        require(A != nullptr, "the place for the matrix is null");
        *A = nullptr;
        *A = reinterpret_cast<morse_sparse_matrix*>(make().release());
    });
}

int create(morse_sparse_matrix** A, Precision precision, Layout layout, const void* values)
{
    return made(A, [&] {
        constexpr Index most_entries = Index{1} << 48;
        within("the number of rows", layout.rows, 0, INT32_MAX);
        within("the number of columns", layout.cols, 0, INT32_MAX);
        const bool is_on_device = (within("the base", layout.base, 0, 3) & MORSE_SPARSE_DEVICE_ARRAYS) != 0;
        layout.base &= 1;
        require(layout.format == Layout::Coordinates || layout.starts32 != nullptr ||
                    layout.starts64 != nullptr,
                "the array of pointers is null");
        HostCopies copies(is_on_device);
        copies.fetch(layout.starts32, 4 * (layout.lines() + 1));
        copies.fetch(layout.starts64, 8 * (layout.lines() + 1));
        const Index count = within("the number of entries", count_entries(layout), 0, most_entries);
        require(count == 0 ||
                    (values != nullptr && (layout.format == Layout::Rows || layout.row_index != nullptr) &&
                     (layout.format == Layout::Columns || layout.col_index != nullptr)),
                "an array of indices or values is null");
        copies.fetch(layout.row_index, 4 * count);
        copies.fetch(layout.col_index, 4 * count);
        copies.fetch(values, precision.bytes() * count);
        auto matrix = make_stored_matrix(precision, layout, count, values);
        matrix->has_device_values = is_on_device;
        return matrix;
    });
}

int create_operator(morse_sparse_matrix** A, Precision precision, Index n, Callback apply, void* context,
                    int properties)
{
    return made(A, [&] {
        require(apply != nullptr, "the operator's callback is null");
        require((properties & ~(MORSE_SPARSE_HERMITIAN | MORSE_SPARSE_DEFINITE)) == 0,
                "the properties are unknown");
        Structure structure = properties == 0 ? Structure::Unknown : Structure::Hermitian;
        if ((properties & MORSE_SPARSE_DEFINITE) != 0) {
            structure = Structure::Definite;
        }
        return make_callback_matrix(precision, within("the order", n, 0, Index{1} << 40), apply, context,
                                    structure);
    });
}

int update(morse_sparse_matrix* handle, Precision precision, const void* values)
{
    return status_of([&] {
        SparseMatrix& A = matrix_of(handle, precision);
        require(A.value_count() == 0 || values != nullptr, "the array of values is null");
        HostCopies copies(A.has_device_values);
        copies.fetch(values, precision.bytes() * A.value_count());
        const Claim claim(&A);
        A.update(values);
    });
}

template <class T>
int multiply(morse_sparse_matrix* handle, char trans, Index count, const T* X, Index ldx, T* Y, Index ldy)
{
    return status_of([&] {
        SparseMatrix& A = matrix_of(handle, Precision::of<T>());
        const char letter = static_cast<char>(trans & ~0x20);
        require(letter == 'N' || letter == 'T' || letter == 'C', "trans is not 'N', 'T' or 'C'");
        const Index m = letter == 'N' ? A.rows : A.cols;
        const Index n = letter == 'N' ? A.cols : A.rows;
        vectors("X", X, ldx, n, count, A.precision);
        vectors("Y", Y, ldy, m, count, A.precision);
        require(X != Y || m == 0 || count == 0, "X and Y are the same array");
        if (m > 0 && n > 0 && (letter != 'T' || !is_complex<T>)) {
            A.multiply(letter != 'N', count, X, ldx, Y, ldy);
            return;
        }
        Array<T> conjugated(n);
        for (Index j = 0; j < count && m > 0; ++j) {
            T* const y = Y + j * ldy;
            std::fill_n(y, m, 0);
            if (n > 0) {
                std::transform(X + j * ldx, X + j * ldx + n, conjugated.data(), conjugate<T>);
                A.multiply(true, 1, conjugated.data(), n, y, m);
                std::transform(y, y + m, y, conjugate<T>);
            }
        }
    });
}

int solve_system(morse_sparse_matrix* handle, Precision precision, const morse_sparse_options* given,
                 Index nrhs, const void* B, Index ldb, void* X, Index ldx, morse_sparse_result* result)
{
    return reported(result, [&](Report& report) {
        SparseMatrix& A = square_matrix_of(handle, precision);
        const SolveOptions options = checked(given);
        require(options.method != Method::Lobpcg, "LOBPCG finds eigenvalues, and solves no system");
        const Vectors sides = vectors("B", B, ldb, A.rows, nrhs, precision);
        const Vectors solutions = vectors("X", X, ldx, A.rows, nrhs, precision);
        if (A.rows > 0 && nrhs > 0) {
            require(B != X || ldb == ldx, "B and X start at one place, with different leading dimensions");
            const Claim claim(&A);
            solve(A, options, nrhs, sides, solutions, report);
        } else {
            report = {options.method, options.setup.precond, 0, nrhs, 0};
            std::fill_n(options.residuals, options.residuals != nullptr ? nrhs : 0, 0);
        }
    });
}

int apply_preconditioner(morse_sparse_matrix* handle, Precision precision, const morse_sparse_options* given,
                         Index count, const void* R, Index ldr, void* Z, Index ldz)
{
    return status_of([&] {
        SparseMatrix& A = square_matrix_of(handle, precision);
        const SolveOptions options = checked(given);
        const Vectors inputs = vectors("R", R, ldr, A.rows, count, precision);
        const Vectors outputs = vectors("Z", Z, ldz, A.rows, count, precision);
        if (A.rows > 0) {
            const Claim claim(&A);
            precondition(A, options, count, inputs, outputs);
        }
    });
}

int solve_eigenproblem(morse_sparse_matrix* handle, morse_sparse_matrix* mass, Precision precision,
                       const morse_sparse_options* given, Index k, void* w, void* X, Index ldx,
                       morse_sparse_result* result)
{
    return reported(result, [&](Report& report) {
        constexpr Index most_pairs = 5000;
        SparseMatrix& A = square_matrix_of(handle, precision);
        SparseMatrix* B = mass != nullptr ? &square_matrix_of(mass, precision) : nullptr;
        require(B == nullptr || B->rows == A.rows, "A and B differ in size");
        const SolveOptions options = checked(given);
        require(options.method == Method::Automatic || options.method == Method::Lobpcg,
                "the method for eigenvalues is LOBPCG");
        const Vectors eigenvectors =
            vectors("X", X, ldx, A.rows, within("k", k, 0, std::min(A.rows, most_pairs)), precision);
        if (k > 0) {
            require(w != nullptr, "w is null");
            const Claim claims[] = {Claim(&A), Claim(B != &A ? B : nullptr)};
            find_eigenpairs(A, B, options, k, w, eigenvectors, report);
        } else {
            report = {Method::Lobpcg, options.setup.precond, 0, 0, 0};
        }
    });
}

} // namespace
} // namespace morse::sparse

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MORSE_SPARSE_COMPRESSED(name, T, format, Pointer, narrow, wide, row_index, col_index)                \
    MORSE_API int morse_sparse_##name(morse_sparse_matrix** A, int64_t rows, int64_t cols,                   \
                                      const Pointer* starts, const int32_t* index, const T* values,          \
                                      int base)                                                              \
    {                                                                                                        \
        return create(A, Precision::of<T>(),                                                                 \
                      {Layout::format, rows, cols, base, narrow, wide, row_index, col_index}, values);       \
    }

#define MORSE_SPARSE_ENTRIES(p, T)                                                                           \
    MORSE_SPARSE_COMPRESSED(p##csr, T, Rows, int32_t, starts, nullptr, nullptr, index)                       \
    MORSE_SPARSE_COMPRESSED(p##csr64, T, Rows, int64_t, nullptr, starts, nullptr, index)                     \
    MORSE_SPARSE_COMPRESSED(p##csc, T, Columns, int32_t, starts, nullptr, index, nullptr)                    \
    MORSE_SPARSE_COMPRESSED(p##csc64, T, Columns, int64_t, nullptr, starts, index, nullptr)                  \
    MORSE_API int morse_sparse_##p##coo(morse_sparse_matrix** A, int64_t rows, int64_t cols, int64_t count,  \
                                        const int32_t* row_index, const int32_t* col_index, const T* values, \
                                        int base)                                                            \
    {                                                                                                        \
        return create(                                                                                       \
            A, Precision::of<T>(),                                                                           \
            {Layout::Coordinates, rows, cols, base, nullptr, nullptr, row_index, col_index, count}, values); \
    }                                                                                                        \
    MORSE_API int morse_sparse_##p##operator(morse_sparse_matrix** A, int64_t n, morse_sparse_apply apply,   \
                                             void* context, int properties)                                  \
    {                                                                                                        \
        return create_operator(A, Precision::of<T>(), n, apply, context, properties);                        \
    }                                                                                                        \
    MORSE_API int morse_sparse_##p##update(morse_sparse_matrix* A, const T* values)                          \
    {                                                                                                        \
        return update(A, Precision::of<T>(), values);                                                        \
    }                                                                                                        \
    MORSE_API int morse_sparse_##p##multiply(morse_sparse_matrix* A, char trans, int64_t count, const T* X,  \
                                             int64_t ldx, T* Y, int64_t ldy)                                 \
    {                                                                                                        \
        return multiply(A, trans, count, X, ldx, Y, ldy);                                                    \
    }                                                                                                        \
    MORSE_API int morse_sparse_##p##solve(morse_sparse_matrix* A, const morse_sparse_options* options,       \
                                          int64_t nrhs, const T* B, int64_t ldb, T* X, int64_t ldx,          \
                                          morse_sparse_result* result)                                       \
    {                                                                                                        \
        return solve_system(A, Precision::of<T>(), options, nrhs, B, ldb, X, ldx, result);                   \
    }                                                                                                        \
    MORSE_API int morse_sparse_##p##precondition(morse_sparse_matrix* A,                                     \
                                                 const morse_sparse_options* options, int64_t count,         \
                                                 const T* R, int64_t ldr, T* Z, int64_t ldz)                 \
    {                                                                                                        \
        return apply_preconditioner(A, Precision::of<T>(), options, count, R, ldr, Z, ldz);                  \
    }                                                                                                        \
    MORSE_API int morse_sparse_##p##eigen(morse_sparse_matrix* A, morse_sparse_matrix* B,                    \
                                          const morse_sparse_options* options, int64_t k, Real<T>* w, T* X,  \
                                          int64_t ldx, morse_sparse_result* result)                          \
    {                                                                                                        \
        return solve_eigenproblem(A, B, Precision::of<T>(), options, k, w, X, ldx, result);                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace morse::sparse {
extern "C" {

MORSE_SPARSE_ENTRIES(s, float)
MORSE_SPARSE_ENTRIES(d, double)
MORSE_SPARSE_ENTRIES(c, ComplexFloat)
MORSE_SPARSE_ENTRIES(z, ComplexDouble)

MORSE_API void morse_sparse_destroy(morse_sparse_matrix* A)
{
    delete reinterpret_cast<SparseMatrix*>(A);
}

MORSE_API const char* morse_sparse_message(void) // NOLINT(modernize-redundant-void-arg)
{
    return last_message;
}

MORSE_API const char* morse_sparse_status_name(int status)
{
    return status_name(status);
}

MORSE_API const char* morse_sparse_method_name(int method)
{
    return method_name(method);
}

MORSE_API const char* morse_sparse_precond_name(int precond)
{
    return precond_name(precond);
}

/// For Fortran: the message, cut or padded with blanks.
MORSE_API void morse_sparse_get_message_(char* text, std::size_t length)
{
    const std::size_t used = std::min(length, std::strlen(last_message));
    std::fill(std::copy_n(last_message, used, text), text + length, ' ');
}
}
} // namespace morse::sparse
