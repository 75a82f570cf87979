#include "core/settings.hpp"

#include <atomic>
#include <cctype>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <pthread.h>
#include <strings.h>
#include <unistd.h>

#include "core/verbose.hpp"

namespace morse {
namespace {

constexpr Index most_threads = 1024;
constexpr Index most_gpus = 64;

Settings current;
std::atomic<bool> is_read{false};

/// The variable's value, or null when it is unset or empty.
const char* variable(const char* name)
{
    const char* text = std::getenv(name);
    return text != nullptr && *text != '\0' ? text : nullptr;
}

const char* skip_blanks(const char* text)
{
    while (std::isspace(static_cast<unsigned char>(*text)) != 0) {
        ++text;
    }
    return text;
}

/// The number that starts `text`, or 0. `rest` is left at what follows it.
Index leading_number(const char* text, const char*& rest)
{
    char* end = nullptr;
    const long number = std::strtol(text, &end, 10);
    rest = skip_blanks(end);
    return std::max(number, 0L);
}

/// One of our own numbers, where a mistake deserves a message. Unset, it is one less than `least`.
Index own_number(const char* name, Index most, Index least = 1)
{
    const char* text = variable(name);
    if (text == nullptr) {
        return least - 1;
    }
    const char* rest = nullptr;
    const Index number = leading_number(text, rest);
    if (*rest != '\0' || number < least || number > most || std::strpbrk(text, "0123456789") == nullptr ||
        std::strchr(text, '-') != nullptr) {
        log_line("ignoring %s=%s: expected a whole number from %td to %td", name, text, least, most);
        return least - 1;
    }
    return number;
}

/// The first count that one of these variables of other software gives. Lists give their first entry.
int foreign_count(std::initializer_list<const char*> names)
{
    for (const char* name : names) {
        const char* text = variable(name);
        const char* rest = nullptr;
        if (const Index number = text != nullptr ? leading_number(text, rest) : 0; number > 0) {
            return static_cast<int>(std::min(number, most_threads));
        }
    }
    return 0;
}

bool steers_openmp()
{
    const auto names = {"OMP_WAIT_POLICY",  "OMP_PROC_BIND",     "OMP_PLACES",
                        "OMP_THREAD_LIMIT", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
    return std::ranges::any_of(names, [](const char* name) { return variable(name) != nullptr; });
}

Index omp_stack_bytes()
{
    const char* text = variable("OMP_STACKSIZE");
    if (text == nullptr) {
        return 0;
    }
    const char* unit = nullptr;
    const Index number = std::min(leading_number(text, unit), Index{1} << 32);
    switch (std::tolower(static_cast<unsigned char>(*unit))) {
    case 'b':
        return number;
    case 'm':
        return number << 20;
    case 'g':
        return number << 30;
    default:
        return number << 10;
    }
}

Isa best_isa()
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
        return Isa::Avx512;
    }
    if (avx2) {
        return Isa::Avx2;
    }
    return __builtin_cpu_supports("ssse3") ? Isa::Portable : Isa::Scalar;
#else
    return Isa::Portable;
#endif
}

Isa chosen_isa()
{
    const Isa best = best_isa();
    const char* text = variable("MORSE_ISA");
    if (text == nullptr) {
        return best;
    }
    for (const Isa isa : {Isa::Scalar, Isa::Portable, Isa::Avx2, Isa::Avx512}) {
        if (strcasecmp(text, isa_name(isa)) == 0) {
            if (isa > best) {
                log_line("ignoring MORSE_ISA=%s: this processor runs at most %s", text, isa_name(best));
            }
            return std::min(isa, best);
        }
    }
    log_line("ignoring MORSE_ISA=%s: expected avx512, avx2, portable or scalar", text);
    return best;
}

/// A copy, since the host may change its environment. A privileged program writes no file for its user.
const char* first_path(std::initializer_list<const char*> names, const char* otherwise)
{
    for (const char* name : names) {
        if (const char* path = secure_getenv(name); path != nullptr && *path != '\0') {
            return strdup(path);
        }
    }
    return otherwise;
}

int launched_ranks()
{
    if (const char* wanted = variable("MORSE_MPI"); wanted != nullptr && std::strcmp(wanted, "0") == 0) {
        return 0;
    }
    const int ranks = foreign_count({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"});
    return ranks == 0 && variable("PMIX_RANK") != nullptr ? foreign_count({"SLURM_STEP_NUM_TASKS"}) : ranks;
}

Index ooc_memory_bytes(int ranks_on_node)
{
    const Index mebibytes = own_number("MORSE_OOC_MEMORY", INT_MAX);
    return mebibytes > 0 ? mebibytes << 20
                         : sysconf(_SC_PHYS_PAGES) / 2 / ranks_on_node * sysconf(_SC_PAGESIZE);
}

Index l2_cache_bytes()
{
    const Index reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
    return reported > 0 ? reported : Index{512} << 10;
}

void read_settings()
{
    const int host_errno = errno;
    const char* verbose = variable("MORSE_VERBOSE");
    const int ranks_on_node =
        std::max(1, foreign_count({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                   "MV2_COMM_WORLD_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"}));
    current = {
        .isa = chosen_isa(),
        .forced_threads = static_cast<int>(own_number("MORSE_NUM_THREADS", most_threads)),
        .blas_threads = foreign_count({"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"}),
        .omp_threads = foreign_count({"OMP_NUM_THREADS"}),
        .steers_openmp = steers_openmp(),
        .ranks_on_node = ranks_on_node,
        .launched_ranks = launched_ranks(),
        .ooc_memory = ooc_memory_bytes(ranks_on_node),
        .ooc_folder = first_path({"MORSE_OOC_DIR", "TMPDIR"}, "/var/tmp"),
        .omp_stack = omp_stack_bytes(),
        .tile_size = own_number("MORSE_TILE_SIZE", largest_tile_size),
        .gpus = static_cast<int>(own_number("MORSE_GPUS", most_gpus, 0)),
        .local_rank = foreign_count(
            {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}),
        .verbose = verbose != nullptr && strcasecmp(verbose, "0") != 0,
        .trace_file = first_path({"MORSE_TRACE"}, nullptr),
        .l2_cache = l2_cache_bytes(),
    };
    if (current.verbose) {
        log_line("isa=%s", isa_name(current.isa));
    }
    errno = host_errno;
    is_read.store(true, std::memory_order_release);
}

} // namespace

const char* isa_name(Isa isa)
{
    constexpr const char* names[] = {"scalar", "portable", "avx2", "avx512"};
    return names[static_cast<int>(isa)];
}

const Settings& settings()
{
    if (!is_read.load(std::memory_order_acquire)) [[unlikely]] {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, read_settings);
    }
    return current;
}

} // namespace morse
