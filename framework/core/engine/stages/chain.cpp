#include "stages/chain.hpp"

#include <leaklab/abilities.hpp>

#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "columns/gaps.hpp"
#include "stages/chain_columns.hpp"
#include "stages/checks.hpp"
#include "stages/shown_cell.hpp"
#include "store/encoding.hpp"

namespace leaklab::host {
namespace {

using Names = std::vector<std::string>;

// One step on all columns, which needs a chain only to keep marks from it.
bool is_bare(const std::vector<Step>& steps, const Names& untouched) {
  return steps.size() == 1 && steps.front().columns.empty() && untouched.empty();
}

class Chain {
 public:
  Chain(std::vector<Step> steps, const Names& untouched)
      : untouched_(untouched.begin(), untouched.end()), bare_(is_bare(steps, untouched)) {
    for (Step& step : steps) links_.push_back({std::move(step), {}, {}});
    disjoint_ = are_disjoint();
  }

  bool offers(std::string_view ability) const {
    const std::string name(ability);
    const auto able = [&](const Link& link) { return link.mechanism.has(name.c_str()); };
    const auto savable = [&](const Link& link) { return able(link) || !learns(link); };
    if (name == LEAKLAB_ABILITY_FIT || name == LEAKLAB_ABILITY_PROMISES) {
      return std::ranges::any_of(links_, able);
    }
    if (name == LEAKLAB_ABILITY_DECODE) return disjoint_ && std::ranges::any_of(links_, able);
    if (name == LEAKLAB_ABILITY_STATE) return std::ranges::all_of(links_, savable);
    if (name == LEAKLAB_ABILITY_PRIVACY && !disjoint_) return able(links_.front());
    if (name == LEAKLAB_ABILITY_PRIVACY && links_.empty()) return false;
    if (name == LEAKLAB_ABILITY_MECHANISM || name == LEAKLAB_ABILITY_PREPARE) return true;
    if (name == LEAKLAB_ABILITY_GAPS || name == LEAKLAB_ABILITY_BLOCKS) return true;
    return disjoint_ && std::ranges::all_of(links_, able);
  }

  GapTreatment gap_treatment() const {
    return reads_marks_ ? GapTreatment::marked : GapTreatment::passed;
  }

  static bool takes_blocks() { return true; }

  // For steps that have been prepared and fitted already.
  void adopt(FrameView data, Context& context) {
    for (Link& link : links_) link.prepared = true;
    probe_ = Frame(data.head(1));
    walk(data, context, [](const Link&, FrameView) { return true; });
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
    const std::shared_ptr<const Pass> made = pass(data, context);
    if (bare_ && reads_marks_) {
      release.copy(made->release.only(links_.front().outputs).frame());  // in its own order
    } else {
      release.copy(made->release.frame());
    }
    if (made->promisers.empty()) return;
    const std::scoped_lock lock(latest_mutex_);
    latest_ = made;
  }

  void check_promises(FrameView secret, FrameView data, Context& context) const {
    std::shared_ptr<const Pass> judged;
    {
      const std::scoped_lock lock(latest_mutex_);
      judged = latest_;
    }
    if (!judged || judged->rows != fingerprint(data)) judged = pass(data, context);
    Frame published;
    decode(judged->release.frame(), published.builder(), context);
    judge_promises(judged->promisers, secret, with_settled_gaps(published, data), context);
  }

