// Passes on a GPU. Vectors, registers and the watch stay there; the host only queues work, and looks now and
// then.
#include "core/settings.hpp"
#include "runtime/gpus.hpp"
#include "sparse/krylov/device.hpp"

namespace morse::sparse {
namespace {

using Request = DeviceRequest;

/// The way to one device.
struct Link {
    gpu::SparseSite* site = nullptr;
    Precision precision{};

    static Link to(const void* address, Precision precision)
    {
        Request request{nullptr, precision, Request::Choose{address}};
        check(runtime::serve_sparse(request));
        return {request.site, precision};
    }

    static void check(std::optional<runtime::Outcome> outcome)
    {
        if (outcome == runtime::Outcome::NoMemory) {
            throw failure(Status::NoMemory, "memory was refused on the GPU");
        }
        if (!outcome && settings().gpus == 0) {
            throw failure(Status::GpuFailed, "no GPU: MORSE_GPUS is 0");
        }
        if (outcome != runtime::Outcome::Done) {
            throw failure(Status::GpuFailed, "%s: %.200s", outcome ? "the GPU has failed" : "no GPU",
                          runtime::open_gpus(1).why_none);
        }
    }

    std::optional<runtime::Outcome> try_to(const decltype(Request::job)& job) const
    {
        Request request{site, precision, job};
        return runtime::serve_sparse(request);
    }
    void ask(const decltype(Request::job)& job) const { check(try_to(job)); }
    void copy(const void* from, void* to, Index bytes) const { ask(Request::Copy{from, to, bytes}); }

    std::shared_ptr<void> allocate(Index bytes) const
    {
        void* memory = nullptr;
        ask(Request::Allocate{bytes, &memory});
        return {memory, [link = *this](void* own) { link.try_to(Request::Release{own}); }};
    }

    std::shared_ptr<gpu::DeviceMatrix> upload(const CsrView& A) const
    {
        gpu::DeviceMatrix* made = nullptr;
        ask(Request::Upload{A, &made});
        return {made, [link = *this](gpu::DeviceMatrix* own) { link.try_to(Request::Discard{own}); }};
    }
};

/// A map on a device: a diagonal, the stages of a recipe, a relaxation, or nothing if the host must apply it.
class Resident {
public:
    Resident(const Link& link, const Map& map, Index n) : link_(link)
    {
        if (map.diagonal() != nullptr) {
            diagonal = keep(map.diagonal(), n * link.precision.bytes());
        }
        const RecipeView recipe = map.diagonal() != nullptr ? RecipeView() : map.recipe();
        if (recipe.relaxation) {
            take_relaxation(recipe.matrices[0], *recipe.relaxation);
        } else {
            take_stages(recipe);
        }
    }

    const void* diagonal = nullptr;

    bool is_on(const Link& link) const { return link.site == link_.site; }
    bool has_recipe() const { return !stages_.empty() || relax_; }

    void apply(const void* x, void* y)
    {
        if (relax_) {
            relax_->r = x;
            relax_->z = y;
            link_.ask(*relax_);
            return;
        }
        vectors_[0] = const_cast<void*>(x);
        vectors_[1] = y;
        for (const Stage<double>& stage : stages_) {
            link_.ask(Request::Apply{matrices_[stage.matrix].get(), stage.kind, vectors_[stage.from],
                                     vectors_[stage.to]});
        }
    }

private:
    /// Without a source it holds anything.
    void* keep(const void* source, Index bytes)
    {
        void* memory = memory_.emplace_back(link_.allocate(bytes)).get();
        if (source != nullptr) {
            link_.copy(source, memory, bytes);
        }
        return memory;
    }

    void take_stages(const RecipeView& recipe)
    {
        std::vector<Index> lengths(2);
        for (const Stage<double>& stage : recipe.stages) {
            lengths.resize(std::max<std::size_t>(lengths.size(), stage.to + 1));
            lengths[stage.to] = std::max(lengths[stage.to], recipe.matrices[stage.matrix].rows);
        }
        vectors_.resize(lengths.size());
        for (std::size_t i = 2; i < lengths.size(); ++i) {
            vectors_[i] = keep(nullptr, lengths[i] * link_.precision.bytes());
        }
        matrices_.resize(recipe.matrices.size());
        for (const Stage<double>& stage : recipe.stages) {
            if (!matrices_[stage.matrix]) {
                matrices_[stage.matrix] = link_.upload(recipe.matrices[stage.matrix]);
            }
        }
        stages_ = recipe.stages;
    }

    void take_relaxation(const CsrView& A, const Relaxation& blocks)
    {
        const Index bytes = link_.precision.bytes();
        const Index entries = A.starts[A.rows];
        const Index span = std::min(A.rows, blocks.block_size + blocks.overlap);
        const Index teams = std::min<Index>(ceil_div(A.rows, span), 2048);
        const CsrView there{A.rows, A.cols,
                            static_cast<Index*>(keep(A.starts, (A.rows + 1) * Index{sizeof(Index)})),
                            static_cast<Column*>(keep(A.columns, entries * Index{sizeof(Column)})),
                            keep(A.values, entries * bytes)};
        relax_ = {there, blocks, nullptr, nullptr, keep(nullptr, 3 * teams * span * bytes), teams};
    }

