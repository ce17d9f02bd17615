// The work of the program lib/leaklab/worker, which only the library and its Slurm scripts start:
//
//   worker serve SOCKET HOST        performs the tasks that come over the socket
//   worker task FOLDER NUMBER JOBS  runs the cells of one task of a job array
#pragma once

#include <leaklab/abi.h>
#include <leaklab/observer.hpp>

namespace leaklab::host {

// Gives whether all went well.
LEAKLAB_EXPORT bool work(const std::vector<std::string>& arguments, const Observer& observer);

}  // namespace leaklab::host
