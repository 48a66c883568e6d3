#include "analyses/compare/head_start_sums.hpp"
#include "kernels/cuda/on_card.cuh"

template struct calsweep::kernels::OnCard<calsweep::analyses::MakeSides>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumPairs>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumMatchedResiduals>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumPairSpread>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumBinSpread>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumHeadStarts>;
