#include <cstdio>
#include <memory>
#include <numeric>
#include <random>
#include <thread>
#include <ucontext.h>
#include <vector>

#include "cuda_runtime_api.h"

namespace emulated {
namespace {

constexpr std::size_t stack_size = 32 << 10;

/// Threads that have returned no longer count.
struct Barrier {
    unsigned members = 0;
    unsigned waiting = 0;
    unsigned passes = 0;

    void open_if_full()
    {
        if (waiting >= members) {
            waiting = 0;
            ++passes;
        }
    }
};

struct Fiber {
    ucontext_t context;
    const Barrier* barrier = nullptr;
    unsigned pass = 0; ///< The one that it waits for the barrier to leave.
    bool has_ended = false;
};

struct Warp {
    Barrier barrier;
    Lanes values[2]; ///< Passes take turns, since a lane may give its next value before others have read the
                     ///< last.
};

class Block {
public:
    Block(unsigned threads, const std::function<void()>& kernel)
        : kernel_(kernel), fibers_(threads), warps_(threads / 32),
          stacks_(new std::byte[threads * stack_size])
    {
    }

    void run()
    {
        running = this;
        all.members = static_cast<unsigned>(fibers_.size());
        for (std::size_t i = 0; i < fibers_.size(); ++i) {
            fibers_[i] = {};
            getcontext(&fibers_[i].context);
            fibers_[i].context.uc_stack = {
                .ss_sp = &stacks_[i * stack_size], .ss_flags = 0, .ss_size = stack_size};
            fibers_[i].context.uc_link = &scheduler_;
            makecontext(
                &fibers_[i].context, [] { running->be_a_thread(); }, 0);
            warps_[i / 32].barrier.members = 32;
        }
        std::vector<unsigned> warp_order(warps_.size());
        std::iota(warp_order.begin(), warp_order.end(), 0);
        for (std::minstd_rand random(blockIdx.x + 1); all.members > 0; std::this_thread::yield()) {
            bool has_run = false;
            std::shuffle(warp_order.begin(), warp_order.end(), random);
            for (const unsigned warp : warp_order) {
                // A warp may get well ahead of the others.
                for (auto turns = 1 + random() % 4; turns > 0; --turns) {
                    has_run |= run_warp(warp, random() % 32);
                }
            }
            if (!has_run) {
                std::fputs("emulated CUDA: threads wait at different barriers\n", stderr);
                std::abort();
            }
        }
    }

    void wait_at(Barrier& barrier)
    {
        fibers_[current_].barrier = &barrier;
        fibers_[current_].pass = barrier.passes;
        ++barrier.waiting;
        barrier.open_if_full();
        pause();
    }

    void pause() { swapcontext(&fibers_[current_].context, &scheduler_); }
    Warp& warp() { return warps_[current_ / 32]; }
    int lane() const { return static_cast<int>(current_ % 32); }

    static thread_local Block* running;
    Barrier all;

private:
    bool run_warp(unsigned warp, unsigned lane_order)
    {
        bool has_run = false;
        for (unsigned lane = 0; lane < 32; ++lane) {
            current_ = warp * 32 + (lane ^ lane_order);
            if (Fiber& fiber = fibers_[current_];
                !fiber.has_ended && (fiber.barrier == nullptr || fiber.barrier->passes != fiber.pass)) {
                threadIdx = {current_ % blockDim.x, current_ / blockDim.x};
                fiber.barrier = nullptr;
                swapcontext(&scheduler_, &fiber.context);
                has_run = true;
            }
        }
        return has_run;
    }

    void be_a_thread()
    {
        kernel_();
        fibers_[current_].has_ended = true;
        for (Barrier* barrier : {&all, &warp().barrier}) {
            --barrier->members;
            barrier->open_if_full();
        }
    }

    const std::function<void()>& kernel_;
    std::vector<Fiber> fibers_;
    std::vector<Warp> warps_;
    std::unique_ptr<std::byte[]> stacks_;
    ucontext_t scheduler_{};
    unsigned current_ = 0;
};

thread_local Block* Block::running = nullptr;

} // namespace

int lane()
{
    return Block::running->lane();
}

Lanes gather(unsigned long long value)
{
    Warp& warp = Block::running->warp();
    Lanes& values = warp.values[warp.barrier.passes % 2];
    values[static_cast<std::size_t>(lane())] = value;
    __syncwarp();
    return values;
}

void pause()
{
    Block::running->pause();
}

void run_grid(dim3 blocks, dim3 threads, bool are_together, const std::function<void()>& kernel)
{
    const unsigned step = are_together ? blocks.x : 1;
    std::vector<std::jthread> hosts;
    hosts.reserve(step);
    for (unsigned first = 0; first < step; ++first) {
        hosts.emplace_back([=, &kernel] {
            gridDim = blocks;
            blockDim = threads;
            Block block(threads.x * threads.y, kernel);
            for (blockIdx.x = first; blockIdx.x < blocks.x; blockIdx.x += step) {
                block.run();
            }
        });
    }
}

} // namespace emulated

void __syncthreads()
{
    emulated::Block::running->wait_at(emulated::Block::running->all);
}

void __syncwarp()
{
    emulated::Block::running->wait_at(emulated::Block::running->warp().barrier);
}
