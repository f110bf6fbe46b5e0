"""Rewrites the tables at the end of measures.md from the catalogue."""

from pathlib import Path

from clinic.measures.catalogue import MEASURES, RATES, MeasureGroup
from clinic.measures.needs import DESCRIPTIONS

PAGE = Path(__file__).parent / "researcher" / "measures.md"
_NEEDS_HEADER = "| Need | Why the measure is empty without it |"


def page() -> str:
    lines = [PAGE.read_text("utf-8").partition(_NEEDS_HEADER)[0] + _NEEDS_HEADER, "|---|---|"]
    lines += [f"| `{need}` | It needs {text}. |" for need, text in DESCRIPTIONS.items()]
    lines.append("")
    for group in MeasureGroup:
        lines += [
            f"## {group}",
            "",
            "| Column | Unit | Definition | Needs | FLUCALC |",
            "|---|---|---|---|---|",
        ]
        for each in MEASURES.values():
            if each.group is group and not each.counted:
                unit = each.unit + ", rate" * (f"{each.name}_per_100_words" in RATES)
                needs = ", ".join(f"`{need}`" for need in each.needs)
                cells = f"`{each.name}`", unit, each.definition, needs, each.flucalc
                lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