    Link link_;
    std::vector<std::shared_ptr<void>> memory_;
    std::vector<std::shared_ptr<gpu::DeviceMatrix>> matrices_;
    std::vector<Stage<double>> stages_;
    std::vector<void*> vectors_;
    std::optional<Request::Relax> relax_;
};

class GpuMachine final : public Machine {
public:
    GpuMachine(const Link& link, Index length)
        : Machine(link.precision, length), link_(link), memory_(link.allocate(sizeof(Control))),
          control_(static_cast<Control*>(memory_.get())), registers_(register_count, Number{1, 0})
    {
        constexpr unsigned none = 0;
        link_.copy(&none, &control_->finished_blocks, sizeof none);
        link_.copy(registers_.data(), control_->registers, sizeof control_->registers);
    }

    std::shared_ptr<void> allocate(Index count) override
    {
        return link_.allocate(count * stride * precision.bytes());
    }
    void load(const void* from, void* to) override { link_.copy(from, to, n * precision.bytes()); }
    void store(const void* from, void* to) override
    {
        load(from, to);
        watch();
    }
    void weigh_by(Map& M) override { weights_ = resident(M).diagonal; }

    void run(const Pass& pass, Map* A) override
    {
        if (A != nullptr) {
            apply(*A, {const_cast<void*>(pass.product_from), 1}, pass.product_to);
        }
        if (pass.statement_count > 0 || pass.instruction_count > 0) {
            link_.ask(Request::Run{&pass, n, weights_, control_});
        }
    }

    void apply(Map& A, const Columns& X, void* Y) override
    {
        Resident& there = resident(A);
        for (Index j = 0; j < X.count; ++j) {
            const void* x = static_cast<std::byte*>(X.data) + j * stride * precision.bytes();
            void* y = static_cast<std::byte*>(Y) + j * stride * precision.bytes();
            if (there.has_recipe()) {
                there.apply(x, y);
            } else if (!watch().is_halted()) {
                apply_on_host(A, x, y);
            }
        }
    }

    void gram(const Columns& X, const Columns& Y, const Columns& Z, ComplexDouble* G) override
    {
        const Index size = X.count * (Y.count + Z.count);
        auto* const small = static_cast<std::byte*>(small_.with(link_, size * precision.bytes()));
        link_.ask(Request::Multiply{Request::Multiply::Gram, n, stride, X, Y, small});
        if (Z.count > 0) {
            link_.ask(Request::Multiply{Request::Multiply::Gram, n, stride, X, Z,
                                        small + X.count * Y.count * precision.bytes()});
        }
        precision.visit([&]<class T>(T /*type*/) {
            Array<T> fetched(size);
            link_.copy(small, fetched.data(), size * precision.bytes());
            std::copy(fetched.begin(), fetched.end(), G);
        });
    }

    void mix(const Columns& X, const ComplexDouble* C, const Columns& Y, bool adds) override
    {
        const Index size = X.count * Y.count;
        void* const small = small_.with(link_, size * precision.bytes());
        precision.visit([&]<class T>(T /*type*/) {
            Array<T> factors(size);
            std::transform(C, C + size, factors.data(), narrowed<T>);
            link_.copy(factors.data(), small, size * precision.bytes());
        });
        Columns from = X;
        if (overlap(X, Y)) {
            const Index bytes = ((X.count - 1) * stride + n) * precision.bytes();
            from.data = spare_.with(link_, bytes);
            link_.copy(X.data, from.data, bytes);
        }
        link_.ask(Request::Multiply{adds ? Request::Multiply::AddMix : Request::Multiply::Mix, n, stride,
                                    from, Y, small});
    }

    void start(const Watch& watch) override { link_.copy(&watch, &control_->watch, sizeof watch); }

    const Watch& watch() override
    {
        link_.copy(&control_->watch, &watch_, sizeof watch_);
        return watch_;
    }

    const Number* registers(int count) override
    {
        link_.copy(control_->registers, registers_.data(), count * Index{sizeof(Number)});
        return registers_.data();
    }

    int lag() const override { return 8; }

private:
    /// Device memory that grows.
    class Room {
    public:
        void* with(const Link& link, Index bytes)
        {
            if (bytes > size_) {
                size_ = 0;
                memory_.reset();
                memory_ = link.allocate(bytes);
                size_ = bytes;
            }
            return memory_.get();
        }

    private:
        std::shared_ptr<void> memory_;
        Index size_ = 0;
    };

    Resident& resident(Map& map)
    {
        if (!map.on_device || !static_cast<Resident*>(map.on_device.get())->is_on(link_)) {
            map.on_device = std::make_shared<Resident>(link_, map, n);
        }
        return *static_cast<Resident*>(map.on_device.get());
    }

    void apply_on_host(Map& A, const void* x, void* y)
    {
        const Index bytes = stride * precision.bytes();
        if (on_host_.empty()) {
            on_host_ = Array<std::byte>(2 * bytes);
        }
        load(x, on_host_.data());
        A.apply(on_host_.data(), &on_host_[bytes]);
        load(&on_host_[bytes], y);
    }

    Link link_;
    std::shared_ptr<void> memory_;
    Control* control_;
    const void* weights_ = nullptr;
    Room small_;
    Room spare_;
    Watch watch_;
    Array<Number> registers_;
    Array<std::byte> on_host_;
};

} // namespace

std::unique_ptr<Machine> make_gpu_machine(Precision precision, Index n, const void* address)
{
    return std::make_unique<GpuMachine>(Link::to(address, precision), n);
}

Array<std::byte> fetch_from_device(const void* address, Index bytes)
{
    Array<std::byte> copy(bytes);
    Link::to(address, {}).copy(address, copy.data(), bytes);
    return copy;
}

} // namespace morse::sparse
