#include "gpu/sparse.hpp"

namespace morse::gpu {
namespace {

using Request = sparse::DeviceRequest;

struct Server {
    SparseSite& site;
    sparse::Precision precision;
    Stream& stream = *site.stream;

    void operator()(const Request::Choose& /*job*/) const
    {
        if (!site.device.is_intact()) {
            throw Fault("the program has reset the device");
        }
        site.device.finish();
    }

    void operator()(const Request::Allocate& job) const
    {
        *job.memory = require_memory(site.device, job.bytes).release();
    }

    void operator()(const Request::Release& job) const
    {
        stream.finish();
        site.device.release(job.memory);
    }

    void operator()(const Request::Copy& job) const
    {
        const int source = device_holding(job.from);
        if (source < 0 || source != device_holding(job.to)) {
            stream.copy(job.to, job.bytes, job.from, job.bytes, job.bytes, 1);
            stream.finish();
            return;
        }
        precision.visit([&]<class T>(T /*type*/) {
            const Index count = job.bytes / Index{sizeof(T)};
            stream.primitives<T>().assign(column_major(static_cast<const T*>(job.from), count, 1, count),
                                          column_major(static_cast<T*>(job.to), count, 1, count), {});
        });
    }

    void operator()(const Request::Upload& job) const
    {
        sparse::CsrView A = job.A;
        // An empty matrix gets a stored zero.
        std::vector<Index> starts;
        constexpr sparse::Column first = 0;
        constexpr ComplexDouble zero = 0;
        if (A.starts[A.rows] == 0) {
            starts.assign(static_cast<std::size_t>(A.rows + 1), 1);
            starts[0] = 0;
            A = {A.rows, A.cols, starts.data(), &first, &zero};
        }
        const Index entries = A.starts[A.rows];
        const bool is_wide = entries >= std::numeric_limits<std::int32_t>::max();
        *job.made =
            site.primitives
                ->adopt(
                    {precision, A.rows, A.cols, entries, is_wide,
                     is_wide ? send(A.starts, 8 * (A.rows + 1)) : send_as<std::int32_t>(A.starts, A.rows + 1),
                     is_wide ? send_as<std::int64_t>(A.columns, entries) : send(A.columns, 4 * entries),
                     send(A.values, entries * precision.bytes())})
                .release();
    }

    void operator()(const Request::Discard& job) const
    {
        stream.finish();
        delete job.A;
    }

    void operator()(const Request::Apply& job) const { job.A->apply(job.kind, job.x, job.y); }
    void operator()(const Request::Run& job) const { site.primitives->run(precision, job); }
    void operator()(const Request::Relax& job) const { site.primitives->relax(precision, job); }

    void operator()(const Request::Multiply& job) const
    {
        precision.visit([&]<class T>(T /*type*/) {
            const Matrix<T> X = column_major(static_cast<T*>(job.X.data), job.n, job.X.count, job.stride);
            const Matrix<T> Y = column_major(static_cast<T*>(job.Y.data), job.n, job.Y.count, job.stride);
            const Matrix<T> small = column_major(static_cast<T*>(job.small), X.cols, Y.cols, X.cols);
            if (job.kind == Request::Multiply::Gram) {
                stream.primitives<T>().gemm(1, is_complex<T> ? X.adjoint() : X.transposed(), Y, 0, small);
            } else {
                stream.primitives<T>().gemm(1, X, small, job.kind == Request::Multiply::AddMix ? 1 : 0, Y);
            }
        });
    }

    DeviceMemory send(const void* from, Index bytes) const
    {
        DeviceMemory memory = require_memory(site.device, bytes);
        (*this)(Request::Copy{from, memory.get(), bytes});
        return memory;
    }

    template <class To, class From>
    DeviceMemory send_as(const From* from, Index count) const
    {
        return send(std::vector<To>(from, from + count).data(), count * Index{sizeof(To)});
    }
};

} // namespace

void serve(const Request& request)
{
    std::visit(Server{*request.site, request.precision}, request.job);
}

DeviceMemory require_memory(Device& device, Index bytes)
{
    DeviceMemory memory = allocate(device, std::max<Index>(bytes, 16));
    if (!memory) {
        throw std::bad_alloc();
    }
    return memory;
}

} // namespace morse::gpu
