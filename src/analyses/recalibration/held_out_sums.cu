#include "analyses/recalibration/held_out_sums.hpp"
#include "kernels/cuda/on_card.cuh"

template struct calsweep::kernels::OnCard<calsweep::analyses::DealClusters>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumFoldMasses>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumFoldSizes>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumHeldOut>;
