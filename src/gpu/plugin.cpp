// The plug-in's entry: opens devices, and turns each failure inside into an outcome.
#include <cstdio>

#include "gpu/bits.hpp"
#include "gpu/scheduler.hpp"
#include "gpu/sparse.hpp"

namespace morse::gpu {
namespace {

using runtime::Outcome;

class Plugin final : public runtime::GpuPlugin {
public:
    explicit Plugin(const runtime::GpuHost& host) : host_(host) {}

    int open(int wanted) override
    {
        if (!is_broken_ &&
            !std::ranges::all_of(stations_, [](Station& open) { return open.device->is_intact(); })) {
            give_up("the program has reset the device");
        }
        try {
            while (!is_broken_ && !is_complete_ && opened() < std::min(wanted, device_count())) {
                stations_.emplace_back(open_device((host_.local_rank * wanted + opened()) % device_count()));
            }
        } catch (const std::exception& error) {
            std::snprintf(failure_, sizeof failure_, "%s", error.what());
            is_complete_ = true;
        }
        return is_broken_ ? 0 : std::min(wanted, opened());
    }

    const char* failure() const override { return failure_; }

    runtime::GpuProperties properties(int device) const override
    {
        return stations_[static_cast<std::size_t>(device)].device->properties();
    }

    Outcome run(int devices, int threads, runtime::Backend::Algorithm algorithm, const void* context) override
    {
        has_changed_home_ = false;
        try {
            const int usable = open(devices);
            run_team(is_broken_ ? std::span<Station>() : stations_, usable, threads, algorithm, context);
            return Outcome::Done;
        } catch (const Fault& fault) {
            give_up(fault.what());
            return Outcome::Fault;
        } catch (const LostTiles&) {
            spoil();
            return Outcome::Fault;
        } catch (const std::exception&) {
            spoil();
            return Outcome::NoMemory;
        }
    }

    Outcome fetch(int threads, Grid& grid) override
    {
        auto* residence = static_cast<Residence*>(grid.state);
        Outcome outcome = residence != nullptr && residence->is_spoiled ? Outcome::Fault : Outcome::Done;
        if (residence != nullptr && !residence->is_spoiled &&
            !std::ranges::all_of(residence->tiles(), &Tile::is_home)) {
            const auto send = [](const void* context, runtime::Executor& executor) {
                executor.send_home(static_cast<const Residence*>(context)->grid());
            };
            outcome = run(0, threads, send, residence);
        }
        forget(grid);
        return outcome;
    }

    void forget(Grid& grid) override
    {
        residences_.remove_if([&](const Residence& residence) { return &residence == grid.state; });
        grid.state = nullptr;
    }

    std::optional<Outcome> serve_bits(runtime::BitRequest& request) override
    {
        try {
            if (open(1) > 0) {
                bits_.serve(*stations_[0].device, request);
                return Outcome::Done;
            }
        } catch (const Fault& fault) {
            give_up(fault.what());
        } catch (const std::exception&) {
            return Outcome::NoMemory;
        }
        BitServer::abandon(request);
        return stations_.empty() ? std::nullopt : std::optional(Outcome::Fault);
    }

    std::optional<Outcome> serve_sparse(sparse::DeviceRequest& request) override
    {
        try {
            if (const auto* choice = std::get_if<sparse::DeviceRequest::Choose>(&request.job);
                choice != nullptr && open(1) > 0) {
                const int ordinal = device_holding(choice->address);
                Device& device = *(ordinal < 0 ? stations_[0] : hosts_own(ordinal)).device;
                request.site = &sparse_sites_.try_emplace(&device, device).first->second;
            }
            if (!is_broken_ && request.site != nullptr) {
                serve(request);
                return Outcome::Done;
            }
        } catch (const Fault& fault) {
            give_up(fault.what());
        } catch (const std::exception&) {
            return Outcome::NoMemory;
        }
        return stations_.empty() ? std::nullopt : std::optional(Outcome::Fault);
    }

    bool has_changed_home() const override { return has_changed_home_; }

