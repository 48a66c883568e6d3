#include "analyses/skill/skill_sums.hpp"
#include "kernels/cuda/on_card.cuh"

template struct calsweep::kernels::OnCard<calsweep::analyses::SumSkill>;
template struct calsweep::kernels::OnCard<calsweep::analyses::SumSkillSpread>;
