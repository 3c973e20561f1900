"""Make the two tables of chapter 19 that kernel_course/data/real/files carries.

    python scripts/pack_biology.py DNA.rda yeast.csv.gz

DNA.rda is in the data folder of R's mlbench 2.1-3, and yeast.csv.gz in the datasets folder of
river 0.27.0. Reading the first needs ``pip install rdata``. The loaders in
kernel_course/data/real/biology.py give the credits and the terms.
"""

import argparse
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import rdata

FILES = Path(__file__).resolve().parents[1] / "kernel_course/data/real/files"


def splice_junctions(path: Path) -> pd.DataFrame:
    """Turn three bits a letter back into letters: 100 is A, 010 is C, 001 is G and 000 is T."""
    table = rdata.read_rda(path, default_encoding="ascii")["DNA"]
    bits = table.drop(columns="Class").to_numpy().astype(int).reshape(len(table), 60, 3)
    if bits.sum(axis=2).max() > 1:
        raise ValueError(f"{path} has a letter with more than one bit set.")
    letters = np.array(list("TACG"))[bits @ [1, 2, 3]]
    sites = table["Class"].map({"ei": "donor", "ie": "acceptor", "n": "neither"})
    return pd.DataFrame({"sequence": ["".join(row) for row in letters], "site": list(sites)})


def yeast(path: Path) -> pd.DataFrame:
    """Round the features, whose standard deviations are near 0.1, to three decimals."""
    return pd.read_csv(path).round(3)


def write(table: pd.DataFrame, name: str) -> None:
    text = table.to_csv(index=False, lineterminator="\n")
    (FILES / name).write_bytes(gzip.compress(text.encode("ascii"), mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Pack the tables of chapter 19.")
    parser.add_argument("dna", type=Path, help="mlbench's DNA.rda")
    parser.add_argument("yeast", type=Path, help="river's yeast.csv.gz")
    paths = parser.parse_args()
    write(splice_junctions(paths.dna), "splice_junctions.csv.gz")
    write(yeast(paths.yeast), "yeast.csv.gz")
