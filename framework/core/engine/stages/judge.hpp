// Puts a number, with its evidence, on a mechanism's leakage or distortion.
#pragma once

#include <leaklab/release.hpp>

#include "stages/rows.hpp"

namespace leaklab::host {

// What `by` makes of the mechanism on a sample. `key` names the streams.
Check judge(const Tuning& by, const LoadedSource& source, const Mechanism& mechanism,
            const Sample& sample, Check::On on, const std::string& key, const Bench& bench);

// The value of a method's parameter `confidence`, if it has one and that is a share.
std::optional<double> confidence_setting(const Plugin& plugin, const Value& written);

// What a mechanism publishes for the output of its `apply`.
Frame published(const Mechanism& mechanism, FrameView release, Context& context);

}  // namespace leaklab::host
