// The lines of a text, and the words and numbers on each.
#pragma once

#include <cstdint>
#include <string_view>

namespace morse::market {

/// The start of a word, made safe for a terminal.
struct Quoted {
    explicit Quoted(std::string_view word);
    char text[104];
};

class Lines {
public:
    explicit Lines(std::string_view text);

    /// Goes to the next line that is not blank. False at the end of the text.
    bool next();
    /// Likewise, passing over comments.
    bool next_data();
    std::int64_t number() const { return number_; }

    /// Empty at the end of the line.
    std::string_view word();
    /// `what` names the number in a message.
    double real(const char* what);
    std::int64_t whole(const char* what);
    /// Fails unless only a comment is left.
    void finish(const char* expected);

private:
    void skip_blanks();
    double unusual_real(const char* what);

    std::string_view rest_;
    char terminator_;
    const char* at_ = nullptr;
    const char* end_ = nullptr;
    std::int64_t number_ = 0;
};

} // namespace morse::market
