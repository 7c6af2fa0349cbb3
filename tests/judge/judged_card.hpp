#pragma once

#include <gtest/gtest.h>

#include "judge/cards.hpp"

namespace clgate::judge {

/// Judges the made-up card against a baseline of its usual behaviour.
class JudgedCard : public testing::Test {
 protected:
  model::DeviceResult run(const Behaviour& behaviour, const model::Judging& judging = {}) const {
    return judged(baseline, card(behaviour), judging);
  }
  model::ExitStatus status(const Behaviour& behaviour, const model::Judging& judging = {}) const {
    return strict_tally(run(behaviour, judging)).status();
  }
  baseline::HostClass& host() { return baseline.hosts.at("acme-16"); }

  baseline::Baseline baseline = learn({card()}).baseline;
};

}  // namespace clgate::judge
