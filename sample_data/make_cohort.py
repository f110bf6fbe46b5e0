"""Makes the simulated cohort: 60 people who don't exist, with one or two visits each.

    python sample_data/make_cohort.py

Controls' rates are about those of ordinary conversation. Cases' are higher by the ratios of the
group means in Nasreen, Rohanian, Hough and Purver 2021 (doi:10.3389/fcomp.2021.640669, Table 5).
"""

from pathlib import Path
from typing import Any

import numpy as np

from clinic.core.method import Source
from clinic.formats.tables.writer import to_csv
from clinic.system.files import write_files

# Each count's rate per 100 words in controls, and the cases' rate over it. The study has no
# figures for "uh" and "um" apart, so they follow its edit terms.
RATES = {
    "uhs": (2.2, 29 / 17),
    "ums": (1.6, 29 / 17),
    "asides": (3.5, 29 / 17),
    "repeats": (1.8, 27 / 11),
    "substitutions": (1.0, 12 / 8),
    "deletes": (0.1, 5 / 3),
    "fragments": (0.4, 1),
}
SPREAD = 0.55  # Between people, as the standard deviation of a rate's logarithm.


def main() -> None:
    random = np.random.default_rng(0)
    features: list[dict[str, Any]] = []
    labels: list[dict[str, Any]] = []
    for person in range(1, 61):
        case = person % 2
        own = {
            name: rate * ratio**case * random.lognormal(0, SPREAD)
            for name, (rate, ratio) in RATES.items()
        }
        who = {
            "person": f"sim{person:02}",
            "label": "case" if case else "control",
            "age": int(random.normal(73, 6)),
        }
        for visit in range(1, random.integers(2, 4)):
            recording, words = f"sim{person:02}_visit{visit}", int(random.integers(250, 900))
            counts = {name: int(random.poisson(rate * words / 100)) for name, rate in own.items()}
            counts["filled_pauses"] = counts["uhs"] + counts["ums"]
            counts["edit_terms"] = counts["filled_pauses"] + counts.pop("asides")
            counts["repairs"] = counts["repeats"] + counts["substitutions"] + counts["deletes"]
            rates = {
                f"{name}_per_100_words": round(100 * n / words, 3) for name, n in counts.items()
            }
            row = {"recording": recording, "speaker": "P", "role": "patient", "words": words}
            features.append(row | counts | rates | {"source": Source.SIMULATED.value})
            labels.append({"recording": recording} | who)
    tables = {"features.csv": features, "labels.csv": labels}
    folder = Path(__file__).with_name("simulated_cohort")
    write_files(folder, {name: to_csv(list(rows[0]), rows) for name, rows in tables.items()})


if __name__ == "__main__":
    main()
