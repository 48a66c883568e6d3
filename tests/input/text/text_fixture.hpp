// Three rows, and ways to check that another text gives them.
#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include "../read_back.hpp"

namespace calsweep {

inline const input::ExtraColumns kAll = {{"question"}, {"time"}, {}};
inline constexpr std::string_view kClean =
    "probability,outcome,question,time\n"
    "0.00025,1,a b,2025-04-03\n"
    "0.7,0,7,2025-04-21\n"
    "1,,7,\n";

class Text : public InFolder {
 protected:
  ReadBack read(std::string_view text, const InputPlan& plan = {}) {
    return read_file(write("a.txt", text), plan, kAll);
  }
  std::string refused(std::string_view text, const InputPlan& plan = {}) {
    return refusal_of([&] { read(text, plan); });
  }
  void expect_clean(std::string_view text, const InputPlan& plan = {}) {
    EXPECT_EQ(refusal_of([&] { EXPECT_TRUE(read(text, plan).rows == read(kClean).rows) << text; }),
              "accepted")
        << text;
  }
  std::string gzipped(const std::string& text) {
    gzFile stream = gzopen((folder / "member").c_str(), "wb1");
    gzputs(stream, text.c_str());
    gzclose(stream);
    return bytes_of(folder / "member");
  }
  static std::string clean_and(std::string_view more) { return fmt::format("{}{}", kClean, more); }
};

}  // namespace calsweep
