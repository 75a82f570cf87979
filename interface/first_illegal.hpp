// The status of our own routines that do not call xerbla_.
#pragma once

#include <initializer_list>

#include "interface/call.hpp"

namespace morse::interface {

/// 0, or minus the position of the first illegal argument.
inline int first_illegal(std::initializer_list<Arg> args)
{
    const auto* found = std::find_if(args.begin(), args.end(), [](Arg arg) { return !arg.legal; });
    return found == args.end() ? 0 : -found->position;
}

} // namespace morse::interface
