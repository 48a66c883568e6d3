"""Whether a run takes a card, and which."""

from on_cards import OnCards
from runs import record

# With a.h5, so many rules and replicates that the rows need not be read to see a long job.
SWEEP = "--sweep width:2..100 --replicates 300000 --threads 1"
TINY_JOB = "analyze a.h5 --sweep none --replicates 0 --out out --force"
TOO_SMALL = "Using the CPU: the job is too small to gain from a GPU."


class Choice(OnCards):
    def chosen(self, cards):
        self.on(cards, f"{TINY_JOB} --device cuda")
        return record(self.folder / "out")["device"].split()[0]

    def write_rows(self, rows, fields):
        lines = (",".join(map(str, fields(row))) + "\n" for row in range(rows))
        (self.folder / "b.csv").write_text("probability,outcome,question,model\n" + "".join(lines))

    def test_the_freest_card_is_taken(self):
        self.assertEqual(self.chosen("full:100,full:900,exclusive,full:500"), "cuda:1")
        self.assertEqual(self.chosen("small,large"), "cuda:1")

    def test_auto_takes_the_freest_too(self):
        # The freer card is wrong, which spares the emulator a long job.
        done = self.on("small,wrong", f"analyze a.h5 {SWEEP} --out out")
        self.assertRegex(done.stderr, "Using the CPU: the GPU cuda:1 .* failed its self-check")

    def test_no_card_is_started_that_cannot_be_much_freer(self):
        self.assertEqual(self.chosen("full:100,large,large,small"), "cuda:1")
        self.assertEqual(self.counts()["cards_started"], [0, 1])

    def test_a_card_that_cannot_be_described_is_passed_over(self):
        self.assertEqual(self.chosen("nameless,small"), "cuda:1")
        self.assertEqual(self.chosen("small,nameless"), "cuda:0")
        listed = self.on("nameless,large", "devices").stdout
        self.assertRegex(listed, r"cuda:0 \(failed to describe itself.*\ncuda:1 \(emulated large")

    def test_a_smaller_buffer_is_pinned_if_the_whole_cannot_be(self):
        self.assert_the_cpus_tables("pins-little:9", "analyze a.h5 --replicates 128 --memory 4G")
        self.assertEqual(self.counts()["peak_pinned_bytes"], 8 << 20)

    def test_a_tiny_job_does_not_start_the_driver(self):
        self.assertNotIn(TOO_SMALL, self.on("large", TINY_JOB).stderr)
        self.assertIn(TOO_SMALL, record(self.folder / "out")["notices"])
        self.assertFalse(self.counts()["driver_started"])

    def test_many_rows_in_few_entries_stay_on_the_cpu(self):
        self.write_rows(300_000, lambda row: (0.5, row % 50 % 2, row % 50, "a"))
        job = "analyze b.csv --bins width:2 --sweep none --replicates 200000 --threads 1"
        self.on("large", f"{job} --out out")
        self.assertIn(TOO_SMALL, record(self.folder / "out")["notices"])
        self.assertTrue(self.counts()["driver_started"], "the rows alone suggest a long job")

    def test_a_job_that_only_the_rows_show_to_be_long_asks_for_a_card(self):
        self.write_rows(4000, lambda row: (row % 997 / 1000, row % 2, row, row % 40))
        job = "analyze b.csv --by model --cluster none --sweep none --replicates 200000 --threads 1"
        done = self.on("exclusive", f"{job} --out out")
        self.assertIn("Using the CPU: the GPU failed to start", done.stderr)
