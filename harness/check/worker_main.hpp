#pragma once

namespace clgate::check {

/// Does the job that the parent gave, streams what it finds, and returns the exit status.
int worker_main();

}  // namespace clgate::check
