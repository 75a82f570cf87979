// Matrices of bits that stay on a device, and the sequences that order the work on them.
#pragma once

#include <deque>
#include <map>

#include "gpu/device.hpp"
#include "runtime/gpu_bits.hpp"

namespace morse::gpu {

/// A stream that counts its steps, and the reads that its next wait delivers.
class BitSequence : public morse_bits_sequence {
public:
    explicit BitSequence(Device& device) : stream_(device.make_stream(Stream::Kind::Transfer)) {}

    Stream& stream() const { return *stream_; }
    /// Numbers the step that was queued last, from 1.
    Index count_step() { return ++queued_; }
    /// Holds back further steps until that one of `other` has run.
    void follow(BitSequence& other, Index step);
    /// Returns when that step has run.
    void reach(Index step);

    /// The next wait copies dA, which lies in `memory` or is left alone until then, to A.
    void read_later(const bits::In& dA, const bits::Out& A, DeviceMemory memory);
    bool will_read_into(const bits::Out& A) const;
    void wait();

private:
    struct Read {
        bits::In from;
        bits::Out to;
        DeviceMemory memory;
    };

    void deliver(const bits::In& dA, const bits::Out& A);

    std::unique_ptr<Stream> stream_;
    Index queued_ = 0;
    Index finished_ = 0;
    Index last_mark_ = 0;
    std::map<const BitSequence*, Index> followed_;
    std::deque<Read> reads_;
};

class BitServer {
public:
    /// Throws Fault or std::bad_alloc.
    void serve(Device& device, runtime::BitRequest& request);
    /// After a fault, a request to destroy still frees what it can.
    static void abandon(const runtime::BitRequest& request);

private:
    BitSequence& idle_sequence(Device& device);

    std::deque<BitSequence> sequences_; ///< Streams last as long as the process.
    std::vector<BitSequence*> idle_;
};

} // namespace morse::gpu
