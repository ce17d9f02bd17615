// The risk and the fidelity of a released table, whoever made it. See docs/assess.md.
#pragma once

#include <leaklab/data.hpp>
#include <leaklab/observer.hpp>
#include <leaklab/output.hpp>
#include <leaklab/record.hpp>
#include <leaklab/value.hpp>

#include <array>

namespace leaklab {

struct AssessRequest {
  Data original{};  // the rows that the release was made from
  Data released{};
  std::optional<Data> control{};       // other people of the same population, whom it never saw
  std::vector<std::string> secret{};   // what an attacker is after; each column in turn by default
  std::vector<std::string> known{};    // what an attacker has; all other columns by default
  std::vector<std::string> columns{};  // of the original, to read; all by default
  std::string target{};                // a column that fidelity models
  double confidence = 0.95;            // of all four intervals at once
  std::size_t exposed = 10;            // how many rows to list
  std::size_t seed = 1;
  Settings reading{};  // `types` and the keys of docs/data-files.md, for all three tables
  std::optional<std::filesystem::path> record{};  // see ReviewRecord
};

struct Assessment {
  struct Attack {
    std::string name;              // for inference, the column that it guesses
    double members_hit = unknown;  // shares of the people who were tried
    double control_hit = unknown;
    double value = unknown;  // (members_hit - control_hit) / (1 - control_hit), from 0 to 1
    double low = unknown;
    double high = unknown;
  };

  // Of the best of several attacks. It is no bound on other attacks.
  struct Risk {
    Estimate figure{};
    std::string unjudged{};         // why the figure is unknown
    std::vector<Attack> attacks{};  // the best first

    bool found() const { return figure.low > 0; }
  };

  struct Exposed {
    std::size_t row = 0;  // of the original, from 1
    std::string attack;
    std::string column;            // for the attack "rare value", whose value it is
    std::size_t released_row = 0;  // the nearest, from 1
    double distance = 0;           // to that: 0 if they are equal, 1 if no column is alike
    double chance = unknown;       // that someone of the control looks as exposed
  };

  // Shares of the original's rows. Chance is the control's share, or with none an estimate of a
  // fresh sample's.
  struct Copies {
    double exact = 0;
    double near = 0;  // over three times as near to a released row as to any other real one
    double exact_by_chance = 0;
    double near_by_chance = 0;
  };

  std::size_t original_rows = 0;
  std::size_t released_rows = 0;
  std::size_t control_rows = 0;
  std::vector<std::string> columns{};  // that were compared
  std::vector<std::string> secret{};
  std::vector<std::string> known{};
  double confidence = unknown;
  std::size_t seed = 1;

  Risk membership{};
  Risk singling_out{};
  Risk linkability{};
  Risk inference{};
  Curve trade_off{};  // of the best attack on membership
  Copies copies{};
  std::vector<Exposed> exposed{};
  std::vector<Metric> fidelity{};  // as that measure gives them
  ReviewRecord record{};
  Messages warnings{};

  // By the names of their measures.
  std::array<std::pair<const char*, const Risk*>, 4> risks() const {
    return {{{"membership", &membership},
             {"singling_out", &singling_out},
             {"linkability", &linkability},
             {"inference", &inference}}};
  }

  bool found_risk() const {
    return membership.found() || singling_out.found() || linkability.found() || inference.found();
  }
};

}  // namespace leaklab
