import pytest
from support import STUDY

import calsweep


@pytest.fixture(scope="session")
def study():
    """The synthetic study by model, in which m2 alone is miscalibrated."""
    return calsweep.analyze(STUDY, by="model", recalibrate=True, replicates=200, sweep="width:4")
