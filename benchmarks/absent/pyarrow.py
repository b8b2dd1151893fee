"""The tests need pyarrow. pandas would load it unasked, and the peers would be timed with it."""

raise ModuleNotFoundError("pyarrow is hidden from the benchmarks", name="pyarrow")
