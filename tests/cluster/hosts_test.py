"""Ranks on two hosts. Run it through with-two-hosts.sh."""

import json

from runs import MPIEXEC, RunTest, record


class TwoHosts(RunTest):
    def bytes_on_the_cable(self):
        shown = self.execute(["ip", "-json", "-stats", "link", "show", "cable"]).stdout
        counters = json.loads(shown)[0]["stats64"]
        return counters["rx"]["bytes"] + counters["tx"]["bytes"]

    def test_rows_cross_the_network_and_give_the_same_tables(self):
        hosts = self.execute([MPIEXEC, "-n", "2", "hostname"]).stdout.split()
        self.assertEqual(sorted(hosts), ["first", "second"])
        self.calsweep("simulate --out a.h5 --rows 200000 --continuous --shuffled")
        job = "analyze a.h5 --device cpu --by model --compare model --replicates 700"
        self.calsweep(f"{job} --out alone")

        before = self.bytes_on_the_cable()
        self.calsweep(f"{job} --out two", 2)
        counted = record(self.folder / "two")["exchanged_bytes"]
        self.assertAlmostEqual((self.bytes_on_the_cable() - before) / counted, 1, delta=0.1)
        self.assert_same_tables("alone", "two")

        self.calsweep(f"{job} --out five", 5)
        self.assert_same_tables("alone", "five")
