// The process that holds one library, named on the command line. It answers each line of input with one line:
//
//   routines                     symbol name precision family sizes flags; for each routine
//   isa                          the widest instruction set
//   peak ISA THREADS             operations per second in single and in double precision
//   describe                     the library's version
//   prepare CASE                 flops and bytes of a call, or "missing"
//   check | spoil                seconds and error of one call; spoil damages the result first
//   time WARM_UP DURATION        seconds per call in one round
//   memory                       what one call adds to the peak resident size, over the largest operand
//
// A request that fails is answered by "error" and the reason.
#include "peak.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <csignal>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <memory>
#include <sstream>
#include <sys/prctl.h>
#include <unistd.h>

namespace bench {
namespace {

void list_routines(std::ostream& reply)
{
    const auto word = [](const std::string& text) { return text.empty() ? "-" : text; };
    for (const Family& family : catalogue()) {
        for (const Routine& routine : family.routines) {
            for (std::size_t i = 0; i < routine.precisions.size(); ++i) {
                reply << routine.symbol(i) << ' ' << routine.name << ' ' << routine.precisions[i] << ' '
                      << family.name << ' ' << word(routine.sizes) << ' ' << word(routine.flags) << ';';
            }
        }
    }
}

Case read_case(std::istream& request)
{
    Case asked;
    request >> asked.symbol >> asked.interface >> asked.variant >> asked.increments[0] >>
        asked.increments[1] >> asked.pad >> asked.alpha >> asked.beta >> asked.seed;
    for (Index size = 0; request >> size;) {
        asked.sizes.push_back(size);
    }
    if (asked.sizes.empty()) {
        throw std::runtime_error("malformed case");
    }
    return asked;
}

double status_bytes(const std::string& field)
{
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(field)) {
            return 1024 * std::stod(line.substr(field.size()));
        }
    }
    throw std::runtime_error("the system does not report " + field);
}

class Worker {
public:
    explicit Worker(std::string library_path) : path(std::move(library_path)) {}

    void answer(std::istream& request, std::ostream& reply)
    {
        std::string command;
        request >> command;
        if (command == "routines") {
            list_routines(reply);
        } else if (command == "isa") {
            reply << best_isa();
        } else if (command == "peak") {
            std::string isa;
            int threads = 1;
            request >> isa >> threads;
            reply << measure_peak(isa, true, threads) << ' ' << measure_peak(isa, false, threads);
        } else if (command == "describe") {
            reply << library().describe();
        } else if (command == "prepare") {
            prepare(read_case(request), reply);
        } else if (problem && problem->is_available()) {
            measure(command, request, reply);
        } else {
            throw std::runtime_error("no case is prepared");
        }
    }

private:
    const Library& library()
    {
        if (!loaded) {
            loaded = std::make_unique<Library>(path);
        }
        return *loaded;
    }

    void prepare(const Case& asked, std::ostream& reply)
    {
        problem.reset();
        problem = std::make_unique<Problem>(asked, library(), arena);
        if (problem->is_available()) {
            reply << problem->flops << ' ' << problem->traffic();
        } else {
            reply << "missing";
        }
    }

    void measure(const std::string& command, std::istream& request, std::ostream& reply)
    {
        if (command == "time") {
            double warm_up = 0;
            double duration = 0;
            request >> warm_up >> duration;
            reply << time_round(*problem, warm_up, duration);
        } else if (command == "check" || command == "spoil") {
            problem->restore();
            const double start = seconds_now();
            problem->run_once();
            reply << seconds_now() - start << ' ';
            if (command == "spoil") {
                problem->spoil();
            }
            reply << problem->error();
        } else if (command == "memory") {
            problem->restore();
            const double resident = status_bytes("VmRSS:");
            problem->run_once();
            reply << (status_bytes("VmHWM:") - resident) / static_cast<double>(problem->largest_operand());
        } else {
            throw std::runtime_error("unknown request " + command);
        }
    }

    std::string path;
    std::unique_ptr<Library> loaded;
    Arena arena;
    std::unique_ptr<Problem> problem;
};

void serve(const std::string& path)
{
    // What a library prints must not pass for a reply.
    const int replies = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    Worker worker(path);
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream request(line);
        std::ostringstream reply;
        try {
            worker.answer(request, reply);
        } catch (const std::exception& failure) {
            reply = std::ostringstream();
            reply << "error " << failure.what();
        }
        dprintf(replies, "%s\n", reply.str().c_str());
    }
}

} // namespace
} // namespace bench

int main(int argc, char** argv)
{
    // The driver keeps idle workers stopped, so they could not notice its end by themselves.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
        bench::serve(argc > 1 ? argv[1] : "");
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';
        return 1;
    }
    return 0;
}
