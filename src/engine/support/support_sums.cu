#include "engine/support/span_sizes.hpp"
#include "engine/support/support_sums.hpp"
#include "kernels/cuda/on_card.cuh"

template struct calsweep::kernels::OnCard<calsweep::engine::CountOnlyRows>;
template struct calsweep::kernels::OnCard<calsweep::engine::CorrelationInRanges>;
template struct calsweep::kernels::OnCard<calsweep::engine::SumClusterSizes>;
template struct calsweep::kernels::OnCard<calsweep::engine::SumSpanSizes>;
