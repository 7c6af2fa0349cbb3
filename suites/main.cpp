#include "check/worker_main.hpp"

int main() { return clgate::check::worker_main(); }
