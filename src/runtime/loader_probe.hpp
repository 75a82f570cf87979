// The dynamic loader is locked while a library's constructor runs, and that may be waiting for our caller.
#pragma once

namespace morse::runtime {

/// Whether the loader can be entered now, which another thread tries first. The answer may take a quarter of
/// a second. After a no, it comes at once, and stays no until that thread has got in.
bool is_loader_open();

} // namespace morse::runtime
