// Everything that the environment decides, read once, at the first call that needs it.
#pragma once

#include "core/scalar.hpp"

namespace morse {

/// In rising order: each processor that runs one also runs those before it.
enum class Isa : unsigned char { Scalar, Portable, Avx2, Avx512 };

const char* isa_name(Isa isa);

inline constexpr Index largest_tile_size = 768;

struct Settings {
    Isa isa;                ///< The best that the processor runs, or MORSE_ISA if that is lower.
    int forced_threads;     ///< MORSE_NUM_THREADS, which may exceed the cores; 0 when unset.
    int blas_threads;       ///< OPENBLAS_NUM_THREADS, or else MKL_NUM_THREADS; 0 when unset.
    int omp_threads;        ///< OMP_NUM_THREADS; 0 when unset.
    bool steers_openmp;     ///< A variable says where the threads of OpenMP run, or how they wait.
    int ranks_on_node;      ///< Processes that an MPI launcher started on this machine; 1 without one.
    int launched_ranks;     ///< Those on all machines; 0 without a launcher, or with MORSE_MPI=0.
    Index ooc_memory;       ///< MORSE_OOC_MEMORY in bytes, or else this rank's share of half the memory.
    const char* ooc_folder; ///< MORSE_OOC_DIR, or else TMPDIR, or else /var/tmp.
    Index omp_stack;        ///< OMP_STACKSIZE in bytes; 0 when unset.
    Index tile_size;        ///< MORSE_TILE_SIZE; 0 when unset.
    int gpus;               ///< MORSE_GPUS; -1 when unset.
    int local_rank;         ///< Among the processes that an MPI launcher started on this machine.
    bool verbose;           ///< MORSE_VERBOSE.
    const char* trace_file; ///< MORSE_TRACE; null when unset.
    Index l2_cache;         ///< Bytes.
};

const Settings& settings();

} // namespace morse
