#include "sparse/krylov/recorder.hpp"

namespace morse::sparse {
namespace {

constexpr std::size_t most_spare_vectors = 16;

Scalar compute(Instruction::Op op, const Scalar& a, const Scalar& b)
{
    return a.recorder().compute(op, a, b);
}

} // namespace

Scalar::Scalar(Recorder& recorder, ComplexDouble value) : recorder_(&recorder)
{
    *this = recorder.compute(Instruction::Set, *this, *this, value.real());
    if (value.imag() != 0) {
        *this = recorder.compute(Instruction::SetImaginary, *this, *this, value.imag());
    }
}

Scalar::Scalar(const Scalar& other) : recorder_(other.recorder_), register_(other.register_)
{
    recorder_->slots_[register_].holders += register_ != register_of_one ? 1 : 0;
}

Scalar& Scalar::operator=(Scalar other) noexcept
{
    std::swap(register_, other.register_);
    return *this;
}

Scalar::~Scalar()
{
    recorder_->release(register_);
}

Scalar operator+(const Scalar& a, const Scalar& b)
{
    return compute(Instruction::Add, a, b);
}

Scalar operator-(const Scalar& a, const Scalar& b)
{
    return compute(Instruction::Subtract, a, b);
}

Scalar operator*(const Scalar& a, const Scalar& b)
{
    return compute(Instruction::Multiply, a, b);
}

Scalar operator/(const Scalar& a, const Scalar& b)
{
    return compute(Instruction::Divide, a, b);
}

Scalar quotient_or_zero(const Scalar& a, const Scalar& b)
{
    return compute(Instruction::DivideOrZero, a, b);
}

Scalar conj(const Scalar& a)
{
    return compute(Instruction::Conjugate, a, a);
}

Scalar abs(const Scalar& a)
{
    return compute(Instruction::Modulus, a, a);
}

Scalar real(const Scalar& a)
{
    return compute(Instruction::RealPart, a, a);
}

Scalar sqrt(const Scalar& a)
{
    return compute(Instruction::Root, a, a);
}

Scalar larger(const Scalar& a, const Scalar& b)
{
    return compute(Instruction::Larger, a, b);
}

Sum operator*(const Scalar& a, const Input& x)
{
    Sum sum;
    sum.parts.push_back({a, x, false});
    return sum;
}

Sum operator+(Sum a, const Sum& b)
{
    for (const Sum::Part& part : b.parts) {
        a.parts.push_back(part);
    }
    return a;
}

Sum operator-(Sum a, const Sum& b)
{
    for (const Sum::Part& part : b.parts) {
        a.parts.push_back({part.factor, part.vector, !part.is_negated});
    }
    return a;
}

Scalar dot(const Input& x, const Input& y)
{
    return x.recorder->dot(x, y);
}

Scalar norm(const Input& x)
{
    return sqrt(dot(x, x));
}

Vec::Vec(Recorder& owner) : Input{&owner, nullptr}
{
    Machine& machine = owner.machine();
    if (machine.spare_vectors.empty()) {
        // The destructor must find room, and the vector must outlive any pass that names it.
        machine.spare_vectors.reserve(machine.spare_vectors.capacity() + 1);
        memory_ = machine.allocate(1);
    } else {
        memory_ = std::move(machine.spare_vectors.back());
        machine.spare_vectors.pop_back();
    }
    data = memory_.get();
}

Vec::Vec(Recorder& owner, const Columns& block, Index column)
    : Input{&owner, static_cast<std::byte*>(block.data) +
                        column * owner.machine().stride * owner.machine().precision.bytes()}
{
}

Vec::~Vec()
{
    if (memory_) {
        recorder->machine().spare_vectors.push_back(std::move(memory_));
    }
}

void Vec::operator=(const Sum& sum) // NOLINT(misc-unconventional-assign-operator)
{
    recorder->assign(data, sum);
}

void Vec::operator=(const Product& product) // NOLINT(misc-unconventional-assign-operator)
{
    recorder->multiply(data, product);
}

void Vec::randomize(const Input* x)
{
    recorder->randomize(data, x);
}

std::vector<Vec> make_vectors(Recorder& recorder, Index count)
{
    std::vector<Vec> vectors;
    vectors.reserve(static_cast<std::size_t>(count));
    for (Index i = 0; i < count; ++i) {
        vectors.emplace_back(recorder);
    }
    return vectors;
}

Recorder::Recorder(Machine& machine) : machine_(machine), pass_(new Pass), slots_(1)
{
    free_.reserve(register_count);
    retired_.reserve(register_count);
    restart();
}

Recorder::~Recorder()
{
    update_.reset();
    weighted_.reset();
    auto& spare = machine_.spare_vectors;
    spare.resize(std::min(spare.size(), most_spare_vectors));
    spare.shrink_to_fit();
}

Scalar Recorder::fresh_scalar()
{
    if (free_.empty()) {
        if (slots_.size() == register_count) {
            throw std::bad_alloc();
        }
        slots_.emplace_back();
        free_.push_back(static_cast<Register>(slots_.size() - 1));
    }
    Scalar made(*this);
    made.register_ = free_.back();
    free_.pop_back();
    slots_[made.register_] = {1, passes_};
    return made;
}

void Recorder::release(Register number)
{
    if (number != register_of_one && --slots_[number].holders == 0) {
        retired_.push_back(number);
    }
}

Scalar Recorder::compute(Instruction::Op op, const Scalar& a, const Scalar& b, double constant)
{
    if (pass_->instruction_count == Pass::most_instructions) {
        flush();
    }
    Scalar result = fresh_scalar();
    pass_->instructions[pass_->instruction_count++] = {op, result.register_, a.register_, b.register_,
                                                       constant};
    ++serial_;
    return result;
}

Statement& Recorder::add_statement(Statement::Kind kind, void* target, Index terms)
{
    if (pass_->statement_count == Pass::most_statements || pass_->term_count + terms > Pass::most_terms) {
        flush();
    }
    return pass_->statements[pass_->statement_count++] = {
               target, serial_, 0, register_of_one, static_cast<std::uint8_t>(pass_->term_count), 0, kind};
}

void Recorder::add_term(const Input& x, const Scalar& scalar, bool is_negated)
{
    pass_->terms[pass_->term_count++] = {x.data, scalar.register_, is_negated, x.is_weighted};
    ++pass_->statements[pass_->statement_count - 1].term_count;
}

Scalar Recorder::dot(const Input& x, const Input& y)
{
    const auto continues_the_last = [&] {
        const Statement& last = pass_->statements[pass_->statement_count - 1];
        const Term& shared = pass_->terms[last.first_term];
        return last.kind == Statement::Dots && shared.vector == y.data && shared.is_weighted == y.is_weighted;
    };
    if (pass_->statement_count == 0 || pass_->term_count == Pass::most_terms || !continues_the_last()) {
        add_statement(Statement::Dots, nullptr, 2);
        add_term(y, Scalar(*this));
    }
    Scalar result = fresh_scalar();
    add_term(x, result);
    return result;
}

void Recorder::prepare_to_write(const void* y)
{
    const auto reads_it = [&](const Sum::Part& part) { return part.vector.data == y; };
    if (update_ && std::ranges::any_of(update_->step.parts, reads_it)) {
        make_update();
    }
    // Other rows of the product still need it.
    if (pass_->product_from == y) {
        flush();
    }
}

void Recorder::assign(void* y, const Sum& sum, const Scalar& condition, std::int64_t serial)
{
    prepare_to_write(y);
    const auto waits = [&](const Sum::Part& part) { return is_pending(part.factor); };
    if (is_pending(condition) || std::ranges::any_of(sum.parts, waits)) {
        flush();
    }
    std::span<const Sum::Part> left = sum.parts;
    for (bool is_first = true; is_first || !left.empty(); is_first = false) {
        const std::size_t count = std::min<std::size_t>(left.size(), Pass::most_terms - 1);
        Statement& statement = add_statement(Statement::Sum, y, static_cast<Index>(count) + 1);
        statement.condition = condition.register_;
        statement.serial = serial;
        if (!is_first) {
            add_term({this, y}, Scalar(*this));
        }
        for (const Sum::Part& part : left.first(count)) {
            add_term(part.vector, part.factor, part.is_negated);
        }
        left = left.subspan(count);
    }
}

void Recorder::multiply(void* y, const Product& product)
{
    const void* x = product.x.data;
    Map* A = product.A;
    if (product.x.is_weighted && A->weighted != nullptr) {
        A = A->weighted;
    } else if (product.x.is_weighted) {
        if (!weighted_) {
            weighted_ = std::make_unique<Vec>(*this);
        }
        *weighted_ = product.x;
        x = weighted_->data;
    }
    prepare_to_write(y);
    flush();
    product_ = A;
    pass_->product_from = x;
    pass_->product_to = y;
}

void Recorder::randomize(void* y, const Input* x)
{
    prepare_to_write(y);
    add_statement(Statement::Random, y, 1).seed = ++seed_;
    if (x != nullptr) {
        add_term(*x, Scalar(*this));
    }
}

void Recorder::advance(const Vec& x, const Vec& saved, Sum step, const Scalar& residual)
{
    make_update();
    const std::int64_t serial = serial_;
    const Scalar must_save = compute(Instruction::Observe, residual, residual);
    update_ = std::make_unique<Update>(x.data, x, saved.data, std::move(step), must_save, serial);
}

void Recorder::make_update()
{
    if (const std::unique_ptr<Update> update = std::move(update_)) {
        assign(update->saved, update->from, update->must_save, update->serial);
        assign(update->x, update->from + update->step, Scalar(*this), update->serial);
    }
}

void Recorder::flush()
{
    if (product_ != nullptr || pass_->statement_count > 0 || pass_->instruction_count > 0) {
        machine_.run(*pass_, product_);
    }
    product_ = nullptr;
    pass_->product_from = pass_->product_to = nullptr;
    pass_->statement_count = pass_->term_count = pass_->instruction_count = 0;
    pass_->first_serial = serial_;
    ++passes_;
    free_.insert(free_.end(), retired_.begin(), retired_.end());
    retired_.clear();
}

Machine& Recorder::settled()
{
    make_update();
    flush();
    return machine_;
}

void Recorder::restart(const Watch& watch)
{
    update_.reset();
    product_ = nullptr;
    pass_->statement_count = pass_->instruction_count = 0;
    flush();
    machine_.start(watch);
}

std::vector<ComplexDouble> Recorder::values(std::span<const Scalar> scalars)
{
    const Number* registers = settled().registers(static_cast<int>(slots_.size()));
    std::vector<ComplexDouble> found;
    found.reserve(scalars.size());
    for (const Scalar& scalar : scalars) {
        found.emplace_back(registers[scalar.register_].re, registers[scalar.register_].im);
    }
    return found;
}

} // namespace morse::sparse
