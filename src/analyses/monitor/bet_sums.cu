#include "analyses/monitor/bet_sums.hpp"
#include "kernels/cuda/on_card.cuh"

template struct calsweep::kernels::OnCard<calsweep::analyses::SumBets>;
