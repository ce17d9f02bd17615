#include "stages/chain.hpp"

#include <leaklab/abilities.hpp>

#include <algorithm>
#include <set>

#include "loader/nearest.hpp"
#include "stages/checks.hpp"
#include "store/encoding.hpp"

namespace leaklab::host {
namespace {

using Names = std::vector<std::string>;

bool among(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

Frame pick(FrameView frame, const Names& names) {
  Frame picked;
  for (const std::string& name : names) {
    const auto column = frame.find(name);
    if (!column) {
      throw BadInput("the data have no column \"" + name + "\"; " +
                     nearest_of(name, frame.names()));
    }
    picked.borrow(frame[*column]);
  }
  return picked;
}

// `frame` with `made` in place of the columns `replaced`. A name that stays keeps its position.
Frame splice(FrameView frame, const Names& replaced, FrameView made) {
  Frame result;
  for (const ColumnView column : frame) {
    const auto successor = made.find(column.name());
    if (among(replaced, column.name())) {
      if (successor) result.builder().copy(made[*successor]);
    } else if (successor) {
      throw BadInput("a mechanism makes a column \"" + column.name() + "\", which the data have");
    } else {
      result.builder().copy(column);
    }
  }
  for (const ColumnView column : made) {
    if (!frame.find(column.name())) result.builder().copy(column);
  }
  return result;
}

// Sequential composition, for neighbours that both claims cover.
Claim composed(const Claim& first, const Claim& second) {
  using enum Claim::Neighbours;
  Claim both = first.neighbours == any ? second : first;
  if (first.neighbours != any && second.neighbours != any) {
    if (first.neighbours != second.neighbours) throw Skipped("the steps' neighbours differ");
    both.sensitivity = std::min(first.sensitivity, second.sensitivity);
  }
  both.epsilon = first.epsilon + second.epsilon;
  both.delta = first.delta + second.delta;
  both.exact = first.exact && second.exact;
  both.from_data = first.from_data || second.from_data;
  both.grid = std::max(first.grid, second.grid);
  return both;
}

class Chain {
 public:
  Chain(std::vector<Step> steps, Names untouched) : untouched_(std::move(untouched)) {
    std::set<std::string> taken;
    for (Step& step : steps) {
      if (step.columns.empty() && steps.size() > 1) disjoint_ = false;
      for (const auto& name : step.columns) disjoint_ = taken.insert(name).second && disjoint_;
      links_.push_back({std::move(step), {}, {}});
    }
  }

  bool offers(std::string_view ability) const {
    const std::string name(ability);
    const auto able = [&](const Link& link) { return link.mechanism.has(name.c_str()); };
    const auto savable = [&](const Link& link) { return able(link) || !learns(link); };
    if (name == LEAKLAB_ABILITY_FIT) return std::ranges::any_of(links_, able);
    if (name == LEAKLAB_ABILITY_DECODE) return disjoint_ && std::ranges::any_of(links_, able);
    if (name == LEAKLAB_ABILITY_STATE) return std::ranges::all_of(links_, savable);
    if (name == LEAKLAB_ABILITY_PRIVACY && !disjoint_) return able(links_.front());
    if (name == LEAKLAB_ABILITY_PRIVACY && links_.empty()) return false;
    if (name == LEAKLAB_ABILITY_MECHANISM || name == LEAKLAB_ABILITY_PREPARE) return true;
    return disjoint_ && std::ranges::all_of(links_, able);
  }

  // Steps after one that learns have no input yet, so `fit` or `load` prepares them.
  void prepare(FrameView data, Context& context) {
    constexpr std::size_t probe_rows = 100;
    for (Link& link : links_) link.prepared = false;
    probe_ = Frame(data.head(probe_rows));
    walk(data, context, [](const Link& link, FrameView) { return !learns(link); });
  }

  void fit(FrameView secret, FrameView data, FrameView target, Context& context) {
    walk(data, context, [&](const Link& link, FrameView input) {
      if (learns(link)) link.mechanism.fit(secret, input, target, context);
      return true;
    });
  }

  void apply(FrameView data, const FrameBuilder& release, Context& context) const {
    Frame current = side_by_side(data, {});
    for (const Link& link : links_) {
      current = splice(current, link.inputs, through(link, pick(current, link.inputs), context));
    }
    release.copy(current);
  }

  void decode(FrameView code, const FrameBuilder& published, Context& context) const {
    Frame current = side_by_side(code, {});
    for (const Link& link : links_) {
      if (!link.mechanism.has(LEAKLAB_ABILITY_DECODE)) continue;
      current =
          splice(current, link.outputs, link.mechanism.decode(pick(code, link.outputs), context));
    }
    published.copy(current);
  }

  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& context) const {
    if (links_.empty()) std::ranges::fill(out, 0.0);
    std::vector<double> part(links_.size() > 1 ? out.size() : 0);
    for (const Link& link : links_) {
      const bool first = &link == &links_.front();
      if (std::ranges::any_of(link.inputs, [&](const auto& name) { return !data.find(name); })) {
        throw Skipped("a step that reads another's output has no density");
      }
      link.mechanism.log_density(pick(data, link.inputs), pick(release, link.outputs),
                                 first ? out : std::span(part), context);
      for (std::size_t i = 0; !first && i < out.size(); ++i) out[i] += part[i];
    }
    for (const ColumnView column : data) {
      if (owner_of(column.name()) != nullptr) continue;
      const Frame released = pick(release, {column.name()});
      rule_out_changes(column.values(), released[0].values(), out);
    }
  }

  Noise noise(std::size_t column, Context& context) const {
    const std::string name = probe_[column].name();
    const Link* owner = owner_of(name);
    if (owner == nullptr) return {};
    return owner->mechanism.noise(std::ranges::find(owner->inputs, name) - owner->inputs.begin(),
                                  context);
  }

  Claim claim(Context& context) const {
    for (const std::string& name : probe_.view().names()) {
      if (disjoint_ ? owner_of(name) != nullptr : among(links_.front().inputs, name)) continue;
      throw Skipped("column \"" + name + "\" passes " +
                    (disjoint_ ? "untouched" : "the first step untouched"));
    }
    Claim whole = links_.front().mechanism.claim(context);
    for (const Link& link : std::span(links_).subspan(1)) {
      if (disjoint_) {
        whole = composed(whole, link.mechanism.claim(context));
      } else {
        // Post-processing keeps the first step's claim, unless it has looked at other rows.
        whole.from_data =
            whole.from_data || learns(link) || link.mechanism.has(LEAKLAB_ABILITY_PREPARE);
      }
    }
    return whole;
  }

  std::string save(Context& context) const {
    Encoder out;
    for (const Link& link : links_) {
      out.text(link.mechanism.has(LEAKLAB_ABILITY_STATE) ? link.mechanism.save(context) : "");
    }
    return out.bytes();
  }

  void load(std::string_view saved, Context& context) {
    Decoder in(saved);
    walk(probe_, context, [&](const Link& link, FrameView) {
      const std::string state = in.text();
      if (link.mechanism.has(LEAKLAB_ABILITY_STATE)) link.mechanism.load(state, context);
      return true;
    });
  }

 private:
  struct Link : Step {
    Names inputs;
    Names outputs;
    bool prepared = false;
  };

  static bool learns(const Link& link) { return link.mechanism.has(LEAKLAB_ABILITY_FIT); }

  static void rule_out_changes(std::span<const double> given, std::span<const double> released,
                               std::span<double> out) {
    constexpr double impossible = -std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < released.size(); ++i) {
      const auto row = out.subspan(i * given.size(), given.size());
      for (std::size_t j = 0; j < given.size(); ++j) {
        row[j] = given[j] == released[i] ? row[j] : impossible;
      }
    }
  }

