#pragma once

namespace clgate::check {

/// Runs the checks as a plain GoogleTest program on one device, with options from CLGATE_* variables.
int bare_main(int argc, char** argv);

}  // namespace clgate::check
