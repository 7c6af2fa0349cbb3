#pragma once

#include "protocol/own_checks.hpp"

namespace clgate::check {

using OwnBody = void (*)(const protocol::OwnCheck&);

/// Does the job that the parent gave, streams what it finds, and returns the exit status.
int worker_main(OwnBody run_own_check);

}  // namespace clgate::check
