"""The end-to-end benchmark: calsweep beside its peers. `make bench` runs it."""