  void decode(FrameView code, const FrameBuilder& published, Context& context) const {
    if (bare_ && reads_marks_ && offers(LEAKLAB_ABILITY_DECODE)) {
      published.copy(links_.front().mechanism.decode(code, context));  // in its own order
      return;
    }
    ChainColumns current(code);
    for (const Link& link : links_) {
      if (!disjoint_ || !link.mechanism.has(LEAKLAB_ABILITY_DECODE)) continue;
      current.splice(link.outputs,
                     link.mechanism.decode(current.only(link.outputs).frame(), context));
    }
    published.copy(current.frame());
  }

  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& context) const {
    if (!disjoint_) throw Skipped("a step that reads another's output has no density");
    const ChainColumns given(data);
    const ChainColumns released(release);
    if (links_.empty()) std::ranges::fill(out, 0.0);
    std::vector<double> part(links_.size() > 1 ? out.size() : 0);
    for (const Link& link : links_) {
      const bool first = &link == &links_.front();
      if (std::ranges::any_of(link.inputs, [&](const auto& name) { return !given.has(name); })) {
        throw Skipped("a step that reads another's output has no density");
      }
      link.mechanism.log_density(given.only(link.inputs).frame(),
                                 released.only(link.outputs).frame(), first ? out : std::span(part),
                                 context);
      for (std::size_t i = 0; !first && i < out.size(); ++i) out[i] += part[i];
    }
    Names passing = data.names();
    std::erase_if(passing, [&](const std::string& name) { return readers_.contains(name); });
    rule_out_changes(given.only(passing).frame(), released.only(passing).frame(), out);
  }

  Noise noise(std::size_t column, Context& context) const {
    if (!disjoint_) throw Skipped("a step reads another's output");
    const auto reader = readers_.find(probe_[column].name());
    if (reader == readers_.end()) return {};
    return links_[reader->second.link].mechanism.noise(reader->second.input, context);
  }

  Claim claim(Context& context) const {
    // The claim is of rows with no gap, and a release under it has none.
    for (const std::string& name : columns::without_marks(probe_).view().names()) {
      const auto reader = readers_.find(name);
      if (reader != readers_.end() && (disjoint_ || reader->second.link == 0)) continue;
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
      std::string state =
          link.mechanism.has(LEAKLAB_ABILITY_STATE) ? link.mechanism.save(context) : "";
      if (bare_) return state;  // as it is saved from a table with no gaps
      out.text(state);
    }
    return out.bytes();
  }

