// Usage: morse_differential SEED ROUNDS [PART OF A NAME]. It prints each call on which the libraries differ.
#include <dlfcn.h>
#include <fnmatch.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "comparison.hpp"

namespace morse::test {
namespace {

/// What is ours, but is tested elsewhere.
constexpr const char* exempt[] = {
    // Our own interfaces, and what handles letters and errors: tests/tile/, tests/process/ and the like.
    "@(morse|MORSE|RUNTIME)_*|*xerbla*|lsame",
    // The reference lacks these. tests/interface/ has their oracles.
    "?@(axpby|gemmt|gemmtr|[io]matcopy|gemm_batch|gemm_batch_strided)",
};

/// The system's libraries, bound to each other and not to ours.
void* reference(const char* name)
{
    static void* const libraries = [] {
        Lmid_t space = LM_ID_NEWLM;
        void* library = nullptr;
        for (const char* path : {MORSE_REFERENCES}) {
            library = dlmopen(space, path, RTLD_NOW);
            if (library == nullptr || dlinfo(library, RTLD_DI_LMID, &space) != 0) {
                std::puts(dlerror());
                std::exit(1);
            }
        }
        return library;
    }();
    return dlsym(libraries, name);
}

/// An exported name, taken apart.
struct Name {
    explicit Name(std::string_view text)
    {
        const auto drop_prefix = [&text](std::string_view prefix) {
            const bool has_it = text.starts_with(prefix);
            text.remove_prefix(has_it ? prefix.size() : 0);
            return has_it;
        };
        const auto drop_suffix = [&text](std::string_view suffix) {
            const bool has_it = text.ends_with(suffix);
            text.remove_suffix(has_it ? suffix.size() : 0);
            return has_it;
        };
        form = drop_prefix("cblas_") ? Form::Cblas : drop_prefix("LAPACKE_") ? Form::Lapacke : Form::Fortran;
        has_result_argument = drop_suffix("_sub") || drop_suffix("sub_");
        drop_suffix("_work");
        drop_suffix("_");
        routine = text;
    }

    std::string routine;
    Form form;
    bool has_result_argument;
};

struct Subject {
    Family family;
    Precision precision;
};

std::optional<Subject> subject_for(const std::string& routine)
{
    for (const auto& families : {blas_families(), lapack_families(), spectral_families()}) {
        for (const Family& family : families) {
            for (const char letter : family.letters) {
                const std::string names = Precision{letter}.spell(' ' + std::string(family.names) + ' ');
                if (names.find(' ' + routine + ' ') != std::string::npos) {
                    return Subject{family, {letter}};
                }
            }
        }
    }
    return std::nullopt;
}

bool is_exempt(const std::string& routine)
{
    return std::any_of(std::begin(exempt), std::end(exempt), [&](const std::string& patterns) {
        return fnmatch(("@(" + patterns + ")").c_str(), routine.c_str(), FNM_EXTMATCH) == 0;
    });
}

Special special_for(const Family& family, Random& random)
{
    const Special special =
        random.among({Special::None, Special::None, Special::None, Special::Zeros, Special::Huge,
                      Special::Tiny, Special::NaN, Special::Infinity, Special::Singular});
    if (special == Special::Infinity && family.spread != Spread::Exact) {
        return Special::NaN;
    }
    return special == Special::Singular && !family.may_be_singular ? Special::None : special;
}

/// Stops at the first call that fails.
bool agrees(const char* symbol, const Subject& subject, std::uint64_t seed, long rounds)
{
    const Name name(symbol);
    void* ours = dlsym(RTLD_DEFAULT, symbol);
    void* theirs = reference(symbol);
    if (ours == nullptr || theirs == nullptr) {
        std::printf("%s is missing from a library\n", symbol);
        return false;
    }
    for (const char letter : std::string_view(symbol)) {
        seed = Random(seed + static_cast<unsigned char>(letter)).bits();
    }
    Random random(seed);
    for (long round = 0; round < rounds; ++round) {
        const Special special = special_for(subject.family, random);
        Case c(name.routine, subject.precision, name.form, name.has_result_argument, special, random.bits());
        subject.family.draw(c);
        c.finish();
        if (const std::string text = difference(c, subject.family.spread, ours, theirs); !text.empty()) {
            std::printf("%s %s: %s\n", symbol, c.description().c_str(), text.c_str());
            return false;
        }
    }
    return true;
}

/// In a child process, so that a crash is put down to its routine.
bool agrees_in_child(const char* symbol, const Subject& subject, std::uint64_t seed, long rounds)
{
    reference(symbol);
    const pid_t child = fork();
    if (child == 0) {
        // A hang ends in SIGXCPU.
        const rlimit seconds{static_cast<rlim_t>(2 + rounds / 10), RLIM_INFINITY};
        setrlimit(RLIMIT_CPU, &seconds);
        _exit(agrees(symbol, subject, seed, rounds) ? 0 : 1);
    }
    int status = -1;
    if (waitpid(child, &status, 0) == child && WIFSIGNALED(status)) {
        std::printf("%s ends with signal %d\n", symbol, WTERMSIG(status));
    }
    return status == 0;
}

int run(std::uint64_t seed, long rounds, std::string_view part)
{
    std::FILE* names = std::fopen(MORSE_OUR_NAMES, "r");
    int passed = 0;
    int failed = 0;
    for (char symbol[128]; names != nullptr && std::fscanf(names, "%127s", symbol) == 1;) {
        const std::string routine = Name(symbol).routine;
        if (std::string_view(symbol).find(part) == std::string_view::npos) {
            continue;
        }
        if (const std::optional<Subject> subject = subject_for(routine)) {
            ++(agrees_in_child(symbol, *subject, seed, rounds) ? passed : failed);
        } else if (!is_exempt(routine)) {
            std::printf("%s has no case in tests/differential/\n", symbol);
            ++failed;
        }
    }
    std::printf("%d names failed; %d passed %ld calls each\n", failed, passed, rounds);
    return failed > 0 || passed == 0 ? 1 : 0;
}

} // namespace
} // namespace morse::test

int main(int argc, char** argv)
{
    if (argc < 3) {
        std::puts("usage: morse_differential SEED ROUNDS [PART OF A NAME]");
        return 2;
    }
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    return morse::test::run(std::strtoull(argv[1], nullptr, 10), std::strtol(argv[2], nullptr, 10),
                            argc > 3 ? argv[3] : "");
}
