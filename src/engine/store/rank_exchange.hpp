// Sends each stored row to the rank that owns its page or its cluster.
#pragma once

#include "engine/store/stored_rows.hpp"

namespace calsweep::engine {

/// Also gives every rank the same atoms and ledgers.
void exchange_rows(StoredRows& rows, slicing::Slicer& slicer, const Host& host);

}  // namespace calsweep::engine
