// Measures what an encoder's release tells about the secret, the target or the data, on rows that
// it was not trained on and without the critics that it was trained against.
#pragma once

#include <cstdint>
#include <vector>

#include <leaklab/context.hpp>

#include "encoder.hpp"
#include "neural/features.hpp"
#include "settings.hpp"

namespace leaklab::funnel {

struct Finding {
  double information = 0;
  // That plus room for this audit's sampling error and for that of a later check on as many
  // fresh rows as the fit had. This is what must be within the budget.
  double guarded = 0;
};

class Audit {
 public:
  // `features` encodes `subject`, and is borrowed. With no columns in `subject`, the audit is of
  // I(X;Y). `taught` and `held_out` split the rows, in random order.
  Audit(const Settings& settings, FrameView subject, const neural::Features& features,
        neural::Rows taught, neural::Rows held_out, std::uint64_t seed);

  // `code` is `encoder`'s output on all the rows. Every call draws the same noise, so findings
  // change smoothly with the encoder.
  Finding operator()(const Encoder& encoder, const neural::Features& code,
                     const Context& context) const;

 private:
  Finding by_density(const neural::Features& code, const Context& context) const;
  Finding by_fresh_critic(const Encoder& encoder, const neural::Features& code,
                          const Context& context) const;
  double room(double own_variance, double variance_of_one_row) const;

  Settings settings_;
  const neural::Features& subject_;
  neural::Rows taught_;
  neural::Rows held_out_;
  std::vector<std::vector<neural::Row>> classes_;  // held-out rows by subject, if that is discrete
  std::vector<double> remoteness_;  // if it is not: how far out each row's subject lies
  std::uint64_t seed_;
};

// The code with noise, each output divided by its standard deviation.
neural::Features scaled_release(const Encoder& encoder, neural::Features code,
                                const CodeNoise& noise, Random& random);

// An encoder that training passed through.
struct Candidate {
  Encoder encoder;
  Finding leakage;
};

// A candidate that was scaled to the budget.
struct Choice {
  Encoder encoder;
  Finding leakage;
  double utility;
  double scale;  // by which its gains were multiplied
};

struct Jury {
  const neural::Features& data;
  const Audit& leakage;
  const Audit& utility;
  double budget;
};

// The last candidate, scaled to the budget, unless an earlier one is clearly more useful there.
Choice best_within_budget(const std::vector<Candidate>& candidates, const Jury& jury,
                          const Context& context);

}  // namespace leaklab::funnel
