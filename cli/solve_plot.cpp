// The residuals of `morse solve`, drawn in SVG on a logarithmic axis.
#include <algorithm>

#include "solve_report.hpp"

namespace morse::cli {
namespace {

constexpr int width = 720;
constexpr int height = 440;
constexpr double left = 70;
constexpr double right = width - 25;
constexpr double top = 55;
constexpr double bottom = height - 50;
constexpr const char* colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

std::string label(double x, double y, const char* anchor, const std::string& text)
{
    std::string escaped;
    for (const char c : printable(text)) {
        escaped += c == '<' || c == '>' || c == '&' ? formatted("&#%d;", c) : std::string(1, c);
    }
    return formatted("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor, escaped.c_str());
}

std::string line(double x1, double y1, double x2, double y2, const char* style)
{
    return formatted("<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' %s/>\n", x1, y1, x2, y2, style);
}

/// 1, 2 or 5 times a power of ten, and at least 1, so that `range` has up to ten steps.
double step_for(double range)
{
    const double power = std::pow(10, std::floor(std::log10(std::max(range / 10, 1.0))));
    for (const double factor : {1, 2, 5}) {
        if (range <= 10 * factor * power) {
            return factor * power;
        }
    }
    return 10 * power;
}

class Axes {
public:
    Axes(const SolveReport& report, double tolerance)
        : lowest_(std::floor(std::log10(std::min(tolerance, 1.0))) - 1)
    {
        include({report.result.iterations, tolerance});
        include({0, report.result.residual});
        for (const auto& curve : report.history) {
            std::ranges::for_each(curve, [&](const Iterate& iterate) { include(iterate); });
        }
    }

    double x(double iteration) const { return left + (right - left) * iteration / last_; }

    /// Zero lies at the bottom, and what is not finite at the top.
    double y(double residual) const
    {
        return level(std::isnan(residual) ? highest_ : std::clamp(std::log10(residual), lowest_, highest_));
    }

    std::string grid() const
    {
        const char* style = "stroke='#ddd'";
        std::string svg;
        const auto decades = static_cast<int>(step_for(highest_ - lowest_));
        for (int power = static_cast<int>(highest_) / decades * decades; power >= lowest_; power -= decades) {
            svg += line(left, level(power), right, level(power), style) +
                   label(left - 6, level(power) + 4, "end", formatted("1e%d", power));
        }
        const double step = step_for(last_);
        for (int tick = 0; tick * step <= last_; ++tick) {
            svg += line(x(tick * step), top, x(tick * step), bottom, style) +
                   label(x(tick * step), bottom + 17, "middle", formatted("%.0f", tick * step));
        }
        return svg;
    }

private:
    void include(const Iterate& iterate)
    {
        last_ = std::max(last_, static_cast<double>(iterate.iteration));
        if (iterate.residual > 0 && std::isfinite(iterate.residual)) {
            lowest_ = std::min(lowest_, std::floor(std::log10(iterate.residual)));
            highest_ = std::max(highest_, std::ceil(std::log10(iterate.residual)));
        }
    }

    double level(double power) const
    {
        return top + (bottom - top) * (highest_ - power) / (highest_ - lowest_);
    }

    double last_ = 1;
    double lowest_; ///< Powers of ten.
    double highest_ = 0;
};

/// A long history keeps the highest and lowest of each run of iterations, which is all that a pixel shows.
std::string points(const Axes& axes, const std::vector<Iterate>& curve)
{
    const auto point = [&](const Iterate& iterate) {
        return formatted("%.1f,%.1f ", axes.x(static_cast<double>(iterate.iteration)),
                         axes.y(iterate.residual));
    };
    const std::ptrdiff_t run = std::ssize(curve) / width + 1;
    std::string text;
    for (auto first = curve.begin(); first != curve.end();) {
        const auto end = first + std::min(run, curve.end() - first);
        const auto [low, high] = std::ranges::minmax_element(first, end, {}, &Iterate::residual);
        text += point(*std::min(low, high)) + (low != high ? point(*std::max(low, high)) : "");
        first = end;
    }
    return text;
}

} // namespace

std::string as_svg(const SolveRequest& request, const SolveReport& report)
{
    const Axes axes(report, request.tolerance);
    std::string svg = formatted(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
        "font-family='sans-serif' font-size='13'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
        width, height, width, height);
    svg += label(left, 22, "start", request.matrix.substr(request.matrix.rfind('/') + 1));
    svg += label(left, 41, "start", verdict(report));
    svg += label(right, 22, "end", formatted("true residual (dot) %.2e", report.result.residual));
    svg += axes.grid() + label((left + right) / 2, height - 12, "middle", "iteration");
    svg += "<g transform='rotate(-90)'>" + label(-(top + bottom) / 2, 17, "middle", "relative residual") +
           "</g>\n";
    const double goal = axes.y(request.tolerance);
    svg += line(left, goal, right, goal, "stroke='#555' stroke-dasharray='5 4'") +
           label(left + 5, goal - 5, "start", "tolerance");
    for (std::size_t column = 0; column < report.history.size(); ++column) {
        svg += formatted("<polyline fill='none' stroke='%s' stroke-width='1.6' points='%s'/>\n",
                         colours[column % std::size(colours)], points(axes, report.history[column]).c_str());
    }
    return svg + formatted("<circle cx='%.1f' cy='%.1f' r='4'/>\n</svg>\n",
                           axes.x(static_cast<double>(report.result.iterations)),
                           axes.y(report.result.residual));
}

} // namespace morse::cli
