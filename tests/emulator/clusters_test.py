"""The passes over clusters fill a card, however large the clusters are. So does a wide sweep."""

from budgets import Budgets
from on_cards import OnCards

ROWS = 200_000
SIZES = (1, 10, 100, 100_000)
PLAIN = "--replicates 0"
WIDE = "width:2..60,quantile:2..60,logit:20"
EVERY_ANALYSIS = (
    f"{PLAIN} --sweep none --by model --compare model --baseline market --search model "
    "--recalibrate --monitor --deadline time"
)


class ClusterSizes(OnCards, Budgets):
    def assert_within_budgets(self, job, archive=""):
        counts = {}
        for size in SIZES:
            with self.subTest(size=size):
                rows = f"--rows {ROWS} --questions {ROWS // size} {archive}"
                self.calsweep(f"simulate --out b.h5 --shuffled --force {rows}")
                self.assert_the_cpus_tables("large", f"analyze b.h5 --force {job}")
                counts[size] = self.counts()
                self.assert_full_warps(counts[size])
                self.assert_few_atomics(counts[size], ROWS)
        self.assert_no_longer_warps(counts[100], counts[100_000])

    def test_a_plain_run(self):
        self.assert_within_budgets(PLAIN)

    def test_a_wide_sweep(self):
        self.calsweep("simulate --out b.h5 --rows 5000 --questions 68 --continuous")
        for unit in ("question", "none"):
            with self.subTest(unit):
                job = f"analyze b.h5 --force --cluster {unit} --sweep {WIDE} --replicates 512"
                self.assert_the_cpus_tables("large", job)
                self.assert_full_warps(self.counts())
                self.assert_few_atomics(self.counts(), 5000)

    def test_every_analysis(self):
        self.assert_within_budgets(EVERY_ANALYSIS)
