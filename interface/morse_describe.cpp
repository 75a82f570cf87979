#include "morse.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>

#include "core/settings.hpp"
#include "runtime/gpus.hpp"
#include "runtime/threads.hpp"
#include "tile/gpu_choice.hpp"

namespace morse {
namespace {

/// Fills the caller's buffer as far as it goes, and counts the rest.
class Description {
public:
    Description(char* text, std::size_t size) : text_(text), size_(text != nullptr ? size : 0) {}

    __attribute__((format(printf, 2, 3))) void add(const char* format, ...)
    {
        const std::size_t used = std::min(length_, size_);
        std::va_list arguments;
        va_start(arguments, format);
        length_ += static_cast<std::size_t>(std::vsnprintf(text_ + used, size_ - used, format, arguments));
        va_end(arguments);
    }

    /// A setting whose value is 0 when the environment does not give it.
    void add_setting(const char* name, Index value, const char* unit = "")
    {
        if (value > 0) {
            add("%s: %td%s\n", name, value, unit);
        } else {
            add("%s: unset\n", name);
        }
    }

    [[nodiscard]] std::size_t length() const { return length_; }

private:
    char* text_;
    std::size_t size_;
    std::size_t length_ = 0;
};

void describe_gpus(Description& description)
{
    const int wanted = settings().gpus;
    if (wanted == 0) {
        description.add("MORSE_GPUS: 0\nGPUs: none are looked for\n");
        return;
    }
    description.add_setting("MORSE_GPUS", wanted);
    runtime::GpuReport report = runtime::open_gpus(std::max(wanted, 1));
    if (report.count == 0) {
        // A line has one colon.
        std::ranges::replace(report.why_none, ':', ',');
        description.add("GPUs: none (%s)\n", report.why_none);
        return;
    }
    description.add("GPUs: %d, the first a %s with %td MiB\n", report.count, report.first.name,
                    report.first.memory >> 20);
    if (wanted > 0 || !tile::offloads_by_default) {
        description.add("offload: %s\n", wanted > 0
                                             ? "every call above the small orders, as MORSE_GPUS is set"
                                             : "off until MORSE_GPUS is set");
    } else if (const Index order = tile::least_order_for_gpu(runtime::available_threads(), report.first);
               order > 0) {
        description.add("offload: by the cost model, which takes dgemm from order %td\n", order);
    } else {
        description.add("offload: by the cost model, which finds the CPU faster for dgemm\n");
    }
}

} // namespace
} // namespace morse

size_t MORSE_Describe(char* text, size_t size)
{
    int major = 0;
    int minor = 0;
    int patch = 0;
    MORSE_Version(&major, &minor, &patch);
    const morse::Settings& settings = morse::settings();

    morse::Description description(text, size);
    description.add("version: %d.%d.%d\n", major, minor, patch);
    description.add("instruction set (MORSE_ISA): %s\n", morse::isa_name(settings.isa));
    description.add("threads: %d\n", morse::runtime::available_threads());
    description.add("L2 cache: %td KiB\n", settings.l2_cache >> 10);
    description.add("MPI ranks on this node: %d\n", settings.ranks_on_node);
    morse::describe_gpus(description);
    description.add_setting("MORSE_NUM_THREADS", settings.forced_threads);
    description.add_setting("MORSE_TILE_SIZE", settings.tile_size);
    description.add("MORSE_VERBOSE: %s\n", settings.verbose ? "on" : "off");
    description.add("MORSE_TRACE: %s\n", settings.trace_file != nullptr ? settings.trace_file : "unset");
    description.add_setting("MPI ranks in all (MORSE_MPI)", settings.launched_ranks);
    description.add_setting("MORSE_OOC_MEMORY", settings.ooc_memory >> 20, " MiB");
    description.add("MORSE_OOC_DIR: %s\n", settings.ooc_folder);
    description.add_setting("OPENBLAS_NUM_THREADS or MKL_NUM_THREADS", settings.blas_threads);
    description.add_setting("OMP_NUM_THREADS", settings.omp_threads);
    description.add_setting("OMP_STACKSIZE", settings.omp_stack, " bytes");
    return description.length();
}
