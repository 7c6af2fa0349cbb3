#pragma once

// What is concluded from observations. judge/ decides all of it, and report/causes.hpp puts it into words.

#include <array>
#include <optional>
#include <string>

#include "model/names.hpp"

namespace clgate::model {

enum class Verdict { pass, fail, error, known, skip, inconclusive };
constexpr auto names_of(Verdict) { return std::array{"pass", "fail", "error", "known", "skip", "inconclusive"}; }

constexpr bool is_red(Verdict verdict) { return verdict == Verdict::fail || verdict == Verdict::error; }

/// Why a check has its verdict, or why a run cannot vouch for a card. A new cause needs a name below, a rule in
/// judge/ that gives it, and a sentence in report/causes.cpp.
enum class Cause {
  none,  ///< a plain pass
  // What the check saw.
  failure,
  unconfirmed,
  unsupported,
  undecided,
  environment,
  unsettled,
  // Known failures.
  known_failure,
  other_signature,
  passed_before,
  probe_disagrees,
  probe_not_run,
  fixed,
  not_run,
  newly_not_run,
  own_not_run,
  // Differences from the reference.
  no_longer_supported,
  host_lacks,
  link_narrowed,
  trait_changed,
  trait_too_close,
  evidence_lost,
  slower,
  faster,
  creeping,
  too_noisy,
  other_host,
  noisy_or_other_host,
  // Gaps in the reference.
  no_baseline,
  other_host_class,
  host_class_changed,
  new_check,
  not_measured_before,
  // Of a whole card or run.
  mostly_unmeasured,
  traits_undecided,
  rates_undecided,
  stopped_early,
  mostly_known,
  unreadable,
};

/// Results store these names, so none is ever changed.
constexpr auto names_of(Cause) {
  return std::array{"",
                    "failure",
                    "a suspect was not confirmed in fresh processes",
                    "unsupported",
                    "undecided",
                    "the environment",
                    "the run ended before it was settled",
                    "known failure",
                    "another signature",
                    "passed before",
                    "its probe does not show the known bug",
                    "the probe of its known bug could not run",
                    "a known failure now passes",
                    "not run",
                    "it passed on the earlier driver, and on this one it is not run",
                    "your own check is not run",
                    "no longer supported",
                    "the host or an option lacks what it needs",
                    "the link trained down",
                    "trait changed",
                    "a trait is too close to call",
                    "a recorded trait has lost its evidence",
                    "slower than the baseline",
                    "faster than the baseline",
                    "small losses have added up",
                    "too noisy",
                    "another host",
                    "too noisy, or another host",
                    "no baseline",
                    "another host class",
                    "the host class has changed",
                    "newer than the baseline",
                    "the old driver gave nothing to compare it with",
                    "mostly unmeasured",
                    "traits undecided",
                    "rates undecided",
                    "stopped by a known failure",
                    "mostly known failures",
                    "unreadable results"};
}
static_assert(names_of(Cause{}).size() == static_cast<std::size_t>(Cause::unreadable) + 1);

/// A measurement against its reference. Shares are fractions of the reference's speed.
struct Comparison {
  double baseline = 0;      ///< in the measurement's unit
  double slowdown = 0;      ///< negative if it got faster
  double tolerance = 0;     ///< a smaller slowdown never fails
  double detectable = 0;    ///< the smallest slowdown of its curve that this run could have seen
  double spread = 0;        ///< between the baseline's processes: the standard deviation of the logarithm
  double ratio_spread = 0;  ///< the same for the ratio to its witnesses

  bool operator==(const Comparison&) const = default;
};

/// The verdict on one check, with its cause.
struct Judgement {
  Verdict verdict = Verdict::pass;
  Cause cause = Cause::none;
  /// What the sentence needs besides the observation, such as the reference's value or a rate's figures. Not stored.
  std::string evidence;
  /// Reports group results by this: the signature or the reason that the check or its known failure gave, and else the
  /// name of the cause.
  std::string reason{name_of(cause)};
  std::string bug;             ///< names the one bug, fix or change that this result is part of, if that can be told
  std::string inherited_from;  ///< only in the results of 1.1.0, and kept as it is
  std::optional<Comparison> comparison;
  std::string message;  ///< the cause as a sentence, with the gist on its first line; the judge leaves it empty

  bool operator==(const Judgement&) const = default;
};

/// A cause for which a run with no failure is still not green.
struct Doubt {
  Cause cause = Cause::none;
  std::size_t count = 0;  ///< how many checks or curves it concerns, out of `total`
  std::size_t total = 0;
  std::string evidence;  ///< what they are, or why the first of them is open
  std::string message;   ///< as in a judgement

  bool operator==(const Doubt&) const = default;
};

enum class ExitStatus { passed = 0, failed = 1, could_not_run = 2, nothing_judged = 3 };
constexpr auto names_of(ExitStatus) { return std::array{"passed", "failed", "could not run", "nothing judged"}; }

}  // namespace clgate::model
