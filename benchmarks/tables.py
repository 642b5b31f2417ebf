"""CPU time to read and judge a million replications, as R's write.csv and write.csv2 save them.

python benchmarks/tables.py
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import ratecheck as rc

if __name__ == "__main__":
    n = np.repeat([100, 400, 1600, 6400], 250_000)
    frame = pd.DataFrame({"n": n, "error": np.random.default_rng(0).normal(size=n.size) / n**0.5})
    read_table, judge = rc.read_table, rc.judge
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, style in {"write.csv": {}, "write.csv2": {"sep": ";", "decimal": ","}}.items():
            frame.to_csv(path, float_format="%.15g", **style)
            times = [time.process_time()]
            table = read_table(path)
            times.append(time.process_time())
            outcome = judge(*table, "n^(-1/2)").outcome
            times.append(time.process_time())
            pd.read_csv(path, **style)
            read, judged, peer = np.diff([*times, time.process_time()])
            print(
                f"{name}: read {read:.1f} s (pandas {peer:.1f} s), judged {judged:.1f} s, {outcome}"
            )
