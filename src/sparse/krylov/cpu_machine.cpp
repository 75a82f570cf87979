// Passes on the CPU. A thread takes a run of rows through the product and every statement, so each vector
// comes from memory once. Sums are added in an order that the length alone decides.
#include <span>

#include "blas/level3.hpp"
#include "kernels/sparse_vectors.hpp"
#include "runtime/team.hpp"
#include "runtime/threads.hpp"
#include "sparse/krylov/machine.hpp"

namespace morse::sparse {
namespace {

constexpr double bytes_per_nanosecond = 30;

/// Pieces of the rows, each with sums of its own.
struct Chunks {
    Chunks(Index rows, Index least, Index most)
        : n(rows), size(round_up(std::max(least, ceil_div(rows, most)), row_run)), count(ceil_div(rows, size))
    {
    }

    /// Calls body(thread, chunk, first row, end row). A thread gets the same chunks each time.
    template <class Body>
    void for_each(int threads, const Body& body) const
    {
        runtime::parallel_for(threads, threads, [&](Index thread) {
            const runtime::Range own = runtime::share(count, 1, threads, thread);
            for (Index chunk = own.first; chunk < own.first + own.count; ++chunk) {
                body(thread, chunk, chunk * size, std::min(n, (chunk + 1) * size));
            }
        });
    }

    int threads_for(double bytes) const
    {
        return static_cast<int>(std::min<Index>(count, runtime::threads_for(bytes / bytes_per_nanosecond)));
    }

    Index n;
    Index size;
    Index count;
};

template <class T>
class CpuMachine final : public Machine {
public:
    CpuMachine(Index length, Numbering& numbering)
        : Machine(Precision::of<T>(), length), numbering_(numbering), chunks_(length, 512, 512),
          bands_(length, 512, 256), registers_(register_count)
    {
        registers_[register_of_one] = {1, 0};
    }

    std::shared_ptr<void> allocate(Index count) override
    {
        const Index bytes = count * stride * Index{sizeof(T)};
        if (!slab_ || used_ + bytes > slab_->size()) {
            // Vectors of middling length share huge pages.
            constexpr Index two_pages = (Index{4} << 20) - (Index{128} << 10);
            const Index sharing =
                count == 1 && bytes >= two_pages / 64 ? std::max<Index>(1, two_pages / bytes) : 1;
            slab_ = std::make_shared<Array<std::byte>>(std::min<Index>(sharing, 16) * bytes);
            used_ = 0;
        }
        std::shared_ptr<void> memory(slab_, slab_->data() + used_);
        if ((used_ += bytes) == slab_->size()) {
            slab_.reset();
        }
        return memory;
    }

    void load(const void* from, void* to) override { numbering_.to_internal(from, to); }
    void store(const void* from, void* to) override { numbering_.from_internal(from, to); }
    void weigh_by(Map& M) override { weights_ = static_cast<const T*>(M.diagonal()); }

    void run(const Pass& pass, Map* A) override
    {
        if (A != nullptr && (watch_.is_halted() || A->entries() < 0)) {
            apply(*A, {const_cast<void*>(pass.product_from), 1}, pass.product_to);
            A = nullptr;
        }
        resolve(pass);
        if (A != nullptr || step_count_ > 0) {
            run_vectors(pass, A);
        }
        run_instructions(pass, registers_.data(), watch_);
    }

    void apply(Map& A, const Columns& X, void* Y) override
    {
        constexpr Index size = sizeof(T);
        if (watch_.is_halted()) {
            return;
        }
        if (A.entries() >= 0) {
            multiply_stored(A, n, size, X.count, X.data, stride * size, Y, stride * size);
            return;
        }
        for (Index j = 0; j < X.count; ++j) {
            A.apply(static_cast<const T*>(X.data) + j * stride, static_cast<T*>(Y) + j * stride);
        }
    }

    void gram(const Columns& X, const Columns& Y, const Columns& Z, ComplexDouble* G) override
    {
        const Index size = X.count * (Y.count + Z.count);
        // The bands' sums take no more room than the vectors.
        const Chunks bands(n, std::max<Index>(512, 4 * X.count), bands_.count);
        Array<T> sums(bands.count * size);
        bands.for_each(bands.threads_for(block_bytes(X, Y.count + Z.count)),
                       [&](Index /*thread*/, Index band, Index first, Index end) {
                           gram_rows(X, Y, Z, first, end, &sums[band * size]);
                       });
        std::fill_n(G, size, 0);
        for (Index band = 0; band < bands.count; ++band) {
            for (Index i = 0; i < size; ++i) {
                G[i] += ComplexDouble(sums[band * size + i]);
            }
        }
    }

