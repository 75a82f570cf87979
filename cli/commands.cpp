#include "commands.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "algorithms.hpp"
#include "trial.hpp"

namespace morse::cli {
namespace {

constexpr std::string_view precision_letters = "sdcz";
constexpr std::array<std::string_view, 3> level_names{"lapack", "tile", "async"};
constexpr std::array<std::string_view, 3> level_suffixes{"", "_tile", "_tile_async"};

std::optional<int> whole_number(std::string_view text)
{
    int number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

struct Range {
    int start;
    int stop;
    int step;
};

Range parse_range(std::string_view text)
{
    std::vector<int> parts;
    for (std::size_t from = 0; from <= text.size();) {
        const std::size_t to = std::min(text.find(':', from), text.size());
        parts.push_back(whole_number(text.substr(from, to - from)).value_or(0));
        from = to + 1;
    }
    if (parts.size() != 3 || parts[0] < 1 || parts[1] < parts[0] || parts[2] < 1) {
        throw std::invalid_argument("--n_range takes START:STOP:STEP, with 0 < START <= STOP and STEP > 0");
    }
    return {parts[0], parts[1], parts[2]};
}

/// Takes the numbers out of the words [THREADS GPUS] ALGORITHM... [M N [LDA]].
void take_numbers(Options& options)
{
    std::vector<int> leading;
    std::vector<int> trailing;
    std::vector<std::string> names;
    for (const std::string& word : options.words) {
        if (const auto number = whole_number(word)) {
            (names.empty() ? leading : trailing).push_back(*number);
        } else {
            names.push_back(word);
        }
    }
    const bool are_workers = leading.size() == 2 && leading[0] > 0 && leading[1] >= 0;
    const bool are_sizes = (trailing.size() == 2 || trailing.size() == 3) && std::ranges::min(trailing) > 0;
    if ((!leading.empty() && !are_workers) || (!trailing.empty() && !are_sizes)) {
        throw std::invalid_argument("the arguments are [THREADS GPUS] ALGORITHM... [M N [LDA]]");
    }
    options.words = names;
    if (are_workers) {
        options.threads = leading[0];
        options.gpus = leading[1];
    }
    if (are_sizes) {
        options.m = trailing[0];
        options.n = trailing[1];
        options.lda = trailing.size() == 3 ? trailing[2] : options.lda;
    }
}

/// An algorithm, with the precisions and the level that its name gave, if any.
struct Request {
    const Algorithm* algorithm;
    std::string precisions;
    std::optional<Level> level;
};

/// A word is [s|d|c|z]ALGORITHM[_tile[_async]], in either case.
Request parse_name(std::string word, const Options& options)
{
    std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
    std::string_view name = word;
    std::optional<Level> level;
    for (const Level suffixed : {Level::Tile, Level::Async}) {
        const std::string_view suffix = level_suffixes.at(static_cast<std::size_t>(suffixed));
        if (name.ends_with(suffix)) {
            name.remove_suffix(suffix.size());
            level = suffixed;
        }
    }
    const bool has_letter = name.find_first_of(precision_letters) == 0;
    for (const Algorithm& algorithm : algorithms()) {
        if (name == algorithm.name) {
            return {&algorithm, options.precisions, level};
        }
        if (has_letter && name.substr(1) == algorithm.name) {
            return {&algorithm, word.substr(0, 1), level};
        }
    }
    if (name == "pemv") {
        throw std::invalid_argument(
            "pemv is not a routine of the tile interface, so there is nothing to run");
    }
    throw std::invalid_argument("there is no algorithm '" + word + "'. There are: " + algorithm_names());
}

/// Checks all that can be checked before the library starts.
std::vector<Request> parse_requests(const Options& options)
{
    if (options.precisions.empty() ||
        options.precisions.find_first_not_of(precision_letters) != std::string::npos) {
        throw std::invalid_argument("--precision takes one or more of the letters s, d, c and z");
    }
    if (!options.cpu && options.gpus == 0) {
        throw std::invalid_argument("--nocpu needs --gpus");
    }
    if (options.lda > 0 && options.lda < options.m) {
        throw std::invalid_argument("the leading dimension is less than the rows");
    }
    std::vector<Request> requests;
    for (const std::string& word : options.words) {
        const Request& request = requests.emplace_back(parse_name(word, options));
        if (request.algorithm->is_complex_only &&
            request.precisions.find_first_of("cz") == std::string::npos) {
            throw std::invalid_argument(std::string(request.algorithm->name) + " needs precision c or z");
        }
    }
    if (requests.empty()) {
        for (const Algorithm& algorithm : algorithms()) {
            requests.push_back({&algorithm, options.precisions, std::nullopt});
        }
    }
    return requests;
}

/// The library, from MORSE_Init to MORSE_Finalize. Only the first process speaks, and decides the exit
/// status.
class Session {
public:
    explicit Session(const Options& options)
    {
        if (options.trace && std::getenv("MORSE_TRACE") == nullptr) {
            std::remove(default_trace);
            setenv("MORSE_TRACE", default_trace, 1);
        }
        if (!options.cpu) {
            setenv("MORSE_GPUS", std::to_string(options.gpus).c_str(), 1);
        }
        require_success("MORSE_Init", MORSE_Init(options.threads, options.gpus));
        require_success("MORSE_Set", MORSE_Set(MORSE_TILE_SIZE, options.nb));
        require_success("MORSE_Set", MORSE_Set(MORSE_INNER_BLOCK_SIZE, std::min(options.ib, options.nb)));
        is_first_ = MORSE_Comm_rank() == 0;

        const int processes = MORSE_Comm_size();
        setting_.options = options;
        setting_.p = options.grid_rows > 0 ? options.grid_rows : squarest_grid_rows(processes);
        setting_.q = processes / setting_.p;
        if (setting_.p * setting_.q != processes) {
            MORSE_Finalize();
            throw std::invalid_argument("--p must divide the number of processes, " +
                                        std::to_string(processes));
        }
    }

    template <class... Values>
    void print(const char* format, Values... values) const
    {
        if (is_first_) {
            std::printf(format, values...);
            std::fflush(stdout);
        }
    }

    void print_heading() const
    {
        const Options& options = setting_.options;
        print("# processes: %d x %d, threads: %s, GPUs: %d, nb: %d, ib: %d\n", setting_.p, setting_.q,
              options.threads > 0 ? std::to_string(options.threads).c_str() : "all", options.gpus, options.nb,
              std::min(options.ib, options.nb));
    }

    /// One for each precision and level of a request.
    std::vector<Setting> settings(const Request& request, const std::vector<Level>& usual_levels) const
    {
        std::vector<Setting> settings;
        for (const char letter : request.precisions) {
            Setting setting = setting_;
            setting.precision = static_cast<Precision>(precision_letters.find(letter));
            if (request.algorithm->is_complex_only && setting.precision < Precision::C) {
                continue;
            }
            for (const Level level : request.level ? std::vector{*request.level} : levels(usual_levels)) {
                setting.level = level;
                settings.push_back(setting);
            }
        }
        return settings;
    }

    bool passes(std::optional<double> residual) const
    {
        return !is_first_ || !residual || *residual <= setting_.options.threshold;
    }

    /// Not left to a destructor: after an error in one process, it would wait for the others for ever.
    int finish(int failures) const
    {
        if (setting_.options.trace) {
            print("# trace: %s\n", std::getenv("MORSE_TRACE"));
        }
        if (setting_.options.dag) {
            print("# graph of the last call: %s\n", "morse_dag.dot");
        }
        require_success("MORSE_Finalize", MORSE_Finalize());
        return failures == 0 && std::ferror(stdout) == 0 ? 0 : 1;
    }

private:
    static constexpr const char* default_trace = "morse_trace.json";

    static int squarest_grid_rows(int processes)
    {
        int rows = static_cast<int>(std::sqrt(processes));
        while (processes % rows != 0) {
            --rows;
        }
        return rows;
    }

    std::vector<Level> levels(const std::vector<Level>& usual) const
    {
        std::vector<Level> levels;
        levels.reserve(setting_.options.levels.size());
        for (const std::string& name : setting_.options.levels) {
            levels.push_back(static_cast<Level>(std::ranges::find(level_names, name) - level_names.begin()));
        }
        if (levels.empty()) {
            levels = usual;
            // An array is whole, and in the memory of one process.
            if (setting_.p * setting_.q > 1 || setting_.options.out_of_core) {
                std::erase(levels, Level::Lapack);
            }
        }
        return levels;
    }

    Setting setting_;
    bool is_first_ = true;
};

std::string title(const Algorithm& algorithm, const Setting& setting)
{
    return precision_letters.at(static_cast<std::size_t>(setting.precision)) + std::string(algorithm.name) +
           std::string(level_suffixes.at(static_cast<std::size_t>(setting.level)));
}

std::string shown(int size)
{
    return size > 0 ? std::to_string(size) : "-";
}

std::string shown(std::optional<double> residual)
{
    std::array<char, 32> text{'-'};
    if (residual) {
        std::snprintf(text.data(), text.size(), "%.2g", *residual);
    }
    return text.data();
}

Outcome run_trial(const Algorithm& algorithm, const Setting& setting, Variant& variant)
{
    Trial trial(setting, variant);
    algorithm.run(trial);
    return trial.outcome();
}

/// Prints one line, after one for each variant that fails.
bool test(const Session& session, const Algorithm& algorithm, const Setting& setting)
{
    const std::string name = title(algorithm, setting);
    int cases = 0;
    bool has_passed = true;
    std::optional<double> worst;
    Variant variant;
    do {
        ++cases;
        std::string fault;
        try {
            const Outcome outcome = run_trial(algorithm, setting, variant);
            const std::optional<double> residual = worse(outcome.residual, outcome.inverse_residual);
            worst = worse(worst, residual);
            if (!session.passes(residual)) {
                fault = "the residual is " + shown(residual);
            }
        } catch (const std::runtime_error& error) {
            fault = error.what();
        }
        if (!fault.empty()) {
            has_passed = false;
            session.print("# %s (%s): %s\n", name.c_str(), variant.name().c_str(), fault.c_str());
        }
    } while (variant.advance());
    session.print("%-26s %5d %9s  %s\n", name.c_str(), cases, shown(worst).c_str(),
                  has_passed ? "passed" : "FAILED");
    return has_passed;
}

Outcome run_first_variant(const Algorithm& algorithm, const Setting& setting)
{
    Variant variant;
    return run_trial(algorithm, setting, variant);
}

/// Prints one line.
bool time(const Session& session, const Algorithm& algorithm, const Setting& setting)
{
    const Options& options = setting.options;
    Setting unobserved = setting;
    unobserved.is_observed = unobserved.options.check = false;
    if (options.warmup) {
        run_first_variant(algorithm, unobserved);
    }
    Outcome last;
    std::vector<double> times;
    for (int left = options.iterations; left > 0; --left) {
        last = run_first_variant(algorithm, left == 1 ? setting : unobserved);
        times.push_back(last.seconds);
    }
    std::ranges::sort(times);
    const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
    const bool has_passed = session.passes(worse(last.residual, last.inverse_residual));
    session.print("%-26s %7s %7s %7s %7s %11.6f %9.2f %9.2f %9s %9s%s\n", title(algorithm, setting).c_str(),
                  shown(last.m).c_str(), shown(last.n).c_str(), shown(last.k).c_str(),
                  shown(last.nrhs).c_str(), median, last.flops / median / 1e9,
                  last.flops / times.front() / 1e9, shown(last.residual).c_str(),
                  shown(last.inverse_residual).c_str(), has_passed ? "" : "  FAILED");
    return has_passed;
}

} // namespace

std::string algorithm_names()
{
    std::string names;
    for (const Algorithm& algorithm : algorithms()) {
        names += (names.empty() ? "" : " ") + std::string(algorithm.name);
    }
    return names;
}

int run_tests(Options options)
{
    take_numbers(options);
    const std::vector<Request> requests = parse_requests(options);
    if (options.lda == 0) {
        // Arrays get a gap between their columns.
        options.lda = std::max({options.m, options.n, options.k, options.nrhs}) + 3;
    }
    const Session session(options);
    session.print_heading();
    session.print("%-26s %5s %9s\n", "# routine", "cases", "residual");
    int passes = 0;
    int failures = 0;
    for (const Request& request : requests) {
        for (const Setting& setting : session.settings(request, {Level::Lapack, Level::Tile, Level::Async})) {
            ++(test(session, *request.algorithm, setting) ? passes : failures);
        }
    }
    session.print("# %d passed, %d failed\n", passes, failures);
    return session.finish(failures);
}

int run_timings(Options options)
{
    const std::vector<Request> requests = parse_requests(options);
    const Range orders = options.n > 0 ? Range{options.n, options.n, 1} : parse_range(options.n_range);
    options.check = options.check || options.inverse;
    const Session session(options);
    session.print_heading();
    session.print("%-26s %7s %7s %7s %7s %11s %9s %9s %9s %9s\n", "# routine", "m", "n", "k", "nrhs",
                  "seconds", "GFLOP/s", "best", "residual", "inverse");
    int failures = 0;
    for (const Request& request : requests) {
        for (Setting& setting : session.settings(request, {Level::Lapack, Level::Tile})) {
            for (long n = orders.start; n <= orders.stop; n += orders.step) {
                setting.options.n = static_cast<int>(n);
                failures += time(session, *request.algorithm, setting) ? 0 : 1;
            }
        }
    }
    return session.finish(failures);
}

} // namespace morse::cli
