#include "simulator.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "simulated_bits.hpp"
#include "simulated_primitives.hpp"
#include "simulated_sparse.hpp"

namespace morse::gpu {
namespace simulated {

Index option(const char* name, Index otherwise)
{
    const char* text = std::getenv((std::string("SIMULATED_GPU_") + name).c_str());
    return text != nullptr ? std::strtol(text, nullptr, 10) : otherwise;
}

void require(bool condition, const char* what)
{
    if (!condition) {
        std::fprintf(stderr, "simulated GPU: expected %s\n", what);
        std::abort();
    }
}

Simulator& Simulator::get()
{
    static auto* const simulator = new Simulator;
    return *simulator;
}

void* Simulator::allocate(int device, Index bytes)
{
    auto* memory = static_cast<std::byte*>(std::malloc(static_cast<std::size_t>(bytes)));
    if (memory != nullptr) {
        std::fill_n(memory, bytes, std::byte{0xff});
        allocations[memory] = {bytes, device};
        used[device] += bytes;
    }
    return memory;
}

void Simulator::release(void* memory)
{
    const auto found = allocations.find(static_cast<std::byte*>(memory));
    require(found != allocations.end(), "a release of live memory");
    used[found->second.device] -= found->second.size;
    allocations.erase(found);
    std::free(memory);
}

int Simulator::owner(const void* address, Index bytes) const
{
    const auto* first = static_cast<const std::byte*>(address);
    const auto after = allocations.upper_bound(first);
    if (after == allocations.begin()) {
        return -2;
    }
    const auto& [start, allocation] = *std::prev(after);
    return first - start + bytes <= allocation.size ? allocation.device : -2;
}

void Simulator::advance(Index count)
{
    for (check_health(); count > 0; --count, check_health()) {
        std::vector<Steps*> able;
        std::copy_if(streams.begin(), streams.end(), std::back_inserter(able), [](const Steps* steps) {
            return !steps->queued.empty() &&
                   (!steps->queued.front().may_run || steps->queued.front().may_run());
        });
        if (able.empty()) {
            return;
        }
        Steps& steps = *able[random() % able.size()];
        if (steps_run++ != fault_at) {
            steps.queued.front().run();
            steps.queued.pop_front();
        }
    }
}

void Simulator::check_health() const
{
    if (fault_at >= 0 && steps_run > fault_at) {
        throw Fault("a simulated fault");
    }
}

namespace {

class SimulatedStream final : public Stream {
public:
    explicit SimulatedStream(int device) : lane_{device, steps_}, typed_(lane_, lane_, lane_, lane_)
    {
        const std::lock_guard lock(all_.mutex);
        all_.streams.push_back(&steps_);
        primitives_ = std::apply([](auto&... each) { return std::tuple(&each...); }, typed_);
    }

    void copy(void* to, Index to_pitch, const void* from, Index from_pitch, Index bytes, Index lines) override
    {
        lane_.queue([=, this] {
            const int target = all_.owner(to, (lines - 1) * to_pitch + bytes);
            const int source = all_.owner(from, (lines - 1) * from_pitch + bytes);
            require(std::max(target, source) == lane_.device && std::min(target, source) < 0,
                    "a copy between host and device");
            for (Index line = 0; line < lines; ++line) {
                std::copy_n(static_cast<const std::byte*>(from) + line * from_pitch, bytes,
                            static_cast<std::byte*>(to) + line * to_pitch);
            }
        });
    }

    std::unique_ptr<SparsePrimitives> open_sparse(Device& /*device*/) override
    {
        return std::make_unique<SimulatedSparse>(lane_);
    }

    void finish() override
    {
        const std::lock_guard lock(all_.mutex);
        for (all_.check_health(); !steps_.queued.empty();) {
            all_.advance(1);
        }
    }

    void run_bits(runtime::BitKernel kernel, const bits::In& A, const bits::In& B,
                  const bits::Out& C) override
    {
        lane_.queue([=, this] { simulated::run_bits(lane_.device, kernel, A, B, C); });
    }