    void mix(const Columns& X, const ComplexDouble* C, const Columns& Y, bool adds) override
    {
        Array<T> factors(X.count * Y.count);
        std::transform(C, C + factors.size(), factors.data(), narrowed<T>);
        const int threads = bands_.threads_for(block_bytes(X, Y.count));
        const Index copy_size = overlap(X, Y) ? copy_stride * X.count : 0;
        Array<T> copies(threads * copy_size);
        bands_.for_each(threads, [&](Index thread, Index /*band*/, Index first, Index end) {
            const runtime::OneThread alone;
            for (Index i = first; i < end; i += block_rows) {
                Matrix<T> from = rows_of(X, i, end);
                if (copy_size > 0) {
                    from = copied(from, &copies[thread * copy_size]);
                }
                blas::gemm<T>(1, from, column_major(factors.data(), X.count, Y.count, X.count), adds ? 1 : 0,
                              rows_of(Y, i, end));
            }
        });
    }

    void start(const Watch& watch) override { watch_ = watch; }
    const Watch& watch() override { return watch_; }
    const Number* registers(int /*count*/) override { return registers_.data(); }
    int lag() const override { return 1; }

private:
    /// Of a block of vectors, so many stay in the cache.
    static constexpr Index block_rows = 3072 / sizeof(T);
    static constexpr Index copy_stride = block_rows + 64 / sizeof(T);

    /// A statement that is due.
    struct Step {
        const Statement* statement;
        int first_sum;
    };

    void resolve(const Pass& pass)
    {
        step_count_ = 0;
        sum_count_ = 0;
        for (const Statement& statement : std::span(pass.statements).first(pass.statement_count)) {
            if (is_due(statement, watch_, registers_.data())) {
                steps_[step_count_++] = {&statement, sum_count_};
                sum_count_ += statement.kind == Statement::Dots ? statement.term_count - 1 : 0;
            }
            for (int t = statement.first_term; t < statement.first_term + statement.term_count; ++t) {
                const Term& term = pass.terms[t];
                terms_[t] = {static_cast<const T*>(term.vector), term.is_weighted ? weights_ : nullptr, T(1),
                             false};
                if (statement.kind == Statement::Sum && statement.serial <= watch_.halted_at) {
                    const T factor = narrowed<T>({registers_[term.scalar].re, registers_[term.scalar].im});
                    terms_[t].factor = term.is_negated ? -factor : factor;
                }
            }
        }
    }

    /// One use of each vector fetches its next run. They take turns, which keeps the memory busy throughout.
    void spread_fetches(std::span<kernels::VectorTerm<T>> terms)
    {
        int vectors = 0;
        for (auto term = terms.begin(); term != terms.end(); ++term) {
            const auto is_same = [&](const auto& other) { return other.x == term->x; };
            if (std::any_of(terms.begin(), term, is_same)) {
                continue;
            }
            auto chosen = term;
            for (auto skipped = vectors++ % std::count_if(term, terms.end(), is_same); skipped > 0;
                 --skipped) {
                chosen = std::find_if(chosen + 1, terms.end(), is_same);
            }
            chosen->fetches = true;
        }
    }

    void run_vectors(const Pass& pass, const Map* A)
    {
        if (n * Index{sizeof(T)} > settings().l2_cache) {
            spread_fetches(std::span(terms_).first(pass.term_count));
        }
        // The sums lie close, since each cache line of them must travel between the threads.
        const Index pitch = sum_count_;
        if (sums_.size() < chunks_.count * pitch) {
            sums_ = Array<ComplexDouble>(chunks_.count * pitch);
        }
        const auto elements =
            static_cast<double>(n * pass.term_count + (A != nullptr ? 2 * A->entries() : 0));
        chunks_.for_each(chunks_.threads_for(elements * sizeof(T)),
                         [&](Index /*thread*/, Index chunk, Index first, Index end) {
                             ComplexDouble* sums = sums_.data() + chunk * pitch;
                             std::fill_n(sums, sum_count_, 0);
                             for (Index i = first; i < end; i += row_run) {
                                 run_rows(pass, A, i, std::min(end, i + row_run), sums);
                             }
                         });
        for (const auto& [statement, first_sum] : std::span(steps_).first(step_count_)) {
            for (int t = 1; statement->kind == Statement::Dots && t < statement->term_count; ++t) {
                ComplexDouble total = 0;
                for (Index chunk = 0; chunk < chunks_.count; ++chunk) {
                    total += sums_[chunk * pitch + first_sum + t - 1];
                }
                registers_[pass.terms[statement->first_term + t].scalar] = {total.real(), total.imag()};
            }
        }
    }