  const Link* owner_of(const std::string& column) const {
    const auto owner =
        std::ranges::find_if(links_, [&](const Link& link) { return among(link.inputs, column); });
    return owner == links_.end() ? nullptr : &*owner;
  }

  Frame through(const Link& link, FrameView input, Context& context) const {
    Frame made = checked_release(link.mechanism, input, context);
    if (disjoint_ || !link.mechanism.has(LEAKLAB_ABILITY_DECODE)) return made;
    return link.mechanism.decode(made, context);
  }

  // Prepares each step on what the earlier ones give, for as long as `ready` says that it can run.
  template <class Ready>
  void walk(FrameView data, Context& context, const Ready& ready) {
    Frame current = side_by_side(data, {});
    for (Link& link : links_) {
      link.inputs = link.columns.empty() ? current.view().names() : link.columns;
      std::erase_if(link.inputs, [&](const auto& name) { return among(untouched_, name); });
      const Frame input = pick(current, link.inputs);
      if (!std::exchange(link.prepared, true)) link.mechanism.prepare(input, context);
      if (!ready(link, input)) return;
      const bool last = &link == &links_.back();
      const Frame made = through(link, input.view().head(last ? 1 : input.rows()), context);
      link.outputs = made.view().names();
      if (!last) current = splice(current, link.inputs, made);
    }
  }

  std::vector<Link> links_;
  Names untouched_;
  bool disjoint_ = true;
  Frame probe_;
};

}  // namespace

Mechanism chain(std::vector<Step> steps, std::vector<std::string> untouched) {
  if (steps.size() == 1 && steps.front().columns.empty() && untouched.empty()) {
    return steps.front().mechanism;
  }
  return make_object<Mechanism>(std::make_unique<Chain>(std::move(steps), std::move(untouched)));
}

}  // namespace leaklab::host