    std::optional<Outcome> run_on_device_data(const Task& task) override
    {
        try {
            const int ordinal = device_holding(task.operands[1].view.data);
            const auto is_there = [&](const runtime::Operand& operand) {
                return device_holding(operand.view.data) == ordinal;
            };
            if (ordinal < 0 ||
                !std::all_of(task.operands + 2, task.operands + task.operand_count, is_there)) {
                return std::nullopt;
            }
            if (is_broken_) {
                return Outcome::Fault;
            }
            return run_directly(hosts_own(ordinal), task);
        } catch (const Fault& fault) {
            give_up(fault.what());
            return Outcome::Fault;
        } catch (const std::exception&) {
            return Outcome::NoMemory;
        }
    }

private:
    static Outcome run_directly(Station& station, Task task)
    {
        Block& results = task.operands[0].view;
        void* const home = results.data;
        const Index result_size = results.rows * task.operands[0].element_size;
        const Index size = round_up(work_size(task), 16);
        if (!station.device->is_intact()) {
            throw Fault("the program has reset the device");
        }
        const DeviceMemory memory = allocate(*station.device, size + result_size);
        if (!memory) {
            return Outcome::NoMemory;
        }
        results.data = memory.get() + size;
        Stream& stream = *station.streams[0];
        station.device->finish();
        launch(task, stream, {memory.get(), static_cast<std::size_t>(size)}, station.statuses);
        stream.copy(home, result_size, results.data, result_size, result_size, 1);
        stream.finish();
        return Outcome::Done;
    }

    Station& hosts_own(int ordinal)
    {
        if (!hosts_own_.contains(ordinal)) {
            hosts_own_.emplace(ordinal, open_device(ordinal));
        }
        return hosts_own_.at(ordinal);
    }

    int opened() const { return static_cast<int>(stations_.size()); }

    void run_team(std::span<Station> stations, int devices, int threads,
                  runtime::Backend::Algorithm algorithm, const void* context)
    {
        Couriers couriers(stations, host_, threads);
        Scheduler scheduler(residences_, stations, devices, couriers, host_);
        std::exception_ptr failure;
        auto work = [&](int thread, int team_size) {
            if (thread != 0) {
                couriers.serve(thread);
                return;
            }
            if (team_size <= 2) {
                scheduler.share_errands();
            }
            algorithm(context, scheduler);
            try {
                scheduler.finish();
            } catch (...) {
                failure = std::current_exception();
            }
        };
        host_.run_team(
            threads,
            [](void* body, int thread, int size) { (*static_cast<decltype(work)*>(body))(thread, size); },
            &work);
        has_changed_home_ = couriers.has_changed_home();
        if (failure) {
            std::rethrow_exception(failure);
        }
    }

    void give_up(const char* reason)
    {
        std::snprintf(failure_, sizeof failure_, "%s", reason);
        host_.log_line("the GPU has failed, and is no longer used: %s", reason);
        is_broken_ = true;
        spoil();
    }

    /// After a failure, only a grid that is all at home, and that no task was still to write, is known to be
    /// right.
    void spoil()
    {
        for (auto next = residences_.begin(); next != residences_.end();) {
            Residence& residence = *next++;
            if (!is_broken_ && std::ranges::none_of(residence.tiles(), &Tile::is_in_use)) {
                continue;
            }
            residence.copies.clear();
            residence.is_spoiled |= std::ranges::any_of(residence.tiles(), [](const Tile& tile) {
                return !tile.is_home() || tile.planned_writes > 0;
            });
            if (!residence.is_spoiled) {
                forget(residence.grid());
            }
        }
    }

    runtime::GpuHost host_;
    std::vector<Station> stations_;
    std::map<int, Station> hosts_own_; ///< By ordinal: the devices on which the host has passed data.
    std::list<Residence> residences_;
    BitServer bits_;
    std::map<Device*, SparseSite> sparse_sites_;
    bool is_complete_ = false; ///< No further device opens.
    bool is_broken_ = false;
    bool has_changed_home_ = false;
    char failure_[200] = "no device";
};

} // namespace
} // namespace morse::gpu

/// The plug-in is never destroyed, since the host may call from its exit handlers.
extern "C" __attribute__((visibility("default"))) morse::runtime::GpuPlugin*
morse_gpu_plugin_1(const morse::runtime::GpuHost& host)
{
    return new (std::nothrow) morse::gpu::Plugin(host);
}
