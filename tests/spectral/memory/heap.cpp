#include "spectral/memory/heap.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <stdexcept>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* __libc_memalign(std::size_t alignment, std::size_t size);
extern "C" void __libc_free(void* memory);

namespace {

struct Block {
    void* memory;
    std::size_t bytes;
};

std::mutex ledger;
std::array<Block, 256> blocks;
std::size_t held = 0;
std::size_t peak = 0;
std::atomic<bool> is_counting = false;

thread_local bool is_refusing = false;
thread_local int refusals = 0;

void replace(const void* memory, Block successor)
{
    const std::lock_guard lock(ledger);
    for (Block& block : blocks) {
        if (block.memory == memory) {
            held += successor.bytes - block.bytes;
            peak = std::max(peak, held);
            block = successor;
            return;
        }
    }
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" void* malloc(std::size_t size) noexcept
{
    refusals += is_refusing ? 1 : 0;
    return is_refusing ? nullptr : __libc_malloc(size);
}

extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept
{
    void* const memory = __libc_memalign(alignment, size);
    if (is_counting && memory != nullptr) {
        replace(nullptr, {memory, size});
    }
    return memory;
}

extern "C" void free(void* memory) noexcept
{
    if (is_counting) {
        replace(memory, {});
    }
    __libc_free(memory);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

std::size_t morse::test::scratch_peak(const std::function<void()>& body)
{
    int ends[2];
    if (pipe(ends) != 0) {
        throw std::runtime_error("no pipe");
    }
    const pid_t child = fork();
    if (child == 0) {
        is_counting = true;
        // The forking thread may have kept some.
        std::thread(body).join();
        _exit(write(ends[1], &peak, sizeof peak) == sizeof peak ? 0 : 1);
    }
    close(ends[1]);
    std::size_t bytes = 0;
    const bool has_answered = read(ends[0], &bytes, sizeof bytes) == sizeof bytes;
    close(ends[0]);
    if (waitpid(child, nullptr, 0) != child || !has_answered) {
        throw std::runtime_error("the call has failed");
    }
    return bytes;
}

int morse::test::refusing_malloc(const std::function<void()>& body)
{
    refusals = 0;
    is_refusing = true;
    body();
    is_refusing = false;
    return refusals;
}
