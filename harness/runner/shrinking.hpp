#pragma once

#include <string>

#include "model/observation.hpp"
#include "runner/workers.hpp"
#include "sequence/command.hpp"

namespace clgate::runner {

/// What the job's one check sees in a fresh worker.
model::Observation run_alone(Workers& workers, const protocol::Job& job,
                             const std::function<void(const protocol::Message&)>& on_message = {});

struct Shrunk {
  sequence::Sequence sequence;
  std::string failure;                           ///< one line on what goes wrong in it
  bool repeats = false;                          ///< it failed alone in a fresh process
  bool cut_short = false;                        ///< a simpler one may exist
  std::string instead;                           ///< if it neither repeats nor passes, one line on what happened
  std::optional<model::ShrunkFailure> identity;  ///< if it repeats, and some feature of it can be left out
  std::optional<model::WrongBytes> wrong_bytes;
  std::optional<model::Observation> crash;  ///< if that is what happened instead
};

/// Looks for a simpler sequence with the same signature, for about `seconds`. Each attempt has a fresh worker, which is
/// given `job` with its one check.
Shrunk shrink_in_workers(Workers& workers, const protocol::Job& job, const sequence::Sequence& failing,
                         const sequence::Capabilities& capabilities, const model::Observation& failure, double seconds);

}  // namespace clgate::runner
