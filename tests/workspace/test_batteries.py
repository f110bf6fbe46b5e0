from dataclasses import replace

import pytest

from clinic.core.errors import InputError
from clinic.scoring.battery import load_battery, write_battery
from clinic.workspace.batteries import Batteries, BatteryConflictError

FAS = load_battery("fas")


def test_a_save_can_be_repeated_but_never_overwrites_another_tabs(workspace):
    batteries, shorter = Batteries(workspace), replace(FAS, tests=FAS.tests[:1])
    for _ in range(2):
        batteries.save("one", FAS)
    for _ in range(2):
        batteries.save("one", shorter, seen=FAS)
    with pytest.raises(BatteryConflictError):
        batteries.save("one", replace(FAS, name="Renamed"), seen=FAS)
    assert batteries.all() == {"one": shorter}
    assert (batteries.folder_of("one") / "battery.toml").read_text().startswith("version = 1")


def test_names_stay_distinct_through_the_bin(workspace):
    batteries = Batteries(workspace)
    batteries.save("one", FAS)
    with pytest.raises(InputError, match="choose another name"):
        batteries.save("two", replace(FAS, name=FAS.name.upper()))
    batteries.put_in_bin("one")
    with pytest.raises(BatteryConflictError):
        batteries.save("one", FAS, seen=FAS)
    batteries.save("two", FAS)
    with pytest.raises(InputError, match="rename that first"):
        batteries.restore("one")


def test_an_upload_is_read_as_notepad_saves_it(workspace):
    content = write_battery(FAS).replace("\n", "\r\n").encode("utf-16")
    assert Batteries(workspace).read_upload(content, "file") == FAS
