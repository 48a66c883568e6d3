#include "cli/program.hpp"

int main(int argc, char** argv) {
  return calsweep::run_program(argc, argv, calsweep::add_every_command);
}