    void run_rows(const Pass& pass, const Map* A, Index first, Index end, ComplexDouble* sums) const
    {
        if (A != nullptr) {
            A->multiply_rows(first, end - first, pass.product_from, static_cast<T*>(pass.product_to) + first);
        }
        for (const auto& [statement, first_sum] : std::span(steps_).first(step_count_)) {
            auto* const target = static_cast<T*>(statement->target);
            const kernels::VectorTerm<T>* terms = terms_ + statement->first_term;
            if (statement->kind == Statement::Dots) {
                kernels_.dots(first, end, terms, statement->term_count, sums + first_sum);
                continue;
            }
            kernels_.sum(first, end, terms, statement->term_count, target);
            for (Index i = first; statement->kind == Statement::Random && i < end; ++i) {
                const auto factor = static_cast<Real<T>>(random_element(statement->seed, i));
                target[i] = statement->term_count > 0 ? factor * target[i] : T(factor);
            }
        }
    }

    Matrix<T> rows_of(const Columns& X, Index first, Index end) const
    {
        return column_major(static_cast<T*>(X.data) + first, std::min(block_rows, end - first), X.count,
                            stride);
    }

    /// Four products cost about as much as moving an element.
    double block_bytes(const Columns& X, Index others) const
    {
        const Index elements = X.count + others + X.count * others / 4;
        return static_cast<double>(n * Index{sizeof(T)}) * static_cast<double>(elements);
    }

    static Matrix<T> copied(const Matrix<T>& X, T* room)
    {
        for (Index j = 0; j < X.cols; ++j) {
            std::copy_n(&X(0, j), X.rows, room + j * copy_stride);
        }
        return column_major(room, X.rows, X.cols, copy_stride);
    }

    void gram_rows(const Columns& X, const Columns& Y, const Columns& Z, Index first, Index end,
                   T* sums) const
    {
        const runtime::OneThread alone;
        const Matrix<T> G = column_major(sums, X.count, Y.count + Z.count, X.count);
        for (Index i = first; i < end; i += block_rows) {
            const Matrix<T> left = rows_of(X, i, end).adjoint();
            const T kept = i == first ? 0 : 1;
            blas::gemm<T>(1, left, rows_of(Y, i, end), kept, G.col_range(0, Y.count));
            if (Z.count > 0) {
                blas::gemm<T>(1, left, rows_of(Z, i, end), kept, G.col_range(Y.count, Z.count));
            }
        }
    }

    const kernels::SparseVectorKernels<T>& kernels_ = kernels::family<kernels::SparseVectorKernels<T>>();
    Numbering& numbering_;
    Chunks chunks_;
    Chunks bands_; ///< For blocks of vectors.
    std::shared_ptr<Array<std::byte>> slab_;
    Index used_ = 0; ///< Of the slab.
    Array<Number> registers_;
    Array<ComplexDouble> sums_;
    Watch watch_;
    const T* weights_ = nullptr;

    Step steps_[Pass::most_statements] = {};
    kernels::VectorTerm<T> terms_[Pass::most_terms] = {};
    int step_count_ = 0;
    int sum_count_ = 0;
};

} // namespace

std::unique_ptr<Machine> make_cpu_machine(Precision precision, Index n, Numbering& numbering)
{
    return precision.visit([&]<class T>(T /*type*/) -> std::unique_ptr<Machine> {
        return std::make_unique<CpuMachine<T>>(n, numbering);
    });
}

void multiply_stored(const Map& A, Index rows, Index element_bytes, Index count, const void* X,
                     Index x_distance, void* Y, Index y_distance)
{
    // The matrix's rows stay in the cache from one vector to the next.
    constexpr Index run = 4 * row_run;
    const Chunks chunks(rows, run, 1024);
    const double bytes =
        static_cast<double>(count * element_bytes) * static_cast<double>(2 * A.entries() + rows);
    chunks.for_each(chunks.threads_for(bytes), [&](Index /*thread*/, Index /*chunk*/, Index first,
                                                   Index end) {
        for (Index i = first; i < end; i += run) {
            for (Index j = 0; j < count; ++j) {
                A.multiply_rows(i, std::min(run, end - i), static_cast<const std::byte*>(X) + j * x_distance,
                                static_cast<std::byte*>(Y) + j * y_distance + i * element_bytes);
            }
        }
    });
}

} // namespace morse::sparse
