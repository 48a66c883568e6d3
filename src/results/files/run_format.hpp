#pragma once

namespace calsweep::results {

/// Of run.json.
inline constexpr int kRunFormatVersion = 1;

}  // namespace calsweep::results
