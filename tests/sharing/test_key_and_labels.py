import random

import pytest

from clinic.core.errors import InputError
from clinic.sharing.key import KEY_FILE, Key, open_key
from clinic.sharing.labels import Labels


@pytest.mark.parametrize("seed", range(5))
def test_pseudonyms_never_change_and_sort_as_their_originals(seed):
    dice, key, before = random.Random(seed), Key("BCDF"), {}
    for _ in range(12):
        key.enrol("recording", [f"{dice.random() ** 4:.9f}" for _ in range(dice.randint(0, 30))])
        known = key.pseudonyms["recording"]
        assert known.items() >= before.items()
        assert len(set(known.values())) == len(known)
        assert sorted(known) == sorted(known, key=lambda each: f"{known[each]}.json")
        before = dict(known)


def test_a_key_is_private_and_a_damaged_one_is_not_replaced(tmp_path):
    with open_key(tmp_path / "key") as key:
        shifted = key.shift("P1", "2025-02-28")
        key.save(tmp_path / "key")
    with open_key(tmp_path / "key") as key:
        assert key.shift("P1", "2025-02-28") == shifted < "2025-02-01"
    path = tmp_path / "key" / KEY_FILE
    assert path.stat().st_mode & 0o077 == 0
    path.write_text("{")
    with pytest.raises(InputError, match="sharing key is damaged"), open_key(tmp_path / "key"):
        pass


def test_only_plain_labels_stay():
    labels = Labels(Key("BCDF"), {"hope"}, ())
    plain = "History|Cookie Theft|trial 2|F+A+S|Talk about work|HVLT|delayed|supermarket|"
    assert [each for each in plain.split("|") if labels.clean("task", each) != each] == []
    others = (
        "Ann|smith|Brown|hope|Talk with Faith|Mrs Long|J. S.|story 12/3/24|MRN 4471902|王伟|May"
    )
    assert [each for each in others.split("|") if labels.clean("task", each) == each] == []


@pytest.mark.parametrize(
    ("heading", "cell", "shared"),
    [
        ("mmse", "24", "24"),
        ("npi_total", "3.5", "3.5"),
        ("diagnosis", "mild AD", "mild AD"),
        ("site", "B", "B"),
        ("site", "Reading", "site_bcdf1"),
        ("age_at_onset", "92", "90"),
        ("age_at_onset", "68", "68"),
        ("born", "48", "born_bcdf1"),
        ("extra", "4471902", "extra_bcdf1"),
        ("extra", "09/02/1931", "extra_bcdf1"),
        ("extra", "JS", "extra_bcdf1"),
        ("first_name", "Hope", "first_name_bcdf1"),
    ],
)
def test_a_sheets_cell_stays_only_if_it_is_a_score_or_plain(heading, cell, shared):
    assert Labels(Key("BCDF"), (), ()).column(heading, cell, "P1") == (heading, shared)
