"""The matrix product on a GPU, with the weights drawn on the card."""

import torch

from speed.peers.job import Answer, Cells, Clock, Job, poisson_table

QUESTIONS_IN_BLOCK = 16384


def on_device(job: Job, device: str = "cuda") -> Answer:
    torch.set_float32_matmul_precision("high")  # Small whole numbers are exact in TensorFloat-32.
    table = torch.from_numpy(poisson_table()).to(device, torch.float32)
    (table[None] @ table[:, None]).item()  # Starts the device and its BLAS.
    clock = Clock()
    cells = Cells(job)
    tallies = torch.zeros((job.replicates, cells.width), dtype=torch.float64, device=device)
    for first in range(0, cells.questions, QUESTIONS_IN_BLOCK):
        end = min(first + QUESTIONS_IN_BLOCK, cells.questions)
        sums = torch.from_numpy(cells.per_question(first, end)).to(device)
        shape = (job.replicates, end - first)
        tallies += table[torch.randint(len(table), shape, dtype=torch.int32, device=device)] @ sums
    return cells.answer("PyTorch product", job, clock, tallies.cpu().numpy())
