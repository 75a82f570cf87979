// A choice between two ways of taking a long series of like steps, made by timing both.
#pragma once

namespace morse::runtime {

/// Steps that pass much data between threads can take twice as long on cores with no common cache as on one
/// core. So now and then a few are taken the other way, and the faster way is kept.
class TimedChoice {
public:
    /// Steps that are short or unlike are counted in groups.
    constexpr TimedChoice(bool shares, int group)
        : shares_(shares), group_(group), left_(first_stretch * group)
    {
    }

    /// Whether to share the step that now begins. The clock is read for few of them.
    template <class Clock>
    bool shares_step(double work, const Clock& clock)
    {
        if (left_ == timed_steps * group_) {
            start_ = clock();
            work_ = 0;
        } else if (left_ == 0) {
            end_stretch((clock() - start_) / work_);
        }
        --left_;
        work_ += work;
        return shares_;
    }

    bool sharing_pays() const { return shares_ != is_trial_; }

private:
    static constexpr int timed_steps = 6;
    /// The untimed ones move the data to where it is used.
    static constexpr int trial_stretch = timed_steps + 2;
    static constexpr int first_stretch = 40;
    static constexpr int later_stretch = 400;

    void end_stretch(double pace)
    {
        if (!is_trial_ || pace > last_pace_) {
            shares_ = !shares_;
        }
        is_trial_ = !is_trial_;
        left_ = (is_trial_ ? trial_stretch : later_stretch) * group_;
        last_pace_ = pace;
    }

    bool shares_;
    bool is_trial_ = false;
    int group_;
    int left_;             ///< Steps in this stretch.
    double start_ = 0;     ///< Of its last few steps, which are timed.
    double work_ = 0;      ///< In those.
    double last_pace_ = 0; ///< Time over work in the stretch before.
};

} // namespace morse::runtime
