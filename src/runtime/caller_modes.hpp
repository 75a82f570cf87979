// A worker computes in the rounding and flush modes of the thread that it works for.
#pragma once

#include <cfenv>
#include <cstring>

namespace morse::runtime {

/// The thread may be the host's, so it gets its own modes back.
class CallerModes {
public:
    explicit CallerModes(const femode_t& modes)
    {
        fegetmode(&own_);
        differ_ = std::memcmp(&own_, &modes, sizeof own_) != 0;
        if (differ_) {
            fesetmode(&modes);
        }
    }

    ~CallerModes()
    {
        if (differ_) {
            fesetmode(&own_);
        }
    }

    CallerModes(const CallerModes&) = delete;
    CallerModes& operator=(const CallerModes&) = delete;

private:
    femode_t own_{};
    bool differ_;
};

} // namespace morse::runtime