    Index mark() override
    {
        const std::lock_guard lock(all_.mutex);
        require(steps_.marks - steps_.reached < most_marks, "few enough unreached marks");
        lane_.queue([this] { ++steps_.reached; });
        return ++steps_.marks;
    }

    bool has_reached(Index mark) override
    {
        const std::lock_guard lock(all_.mutex);
        // Mostly nothing happens, so that the queues fill.
        all_.advance(all_.random() % 16 == 0 ? static_cast<Index>(all_.random() % 24) : 0);
        return steps_.reached >= mark;
    }

    void wait_for(Stream& other, Index mark) override
    {
        const std::lock_guard lock(all_.mutex);
        const auto& awaited = static_cast<SimulatedStream&>(other);
        require(awaited.lane_.device == lane_.device && mark <= awaited.steps_.marks &&
                    mark > awaited.steps_.marks - most_marks,
                "a recent mark of the same device");
        steps_.queued.push_back({[] {}, [&awaited, mark] { return awaited.steps_.reached >= mark; }});
    }

private:
    Simulator& all_ = Simulator::get();
    Steps steps_;
    Lane lane_;
    std::tuple<SimulatedPrimitives<float>, SimulatedPrimitives<double>, SimulatedPrimitives<ComplexFloat>,
               SimulatedPrimitives<ComplexDouble>>
        typed_;
};

class SimulatedDevice final : public Device {
public:
    explicit SimulatedDevice(int ordinal) : ordinal_(ordinal) {}

    runtime::GpuProperties properties() const override
    {
        runtime::GpuProperties properties{"", memory_, rate_, rate_};
        std::snprintf(properties.name, sizeof properties.name, "simulated device %d", ordinal_);
        return properties;
    }

    bool is_intact() override { return true; }

    void finish() override
    {
        const std::lock_guard lock(all_.mutex);
        all_.advance(std::numeric_limits<Index>::max());
    }

    std::unique_ptr<Stream> make_stream(Stream::Kind /*kind*/) override
    {
        return std::make_unique<SimulatedStream>(ordinal_);
    }

    Index free_memory() override
    {
        const std::lock_guard lock(all_.mutex);
        return memory_ - all_.used[ordinal_];
    }

    void* allocate(Index bytes) override
    {
        const std::lock_guard lock(all_.mutex);
        all_.check_health();
        return bytes > free_memory() || is_refused() ? nullptr : all_.allocate(ordinal_, bytes);
    }

    void release(void* memory) noexcept override
    {
        const std::lock_guard lock(all_.mutex);
        all_.release(memory);
    }

    void* allocate_pinned(Index bytes) override
    {
        const std::lock_guard lock(all_.mutex);
        return bytes > 4096 && is_refused() ? nullptr : all_.allocate(Simulator::pinned, bytes);
    }

private:
    bool is_refused() { return static_cast<Index>(all_.random() % 100) < refusals_; }

    Simulator& all_ = Simulator::get();
    int ordinal_;
    Index memory_ = option("MEMORY", Index{1} << 30);
    Index refusals_ = option("REFUSALS", 0); ///< Per cent.
    double rate_ = static_cast<double>(option("RATE", 50000));
};

} // namespace
} // namespace simulated

int device_count()
{
    return static_cast<int>(simulated::option("COUNT", 4));
}

std::unique_ptr<Device> open_device(int ordinal)
{
    return std::make_unique<simulated::SimulatedDevice>(ordinal);
}

int device_holding(const void* address)
{
    simulated::Simulator& all = simulated::Simulator::get();
    const std::lock_guard lock(all.mutex);
    return std::max(all.owner(address, 1), -1);
}

} // namespace morse::gpu

// For tests, which stand in for a host with device data of its own, and look at what the executor did.

extern "C" void* morse_gpu_plugin_simulated_allocate(morse::Index bytes)
{
    return morse::gpu::simulated::Simulator::get().allocate(0, bytes);
}

extern "C" morse::Index morse_gpu_plugin_simulated_memory_in_use(int device)
{
    return morse::gpu::simulated::Simulator::get().used[device];
}