  void load(std::string_view saved, Context& context) {
    Decoder in(saved);
    walk(probe_, context, [&](const Link& link, FrameView) {
      const std::string state = bare_ ? std::string(saved) : in.text();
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

  // The first step that reads a column, and the column's place among that step's inputs.
  struct Reader {
    std::size_t link;
    std::size_t input;
  };

  // One release. With promisers it owns all its columns, and so can outlive the data.
  struct Pass {
    ChainColumns release;
    std::vector<Promiser> promisers{};
    std::uint64_t rows = 0;  // their fingerprint
  };

  bool are_disjoint() const {
    std::unordered_set<std::string> taken;
    const auto is_new = [&](const std::string& name) { return taken.insert(name).second; };
    return links_.size() == 1 || std::ranges::all_of(links_, [&](const Link& link) {
             return !link.columns.empty() && std::ranges::all_of(link.columns, is_new);
           });
  }

  // A pattern that is left is for the outputs of earlier steps.
  void expand_patterns(FrameView data) {
    const Names names = columns::without_marks(data).view().names();
    for (Link& link : links_) link.columns = step_columns(link.columns, names);
    disjoint_ = are_disjoint() && std::ranges::none_of(links_, [&](const Link& link) {
                  return has_patterns(link.columns, names);
                });
  }

  static bool learns(const Link& link) { return link.mechanism.has(LEAKLAB_ABILITY_FIT); }

  std::shared_ptr<const Pass> pass(FrameView data, Context& context) const {
    Pass made{ChainColumns(data)};
    if (offers(LEAKLAB_ABILITY_PROMISES)) {
      made.release.splice(data.names(), Frame(data));
      made.rows = fingerprint(data);
    }
    for (std::size_t i = 0; i < links_.size(); ++i) {
      const Link& link = links_[i];
      const ChainColumns input = made.release.only(link.inputs);
      if (link.mechanism.has(LEAKLAB_ABILITY_PROMISES)) {
        const bool has_last_word =
            i + 1 == links_.size() && link.inputs.size() == made.release.frame().columns();
        made.promisers.push_back({link.mechanism, i + 1, input, has_last_word});
      }
      made.release.splice(link.inputs, through(link, input.frame(), context));
    }
    return std::make_shared<const Pass>(std::move(made));
  }

  Frame through(const Link& link, FrameView input, Context& context) const {
    Frame made = checked_release(link.mechanism, input, context);
    if (disjoint_ || !link.mechanism.has(LEAKLAB_ABILITY_DECODE)) return made;
    return link.mechanism.decode(made, context);
  }

  // Or a stand-in would be released as if it were a value.
  static void require_places_for_gaps(const Link& link, const ChainColumns& current) {
    for (const std::string& name : link.inputs) {
      if (link.reads_marks || !current.has(columns::mark_name(name))) continue;
      if (std::ranges::find(link.outputs, name) != link.outputs.end()) continue;
      throw std::runtime_error("a mechanism that lets gaps pass must keep its columns, but \"" +
                               name + "\" is gone");
    }
  }

  void choose_inputs(Link& link, const ChainColumns& current) {
    const bool by_name =
        std::ranges::all_of(link.columns, [&](const auto& name) { return current.has(name); });
    link.inputs = link.columns;
    if (link.columns.empty() || !by_name) {
      const Names names = columns::without_marks(current.frame()).view().names();
      link.inputs = link.columns.empty() ? names : expanded(link.columns, names);
    }
    std::erase_if(link.inputs, [&](const auto& name) { return untouched_.contains(name); });
    for (std::size_t i = 0, count = link.inputs.size(); link.reads_marks && i < count; ++i) {
      const std::string mark = columns::mark_name(link.inputs[i]);
      if (!current.has(mark)) continue;
      link.inputs.push_back(mark);
      reads_marks_ = true;
    }
  }

  // Prepares each step on what the earlier ones give, for as long as `ready` says that it can run.
  template <class Ready>
  void walk(FrameView data, Context& context, const Ready& ready) {
    latest_.reset();
    readers_.clear();
    expand_patterns(data);
    ChainColumns current(data);
    for (std::size_t i = 0; i < links_.size(); ++i) {
      Link& link = links_[i];
      choose_inputs(link, current);
      for (std::size_t j = 0; j < link.inputs.size(); ++j) {
        readers_.try_emplace(link.inputs[j], Reader{i, j});
      }
      const Frame input = current.only(link.inputs).frame();
      if (!std::exchange(link.prepared, true)) {
        link.mechanism.prepare(
            link.reads_marks ? side_by_side(input, {}) : with_typical_stand_ins(input, current),
            context);
      }
      if (!ready(link, input)) return;
      const bool last = i + 1 == links_.size();
      Frame made = through(link, input.view().head(last ? 1 : input.rows()), context);
      link.outputs = made.view().names();
      require_places_for_gaps(link, current);
      if (!last) current.splice(link.inputs, std::move(made));
    }
  }

  std::vector<Link> links_;
  std::unordered_set<std::string> untouched_;
  std::unordered_map<std::string, Reader> readers_;
  bool bare_;
  bool disjoint_ = true;
  bool reads_marks_ = false;
  Frame probe_;
  mutable std::mutex latest_mutex_;
  mutable std::shared_ptr<const Pass> latest_;
};

}  // namespace

Mechanism chain(std::vector<Step> steps, const Names& untouched, bool has_marks) {
  if (is_bare(steps, untouched) && !has_marks) return steps.front().mechanism;
  return make_object<Mechanism>(std::make_unique<Chain>(std::move(steps), untouched));
}

Mechanism passing_others(const Mechanism& ready, FrameView data, Context& context) {
  auto wider = std::make_unique<Chain>(std::vector<Step>{{ready, data.names()}}, Names());
  wider->adopt(data, context);
  return make_object<Mechanism>(std::move(wider));
}

}  // namespace leaklab::host
