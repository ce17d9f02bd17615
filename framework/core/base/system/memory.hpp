// How much memory this process may use.
#pragma once

#include <cstddef>

namespace leaklab::host {

// In bytes: the least of the machine's memory, the control group's limit and the process's limit.
std::size_t usable_memory();

}  // namespace leaklab::host
