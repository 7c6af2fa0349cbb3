#include "judge/stories.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "judge/phrases.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "stats/estimates.hpp"

namespace clgate::judge {
namespace {

using model::format_bytes;
using model::join_in_prose;

/// Operations whose losses are within this factor are taken to have one cause.
constexpr double kAlikeLosses = 1.5;

/// The points that failed for one cause: those that head its story, and those that only follow from them.
struct Slowdown {
  Points heading;
  Points following;
  Points long_runs;  ///< those that have lost no more than the usual command has
};

void append(Points& into, const Points& more) { into.insert(into.end(), more.begin(), more.end()); }

double stored_seconds(const Point& point) {
  return to_seconds(point.reference, point.measurement->unit, point.measurement->bytes);
}

double median_added_seconds(const Points& points) {
  std::vector<double> added;
  for (const Point* point : points) added.push_back(stored_seconds(*point) * std::expm1(point->loss.raw));
  return stats::median(added);
}

/// Whether the time that short commands have gained accounts for the loss of these bandwidths.
bool follows_from(const Points& bandwidths, const Points& overhead) {
  const double added = median_added_seconds(overhead);
  std::vector<double> left;
  for (const Point* point : bandwidths) left.push_back(point->loss.own - std::log1p(added / stored_seconds(*point)));
  return stats::median(left) < std::max(bandwidths.front()->tolerance(), loss_of(bandwidths).own / 3);
}

std::vector<Slowdown> slowdowns_of_medians(const Points& slower) {
  std::vector<Slowdown> slowdowns;
  Slowdown of_overhead;
  for (const Points& operation : parted_by(slower, operation_key)) {
    Points bandwidths;
    Points overhead;
    for (const Point* point : operation) (point->overhead ? overhead : bandwidths).push_back(point);
    if (bandwidths.empty() || (!overhead.empty() && follows_from(bandwidths, overhead))) {
      append(of_overhead.heading, overhead);
      append(of_overhead.following, bandwidths);
      continue;
    }
    auto slowdown = std::ranges::find_if(slowdowns, [&](const Slowdown& known) {
      return std::abs(std::log(loss_of(known.heading).own / loss_of(bandwidths).own)) < std::log(kAlikeLosses);
    });
    if (slowdown == slowdowns.end()) slowdown = slowdowns.emplace(slowdown);
    append(slowdown->heading, bandwidths);
    append(slowdown->following, overhead);
  }
  if (!of_overhead.heading.empty()) slowdowns.push_back(std::move(of_overhead));
  return slowdowns;
}

/// The cause whose commands, of the same kind and size, are slower by enough to account for this loss of a long run of
/// them; else null.
Slowdown* slowdown_behind(const Point& run, std::vector<Slowdown>& slowdowns) {
  if (run.aspect() == model::Aspect::end_of_run || run.aspect() == model::Aspect::idle_time) return nullptr;
  const auto accounts_for_it = [&](const Point* usual) {
    model::Curve curve = usual->measurement->curve;
    curve.aspect = run.aspect();
    return curve == run.measurement->curve && usual->measurement->bytes == run.measurement->bytes &&
           run.loss.own < kAlikeLosses * usual->loss.own;
  };
  const auto found = std::ranges::find_if(slowdowns, [&](const Slowdown& slowdown) {
    return std::ranges::any_of(slowdown.heading, accounts_for_it) ||
           std::ranges::any_of(slowdown.following, accounts_for_it);
  });
  return found == slowdowns.end() ? nullptr : &*found;
}

/// What only a long run shows comes first, since it can slow every other rate of its process too.
std::vector<Slowdown> slowdowns_of(const Points& slower) {
  Points medians = slower;
  std::erase_if(medians, [](const Point* point) { return point->aspect() != model::Aspect::median; });
  std::vector<Slowdown> of_medians = slowdowns_of_medians(medians);
  Points hidden;
  for (const Point* point : slower) {
    if (point->aspect() == model::Aspect::median) continue;
    Slowdown* const slowdown = slowdown_behind(*point, of_medians);
    (slowdown == nullptr ? hidden : slowdown->long_runs).push_back(point);
  }
  std::vector<Slowdown> slowdowns;
  for (Points& aspect : parted_by(hidden, std::mem_fn(&Point::aspect)))
    slowdowns.insert(slowdowns.begin(), {std::move(aspect)});
  std::ranges::move(of_medians, std::back_inserter(slowdowns));
  return slowdowns;
}

/// The values that `key` takes on the points, in order, where it has one.
template <class Key>
std::vector<std::string> names_in(const Points& points, Key key) {
  std::vector<std::string> names;
  for (const Point* point : points) {
    const std::string name = key(*point);
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::string operations_in(const Points& points) {
  return join_in_prose(names_in(points, [](const Point& point) {
    model::Curve curve = point.measurement->curve;
    curve.memory.reset();
    return title_of(curve);
  }));
}

class StoryWriter {
 public:
  StoryWriter(const Slowdown& slowdown, const Points& judged, const model::DeviceResult& result)
      : slowdown_(slowdown), first_(*slowdown.heading.front()), loss_(loss_of(slowdown.heading)), result_(result) {
    // A story is told against the points that could have been in it.
    for (const Point* point : judged) {
      const auto is_peer = [&](const Point* slow) {
        return slow->overhead == point->overhead && slow->measurement->curve == point->measurement->curve &&
               slow->measurement->blocking == point->measurement->blocking;
      };
      if (std::ranges::any_of(slowdown.heading, is_peer)) peers_.push_back(point);
    }
  }

  model::Story tell(const model::Options& options, const Policy& policy) const {
    const Point& example = *std::ranges::min(slowdown_.heading, {}, [&](const Point* point) {
      return std::abs(point->loss.raw - loss_.own) + point->loss.error();
    });
    model::Story story{subject(), fmt::format("{} {} ({})", extent(), sizes(), tolerance_text(first_))};
    std::string confirmed = confirmation(loss_.processes, policy);
    confirmed.front() = static_cast<char>(std::toupper(confirmed.front()));
    story.lines = {fmt::format("{}: {}, was {}. {}.", *example.id, measured_value(example),
                               format_value(example.reference, example.measurement->unit), confirmed)};
    for (const std::string& line : {meaning(), following(), link(), host(), unchanged()}) {
      if (!line.empty()) story.lines.push_back(line);
    }
    story.checks = {*example.id};
    for (const Points* points : {&slowdown_.heading, &slowdown_.following, &slowdown_.long_runs}) {
      for (const Point* point : *points) {
        if (point != &example) story.checks.push_back(*point->id);
      }
    }
    story.filter = filter_for(options.selection);
    return story;
  }

 private:
  std::string subject() const {
    const std::string operations = operations_in(slowdown_.heading);
    if (first_.is_short()) return fmt::format("{} ({})", kOverheadTitle, operations);
    Points by_memory = slowdown_.heading;
    std::ranges::stable_sort(by_memory, {}, [](const Point* point) { return point->measurement->curve.memory; });
    const std::vector<std::string> memories = names_in(by_memory, [](const Point& point) {
      const auto& memory = point.measurement->curve.memory;
      return memory ? model::lower_case(name_of(*memory)) : "";
    });
    const bool none_blocks =
        std::ranges::none_of(slowdown_.heading, &model::Measurement::blocking, &Point::measurement);
    return fmt::format("{}{}{}", operations,
                       memories.empty() ? "" : fmt::format(", {} memory", join_in_prose(memories)),
                       none_blocks ? ", non-blocking" : "");
  }

  std::string extent() const {
    if (!first_.is_short()) return change_of(loss_.own, first_.aspect());
    return model::format_value(1e6 * median_added_seconds(slowdown_.heading), model::Unit::microseconds) + " longer";
  }

  std::string sizes() const {
    const auto sizes_in = [](const Points& points) {
      std::set<std::uint64_t> sizes;
      for (const Point* point : points) sizes.insert(point->measurement->bytes);
      return std::vector(sizes.begin(), sizes.end());
    };
    const std::vector<std::uint64_t> slow = sizes_in(slowdown_.heading);
    const std::vector<std::uint64_t> all = sizes_in(peers_);
    const std::string from = format_bytes(slow.front());
    if (slow.size() == 1) return "at " + from;
    if (slow == all) return "at every size from " + from;
    if (std::search(all.begin(), all.end(), slow.begin(), slow.end()) == all.end())
      return fmt::format("at {} of {} sizes, from {} to {}", slow.size(), all.size(), from, format_bytes(slow.back()));
    return fmt::format("from {} {}", from, slow.back() == all.back() ? "up" : "to " + format_bytes(slow.back()));
  }

  std::string following() const {
    if (slowdown_.following.empty()) return "";
    if (first_.overhead) return fmt::format("That also slows larger sizes of {}.", operations_in(slowdown_.following));
    return fmt::format("Short commands of this kind take {} longer too.",
                       model::format_value(1e6 * median_added_seconds(slowdown_.following), model::Unit::microseconds));
  }

  std::string meaning() const {
    switch (first_.aspect()) {
      case model::Aspect::median: break;
      case model::Aspect::throughput:
        return "This is the mean over a long run, so it includes the stalls that the median of a few commands hides.";
      case model::Aspect::end_of_run:
        return "This is the speed at the end of a long run as a share of that at its start. The driver slows down with "
               "use, which can fail other rates too.";
      case model::Aspect::processor_time: return "This is the processor time that the process spends on each command.";
      case model::Aspect::idle_time:
        return "This is the processor time of a short pause with no command pending. A thread of the driver keeps "
               "working, as one that polls does.";
    }
    return "";
  }

  std::string link() const {
    if (first_.overhead || loss_.kernel < loss_.raw / 2 || loss_.kernel - (loss_.raw - loss_.own) < loss_.own / 2)
      return "";
    return fmt::format(
        "The link itself has become slower: a kernel that uses host memory directly is {} too, which the host does not "
        "explain.",
        change_of(loss_.kernel));
  }

  bool has_witness() const { return !first_.overhead && loss_.copy != 0; }
  bool host_has_moved() const { return std::abs(loss_.copy) > stats::loss_of(kDefaultTolerancePercent / 100); }

  std::string host() const {
    if (!has_witness() || !host_has_moved()) return "";
    return fmt::format("The host's own copy is {}. On the clock alone, these rates are {}.", change_of(loss_.copy),
                       change_of(loss_.raw));
  }

  /// An operation whose curves all hold is named once. Long runs would only lengthen the list.
  std::string unchanged() const {
    const auto holds = [](const model::CurveResult& curve) {
      return curve.verdict == model::Verdict::pass && curve.cause != model::Cause::faster;
    };
    std::vector<std::string> names;
    for (const model::CurveResult& curve : result_.curves) {
      if (curve.curve && curve.curve->aspect != model::Aspect::median) continue;
      const auto is_sibling_that_moved = [&](const model::CurveResult& other) {
        return other.curve && curve.curve && other.curve->operation == curve.curve->operation &&
               other.curve->object.empty() && other.curve->aspect == model::Aspect::median && !holds(other);
      };
      const bool alone =
          !curve.curve || !curve.curve->object.empty() || std::ranges::any_of(result_.curves, is_sibling_that_moved);
      const std::string name = alone ? curve.name : title_of(curve.curve->operation);
      if (holds(curve) && std::ranges::count(names, name) == 0) names.push_back(name);
    }
    if (has_witness() && !host_has_moved()) names.emplace_back("the host's own copy");
    return names.empty() ? "" : fmt::format("Within tolerance: {}.", model::join(names, "; "));
  }

  /// The fewest globs that select the heading checks, and nothing that passed or that the run left out.
  std::string filter_for(const model::Selection& selection) const {
    const std::vector<std::string> ids = names_in(slowdown_.heading, [](const Point& point) { return *point.id; });
    const auto fits = [&](const std::string& start) {
      const auto is_stranger = [&](const model::CheckResult& check) {
        return check.info.id.starts_with(start) && std::ranges::count(ids, check.info.id) == 0;
      };
      return selection.exclude.empty() && selection.calls.empty() &&
             model::matches_filter(selection.filter, start + '*') && std::ranges::none_of(result_.checks, is_stranger);
    };
    const auto glob_of = [&](const Point& point) {
      const std::string& id = *point.id;
      for (std::size_t end = 0; (end = id.find_first_of("./_", end)) != std::string::npos;) {
        if (const std::string start = id.substr(0, ++end); fits(start)) return start + '*';
      }
      return id;
    };
    return model::join(names_in(slowdown_.heading, glob_of), ":");
  }

  const Slowdown& slowdown_;
  const Point& first_;
  stats::Loss loss_;
  const model::DeviceResult& result_;
  Points peers_;
};

}  // namespace

std::vector<model::Story> tell_stories(const std::vector<CurveVerdict>& verdicts, const model::DeviceResult& result,
                                       const model::Options& options, const Policy& policy) {
  Points judged;
  Points slower;
  for (const CurveVerdict& curve : verdicts) {
    append(judged, curve.points);
    if (curve.cause == model::Cause::slower) append(slower, curve.points);
  }
  std::vector<model::Story> stories;
  for (const Slowdown& slowdown : slowdowns_of(slower))
    stories.push_back(StoryWriter(slowdown, judged, result).tell(options, policy));
  return stories;
}

}  // namespace clgate::judge
