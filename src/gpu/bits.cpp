#include "gpu/bits.hpp"

namespace morse::gpu {
namespace {

using bits::Word;
using runtime::BitKernel;
using runtime::BitRequest;

constexpr Index word_size = sizeof(Word);

/// The bits past its last column may be anything.
struct DeviceBits : morse_bits_gpu_matrix {
    DeviceBits(Device& device, Index m, Index n)
        : morse_bits_gpu_matrix{m, n}, memory(allocate(device, std::max<Index>(m * stride(), 1) * word_size))
    {
    }

    /// Long rows start on a line of the cache.
    Index stride() const { return cols > 4096 ? round_up(bits::words_for(cols), 16) : bits::words_for(cols); }
    bits::Out view() const { return {reinterpret_cast<Word*>(memory.get()), rows, cols, stride()}; }

    DeviceMemory memory;
    /// The last step of each sequence that used it, and the last of all that wrote it.
    std::map<BitSequence*, Index> uses;
    std::pair<BitSequence*, Index> last_write{};
};

DeviceBits& of(morse_bits_gpu_matrix* handle)
{
    return static_cast<DeviceBits&>(*handle);
}

DeviceBits granted(DeviceBits A)
{
    if (!A.memory) {
        throw std::bad_alloc();
    }
    return A;
}

/// Calls `enqueue` for a step that reads A and B and writes C, after the steps that it depends on.
template <class Enqueue>
void queue(BitSequence& sequence, DeviceBits& A, DeviceBits& B, DeviceBits& C, const Enqueue& enqueue)
{
    for (DeviceBits* operand : {&A, &B, &C}) {
        // Nothing may be refused once the step is queued.
        operand->uses.try_emplace(&sequence);
        if (const auto [writer, step] = operand->last_write; writer != nullptr) {
            sequence.follow(*writer, step);
        }
    }
    for (const auto& [user, step] : C.uses) {
        sequence.follow(*user, step);
    }
    if (C.rows > 0 && C.cols > 0) {
        enqueue();
    }
    C.last_write = {&sequence, sequence.count_step()};
    A.uses[&sequence] = B.uses[&sequence] = C.uses[&sequence] = C.last_write.second;
}

void compute(BitSequence& sequence, BitKernel kernel, DeviceBits& A, DeviceBits& B, DeviceBits& C,
             bool is_upper = false)
{
    const auto input = [&](const DeviceBits& X) { return is_upper ? X.view().upper() : X.view().in(); };
    queue(sequence, A, B, C, [&] { sequence.stream().run_bits(kernel, input(A), input(B), C.view()); });
}

void write(BitSequence& sequence, const bits::Out& A, DeviceBits& dA)
{
    if (sequence.will_read_into(A)) {
        sequence.wait();
    }
    queue(sequence, dA, dA, dA, [&] {
        sequence.stream().copy(dA.memory.get(), dA.stride() * word_size, A.data, A.stride * word_size,
                               A.words() * word_size, A.rows);
    });
}

/// CUDA's copies to ordinary memory hold up their caller, so the device keeps a result until the wait.
void read_result(BitSequence& sequence, BitKernel kernel, DeviceBits& dA, DeviceBits result,
                 const bits::Out& host)
{
    compute(sequence, kernel, dA, dA, result);
    const bits::In view = result.view().in();
    sequence.read_later(view, host, std::move(result.memory));
}

void read(Device& device, BitSequence& sequence, DeviceBits& dA, const bits::Out& A)
{
    if (DeviceBits copy(device, dA.rows, dA.cols); copy.memory) {
        read_result(sequence, {BitKernel::Combine, bits::Logic::Copy}, dA, std::move(copy), A);
        return;
    }
    queue(sequence, dA, dA, dA, [] {});
    sequence.read_later(dA.view().in(), A, {});
    sequence.wait();
}

} // namespace

void BitSequence::follow(BitSequence& other, Index step)
{
    if (&other == this || step <= std::max(other.finished_, followed_[&other])) {
        return;
    }
    // Marks are few, so one is made only when another sequence needs it.
    const Index oldest = other.last_mark_ + 2 - Stream::most_marks;
    if (oldest > 0 && !other.stream_->has_reached(oldest)) {
        other.reach(step);
        return;
    }
    other.last_mark_ = other.stream_->mark();
    stream_->wait_for(*other.stream_, other.last_mark_);
    followed_[&other] = other.queued_;
}

void BitSequence::reach(Index step)
{
    if (step > finished_) {
        stream_->finish();
        finished_ = queued_;
    }
}

void BitSequence::read_later(const bits::In& dA, const bits::Out& A, DeviceMemory memory)
{
    try {
        reads_.emplace_back();
    } catch (const std::bad_alloc&) {
        // The memory is about to be released.
        reach(queued_);
        throw;
    }
    reads_.back() = {dA, A, std::move(memory)};
}

bool BitSequence::will_read_into(const bits::Out& A) const
{
    const auto ends_before = [](const bits::Out& X, const bits::Out& Y) {
        return X.rows == 0 || std::less_equal<>()(X.row(X.rows - 1) + X.words(), Y.data);
    };
    return std::ranges::any_of(
        reads_, [&](const Read& read) { return !ends_before(read.to, A) && !ends_before(A, read.to); });
}

void BitSequence::wait()
{
    reach(queued_);
    for (; !reads_.empty(); reads_.pop_front()) {
        deliver(reads_.front().from, reads_.front().to);
    }
}

/// The last word of each row goes by way of a buffer, since the rest of it is the host's.
void BitSequence::deliver(const bits::In& dA, const bits::Out& A)
{
    const Index whole = A.cols / bits::word_bits;
    if (A.rows > 0 && whole > 0) {
        stream_->copy(A.data, A.stride * word_size, dA.data, dA.stride * word_size, whole * word_size,
                      A.rows);
        stream_->finish();
    }
    Word last[2048];
    for (Index top = 0; whole < A.words() && top < A.rows; top += std::ssize(last)) {
        const Index rows = std::min(std::ssize(last), A.rows - top);
        stream_->copy(last, word_size, dA.row(top) + whole, dA.stride * word_size, word_size, rows);
        stream_->finish();
        for (Index i = 0; i < rows; ++i) {
            A.set_word(top + i, whole, last[i]);
        }
    }
}

BitSequence& BitServer::idle_sequence(Device& device)
{
    if (idle_.empty()) {
        idle_.reserve(sequences_.size() + 1);
        idle_.push_back(&sequences_.emplace_back(device));
    }
    return *idle_.back();
}

void BitServer::serve(Device& device, BitRequest& request)
{
    auto* const sequence = static_cast<BitSequence*>(request.sequence);
    switch (request.action) {
    case BitRequest::CreateSequence:
        request.sequence = &idle_sequence(device);
        idle_.pop_back();
        break;
    case BitRequest::Wait:
        sequence->wait();
        break;
    case BitRequest::DestroySequence:
        sequence->wait();
        idle_.push_back(sequence);
        break;
    case BitRequest::Create: {
        auto C = std::make_unique<DeviceBits>(granted({device, request.host.rows, request.host.cols}));
        BitSequence& spare = idle_sequence(device);
        compute(spare, {BitKernel::Combine, bits::Logic::Zero}, *C, *C, *C);
        spare.wait();
        request.C = C.release();
        break;
    }
    case BitRequest::Destroy:
        for (const auto& [user, step] : of(request.C).uses) {
            user->reach(step);
        }
        abandon(request);
        break;
    case BitRequest::Write:
        write(*sequence, request.host, of(request.C));
        break;
    case BitRequest::Read:
        read(device, *sequence, of(request.A), request.host);
        break;
    case BitRequest::FindDiagonal:
        read_result(*sequence, {BitKernel::FindDiagonal}, of(request.A),
                    granted({device, 1, bits::word_bits}), request.host);
        break;
    case BitRequest::Compute:
        compute(*sequence, request.kernel, of(request.A), of(request.B), of(request.C), request.is_upper);
    }
}

void BitServer::abandon(const BitRequest& request)
{
    if (request.action == BitRequest::Destroy) {
        delete &of(request.C);
    }
}

} // namespace morse::gpu
