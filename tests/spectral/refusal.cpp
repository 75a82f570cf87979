#include "spectral/refusal.hpp"

#include <cstdlib>
#include <thread>

namespace {

thread_local bool is_rationed = false;
thread_local int ration = 0;

} // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept
{
    void* memory = nullptr;
    return (is_rationed && ration-- <= 0) || posix_memalign(&memory, alignment, size) != 0 ? nullptr : memory;
}

bool morse::test::refusing_memory(int granted, const std::function<void()>& body)
{
    std::thread([&] {
        is_rationed = true;
        ration = granted;
        body();
        granted = ration;
    }).join();
    return granted < 0;
}
