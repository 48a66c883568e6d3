#include "apps/cli/progress.hpp"

#include <gtest/gtest.h>

#include <array>

namespace calsweep {
namespace {

using namespace apps;

/// What a phase that gains 1% a second shows in its first `seconds`.
std::string shown(bool is_terminal, int seconds) {
  std::array<char, 1024> text{};
  std::FILE* stream = fmemopen(text.data(), text.size(), "w");
  {
    Progress progress(stream, is_terminal);
    for (int now = 0; now <= seconds; ++now) progress.update("reading", now / 100.0, now);
  }
  std::fclose(stream);
  return text.data();
}

TEST(Progress, ALogGetsOccasionalPlainLines) {
  EXPECT_EQ(shown(false, 4), "");
  EXPECT_EQ(shown(false, 20),
            "calsweep: reading 5% after 5 s, about 95 s left\n"
            "calsweep: reading 15% after 15 s, about 85 s left\n");
}

TEST(Progress, ATerminalGetsOneLineThatIsTakenAway) {
  EXPECT_EQ(shown(true, 1), "\rcalsweep: reading 1%, about 99 s left\x1B[K\r\x1B[K");
}

}  // namespace
}  // namespace calsweep
