#include "tables/notation.hpp"

#include "tables/dates.hpp"
#include "tables/numbers.hpp"

namespace leaklab::tables {
namespace {

Fit fit_of_one(const Dictionary& texts, Notation notation) {
  Fit fit{.best = {notation}};
  for (std::size_t code = 0; code < texts.size(); ++code) {
    if (parse_as(texts.text(code), notation)) {
      fit.read += texts.count(code);
    } else if (!is_missing_number(texts.text(code))) {
      fit.unread += texts.count(code);
      if (!fit.first_unread) fit.first_unread = code;
    }
  }
  return fit;
}

}  // namespace

std::optional<double> parse_as(std::string_view text, Notation notation) {
  if (!is_time(notation)) return parse_number(text, notation == Notation::point ? '.' : ',');
  const bool day_first = notation == Notation::day_first;
  return parse_time(text, day_first ? DateOrder::day_first : DateOrder::month_first);
}

std::vector<Notation> allowed_notations(Wanted wanted, const Format& format) {
  std::vector<Notation> allowed;
  if (wanted != Wanted::categorical && wanted != Wanted::time) {
    if (format.decimal != ',') allowed.push_back(Notation::point);
    if (format.decimal != '.') allowed.push_back(Notation::comma);
  }
  if (wanted == Wanted::detect || wanted == Wanted::time) {
    if (format.dates != DateOrder::month_first) allowed.push_back(Notation::day_first);
    if (format.dates != DateOrder::day_first) allowed.push_back(Notation::month_first);
  }
  return allowed;
}

Fit fit_of(const Dictionary& texts, const std::vector<Notation>& notations) {
  Fit best;
  for (const Notation notation : notations) {
    const bool numbers_fit = best.read > 0 && best.unread == 0 && !is_time(best.best.front());
    if (numbers_fit && is_time(notation)) break;
    Fit fit = fit_of_one(texts, notation);
    if (best.best.empty() || fit.read > best.read) {
      best = std::move(fit);
    } else if (fit.read == best.read) {
      best.best.push_back(notation);
    }
  }
  return best;
}

std::optional<std::size_t> first_disagreement(const Dictionary& texts, Notation one,
                                              Notation other) {
  for (std::size_t code = 0; code < texts.size(); ++code) {
    if (parse_as(texts.text(code), one) != parse_as(texts.text(code), other)) return code;
  }
  return std::nullopt;
}

}  // namespace leaklab::tables
