#include "record/review_plots.hpp"

#include <fmt/format.h>

#include <cmath>

#include "record/review_page.hpp"

namespace leaklab::host {
namespace {

constexpr auto grid_stroke = R"(stroke="#dfe3e9")";
constexpr auto dashed_stroke = R"(stroke="#d55e00" stroke-width="1.5" stroke-dasharray="5 4")";

std::string svg_line(double x1, double y1, double x2, double y2, std::string_view stroke) {
  return fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" {}/>)", x1, y1, x2,
                     y2, stroke);
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     html_text(text));
}

std::string svg_of(double width, double height, std::string_view label, const std::string& marks) {
  return fmt::format(
      R"(<svg role="img" aria-label="{2}" width="{0}" height="{1}" viewBox="0 0 {0} {1}">{3}</svg>)",
      width, height, html_text(label), marks);
}

// 1, 2 or 5 times a power of ten, of which at most six reach `most`.
double tick_step(double most) {
  const double power = std::pow(10.0, std::floor(std::log10(most / 6)));
  for (const double times : {1, 2, 5}) {
    if (6 * times * power >= most) return times * power;
  }
  return 10 * power;
}

std::string shortened(const std::string& label) {
  constexpr std::size_t most_letters = 34;
  std::size_t letters = 0;
  for (std::size_t at = 0; at < label.size(); ++at) {
    if ((label[at] & 0xC0) != 0x80 && ++letters > most_letters) return label.substr(0, at) + "…";
  }
  return label;
}

}  // namespace

std::string span_plot(std::vector<Span> spans, const std::string& axis, double limit) {
  constexpr double left = 250;
  constexpr double width = 520;
  constexpr double pitch = 24;
  std::erase_if(spans, [](const Span& span) { return !std::isfinite(span.value); });
  if (spans.empty()) return "";
  double most = std::isfinite(limit) ? limit : 0;
  for (const Span& span : spans) {
    for (const double number : {span.value, span.high, span.reference}) {
      if (std::isfinite(number)) most = std::max(most, number);
    }
  }
  most = std::max(most, 1e-4);
  const double step = tick_step(most);
  const int ticks = static_cast<int>(std::ceil(most / step));
  const auto x = [&](double number) {
    return left + (width * std::clamp(number / (ticks * step), 0.0, 1.0));
  };
  const double bottom = (pitch * static_cast<double>(spans.size())) + 4;
  std::string marks = svg_text(left + (width / 2), bottom + 36, "middle", axis);
  for (int tick = 0; tick <= ticks; ++tick) {
    marks += svg_line(x(tick * step), 0, x(tick * step), bottom, grid_stroke) +
             svg_text(x(tick * step), bottom + 16, "middle", fmt::format("{:g}", tick * step));
  }
  if (std::isfinite(limit)) marks += svg_line(x(limit), 0, x(limit), bottom, dashed_stroke);
  double y = 2 - (pitch / 2);
  const auto circle = [&](double number, std::string_view paint) {
    return fmt::format(R"(<circle cx="{:.1f}" cy="{}" r="4.5" {}/>)", x(number), y, paint);
  };
  for (const Span& span : spans) {
    y += pitch;
    marks += svg_text(left - 12, y + 4, "end", shortened(span.label));
    if (!std::isnan(span.low) && !std::isnan(span.high))
      marks += svg_line(x(span.low), y, x(span.high), y, R"(stroke="#8cc0de" stroke-width="7")");
    if (!std::isnan(span.reference))
      marks += circle(span.reference, R"(fill="none" stroke="#586272")");
    marks += circle(span.value, R"(fill="#0072b2")");
  }
  return svg_of(left + width + 30, bottom + 44, axis, marks);
}

std::string trade_off_plot(const Curve& curve) {
  constexpr double left = 80;
  constexpr double top = 10;
  constexpr double side = 300;
  if (curve.x.empty()) return "";
  const int decades = static_cast<int>(std::max(1.0, std::ceil(-std::log10(curve.x.front()))));
  const auto along = [&](double share) {
    return side * std::max(0.0, 1 + (std::log10(share) / decades));
  };
  const double bottom = top + side;
  std::string marks = svg_text(left + (side / 2), bottom + 38, "middle", curve.x_label) +
                      R"svg(<g transform="rotate(-90)">)svg" +
                      svg_text(-top - (side / 2), 16, "middle", curve.y_label) + "</g>";
  for (int decade = 0; decade <= decades; ++decade) {
    const double share = std::pow(10.0, -decade);
    const double at = along(share);
    const std::string label = fmt::format("{:g}%", 100 * share);
    marks += svg_line(left + at, top, left + at, bottom, grid_stroke) +
             svg_line(left, bottom - at, left + side, bottom - at, grid_stroke) +
             svg_text(left + at, bottom + 18, "middle", label) +
             svg_text(left - 8, bottom - at + 4, "end", label);
  }
  marks += svg_line(left, bottom, left + side, top, dashed_stroke) +
           R"(<polyline fill="none" stroke="#0072b2" stroke-width="2" points=")";
  for (std::size_t i = 0; i < curve.x.size(); ++i)
    marks += fmt::format("{:.1f},{:.1f} ", left + along(curve.x[i]), bottom - along(curve.y[i]));
  return svg_of(left + side + 30, bottom + 46, curve.y_label, marks + "\"/>");
}

std::string fidelity_plot(const std::vector<Metric>& metrics, const std::string& prefix) {
  const std::string of_column = "one_way.";
  std::vector<Span> spans;
  for (const Metric& metric : metrics) {
    if (!metric.name.starts_with(prefix)) continue;
    const std::string name = metric.name.substr(prefix.size());
    const auto halves =
        std::ranges::find(metrics, fmt::format("{}halves_{}", prefix, name), &Metric::name);
    Span span{.value = metric.value,
              .reference = halves == metrics.end() ? unknown : halves->value};
    if (name == "one_way") span.label = "mean of all columns";
    if (name == "two_way") span.label = "mean of pairs";
    if (name.starts_with(of_column)) span.label = name.substr(of_column.size());
    if (!span.label.empty()) spans.push_back(std::move(span));
  }
  return span_plot(std::move(spans), "total variation");
}

}  // namespace leaklab::host
