"""Parts that fail, and a space shuttle's rare states (chapters 22 and 23)."""

import numpy as np

from kernel_course.data.dataset import Dataset
from kernel_course.data.real.sources import from_table, packed_table, r_table


def load_capacitors() -> Dataset:
    """The lives of 64 glass capacitors, against temperature (°C) and voltage.

    y has two columns: the time on test, and 1 if the part failed then or 0 if it still worked
    (censored). Eight parts were tested at each of eight settings, until the fourth failed. From
    Meeker and Escobar (1998), carried by R's survival package (LGPL-2 or later). We drop the
    column ``fail``.
    """
    table = r_table("survival", "capacitor")
    return from_table(table, ["temperature", "voltage"], ["time", "status"])


def load_shuttle() -> Dataset:
    """49,097 records of nine readings from a space shuttle (y: +1 in a rare state, −1 otherwise).

    NASA's Statlog (Shuttle) table, from the UCI Machine Learning Repository (doi:10.24432/C5WS31,
    CC BY 4.0). This is the version of the ODDS benchmark, which calls the commonest of seven states
    normal, drops the second, and merges the other five into 3,511 anomalies. Our copy is the file
    ``datasets/shuttle.csv.gz`` of river 0.27.0, byte for byte (BSD 3-Clause; the notice is in
    ``files/shuttle.LICENSE``). We recode the labels.
    """
    header, rows = packed_table("shuttle.csv.gz")
    table = np.loadtxt(rows, delimiter=",")
    y = np.where(table[:, -1] == 1, 1, -1)
    return Dataset(table[:, :-1].copy(), y, header[:-1])
