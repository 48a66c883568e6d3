// Sends each stored row to the rank that owns its page or its cluster.
#pragma once

#include "store/stored_rows.hpp"

namespace calsweep {

/// Also gives every rank the same atoms and ledgers.
void exchange_rows(StoredRows& rows, Slicer& slicer, Workspace& work);

}  // namespace calsweep
