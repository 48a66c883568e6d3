"""From a frame of synthetic forecasts to calibration.png."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import calsweep

random = np.random.default_rng(1)
logit = random.normal(0, 1.2, 2000)
truth = 1 / (1 + np.exp(-logit))
questions = pd.DataFrame({"question": range(2000), "outcome": random.random(2000) < truth})
frame = pd.concat(
    questions.assign(model=model, probability=1 / (1 + np.exp(-boldness * logit)))
    for model, boldness in [("honest", 1.0), ("bold", 1.8)]
)

results = calsweep.analyze(frame, by="model")
print(results.slices.to_pandas()[["group", "verdict", "brier", "slope"]])

figure, axes = plt.subplots(1, 2, figsize=(10, 5), layout="constrained")
results.plot(axes[0], group="model=honest")
results.plot(axes[1], group="model=bold")
figure.savefig("calibration.png", dpi=150)
