#include "training/comparison/strength_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/decoding.h"
#include "base/text.h"
#include "base/typed_text.h"

namespace shahmat {
namespace {

constexpr double kWidth = 720, kLeft = 70, kRight = 696, kTop = 44, kBottom = 380, kLegendRow = 20;
// Okabe and Ito's, which the colour-blind can tell apart. Later curves have dashes too.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                              "#e69f00", "#56b4e9", "#000"};
constexpr std::array kDashes{"none", "8 4", "2 4"};

std::string text_at(double x, double y, std::string_view words, const char* anchor = "middle") {
  constexpr auto kEntities =
      std::to_array<Replacement>({{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
  std::string escaped = with_replacements(as_utf8(words), kEntities);
  std::ranges::replace_if(escaped, [](unsigned char letter) { return letter < ' '; }, ' ');
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" dy="4" text-anchor="{}">{}</text>)"
                     "\n",
                     x, y, anchor, escaped);
}

std::string grid_line(double x1, double y1, double x2, double y2) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="#ddd"/>)"
                     "\n",
                     x1, y1, x2, y2);
}

// 1, 2, 5, 10, 20 and so on, from index 0.
double round_number(int index) {
  const int decade = static_cast<int>(std::floor(index / 3.0));
  return std::array{1, 2, 5}[index - 3 * decade] * std::pow(10, decade);
}

std::string tick_text(double value) {
  for (const auto& [unit, letter] : {std::pair{1e9, 'G'}, {1e6, 'M'}, {1e3, 'k'}}) {
    if (value >= unit) return fmt::format("{:g}{}", value / unit, letter);
  }
  return fmt::format("{:g}", value);
}

class Frame {
 public:
  explicit Frame(const Json& comparison) : key_(comparison["against"]) {
    for (const Json& curve : comparison["curves"]) {
      for (const Json& point : curve["points"]) include(point);
    }
    if (first_ > last_) include({{key_, 1}, {"elo", 0}});
    int index = 3;
    while (high_ - low_ > 8 * round_number(index)) ++index;
    elo_step_ = round_number(index);
    low_ = elo_step_ * std::floor(low_ / elo_step_);
    high_ = elo_step_ * (std::floor(high_ / elo_step_) + 1);
  }

  double x(const Json& point) const { return x_of(point[key_]); }
  double y(double elo) const { return std::lerp(kBottom, kTop, (elo - low_) / (high_ - low_)); }

  std::string axes() const {
    std::string svg = text_at((kLeft + kRight) / 2, kBottom + 38, key_ + " of training");
    for (int i = 0; low_ + i * elo_step_ <= high_; ++i) {
      const double elo = low_ + i * elo_step_;
      svg += grid_line(kLeft, y(elo), kRight, y(elo)) +
             text_at(kLeft - 8, y(elo), concat(std::lround(elo)), "end");
    }
    const int stride = last_ > 1e4 * first_ ? 3 : 1;
    for (int index = -30; round_number(index) <= last_; index += stride) {
      const double value = round_number(index);
      if (value < first_) continue;
      svg += grid_line(x_of(value), kTop, x_of(value), kBottom) +
             text_at(x_of(value), kBottom + 16, tick_text(value));
    }
    return svg;
  }

 private:
  void include(const Json& point) {
    constexpr double kRoom = 1.2;
    first_ = std::min(first_, point[key_].get<double>() / kRoom);
    last_ = std::max(last_, point[key_].get<double>() * kRoom);
    for (const char* key : {"elo", "elo_low", "elo_high"}) {
      if (!point.value(key, Json()).is_number()) continue;
      low_ = std::min(low_, point[key].get<double>());
      high_ = std::max(high_, point[key].get<double>());
    }
  }
  double x_of(double value) const {
    return std::lerp(kLeft, kRight, std::log(value / first_) / std::log(last_ / first_));
  }

  std::string key_;
  double first_ = HUGE_VAL, last_ = 0, low_ = HUGE_VAL, high_ = -HUGE_VAL, elo_step_ = 0;
};

std::string curve_svg(const Json& curve, size_t number, const Frame& frame) {
  std::string line;
  std::string marks;
  for (const Json& point : curve["points"]) {
    const double x = frame.x(point);
    line += fmt::format("{:.1f},{:.1f} ", x, frame.y(point["elo"]));
    // An open end runs to the edge.
    marks += fmt::format(
        R"(<circle cx="{0:.1f}" cy="{1:.1f}" r="2.5"/><path d="M{0:.1f} {2:.1f}V{3:.1f}" opacity="0.5"/>)",
        x, frame.y(point["elo"]), point["elo_low"].is_null() ? kBottom : frame.y(point["elo_low"]),
        point["elo_high"].is_null() ? kTop : frame.y(point["elo_high"]));
  }
  const double legend = kBottom + 64 + kLegendRow * static_cast<double>(number);
  const size_t seeds = curve["runs"].size();
  return fmt::format(
             R"(<g stroke="{0}" fill="{0}" stroke-width="2">{1}<g fill="none" stroke-dasharray="{2}">)"
             R"(<polyline points="{3}"/><path d="M{4} {5}h28"/></g></g>)"
             "\n",
             kColours[number % kColours.size()], marks,
             kDashes[number / kColours.size() % kDashes.size()], line, kLeft, legend) +
         text_at(kLeft + 36, legend,
                 concat(curve["name"].get<std::string>(),
                        seeds > 1 ? concat(" (", seeds, " seeds)") : ""),
                 "start");
}

}  // namespace

const OutputKind kPlotOutput{"a plot of ours", false, [](const fs::path& file) {
                               return start_of(file).starts_with(R"(<svg class="shahmat")");
                             }};

std::string strength_plot(const Json& comparison) {
  const Json& curves = comparison["curves"];
  const Frame frame(comparison);
  std::string svg = fmt::format(
      R"(<svg class="shahmat" xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" )"
      R"(font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="#fff"/>)"
      "\n",
      kWidth, kBottom + 64 + kLegendRow * static_cast<double>(curves.size()));
  svg +=
      text_at(kWidth / 2, 20,
              concat("Elo at ", to_text(comparison["nodes"]), " nodes a move, with 95% intervals; ",
                     comparison["anchor"].get<std::string>(), " is 0"));
  svg += frame.axes();
  for (size_t i = 0; i < curves.size(); ++i) svg += curve_svg(curves[i], i, frame);
  return svg + "</svg>\n";
}

}  // namespace shahmat
