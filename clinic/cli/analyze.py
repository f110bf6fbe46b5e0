"""The `clinic analyze` command, which analyses files into a folder of results."""

import argparse
from pathlib import Path

from clinic.cli.arguments import Commands, add_language, add_speech_options, add_tagger, positive
from clinic.core.errors import InputError
from clinic.core.options import Options
from clinic.core.statements import Statements, Topic


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "analyze",
        help="analyse recordings and transcripts",
        description="Analyse recordings, transcripts or folders of them. A recording and a "
        "transcript or turn file of the same name go together. Run it again to resume or add more.",
    )
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT")
    add("--out", type=Path, required=True, metavar="DIR")
    add_speech_options(parser)
    add(
        "--vocabulary",
        type=Path,
        metavar="FILE",
        help="words to favour in recordings, such as drugs and names, one on each line "
        "(not with Whisper)",
    )
    add_tagger(parser)
    add_language(parser, "proposed from each visit")
    add("--patient", metavar="SPEAKER", help="in place of the guess, such as 'Speaker 1'")
    add("--clinician", metavar="SPEAKER")
    add(
        "--join",
        action="store_true",
        help="all the inputs are one conversation, whatever their names",
    )
    add("--start", type=_parse_time, metavar="TIME", help="measure from here (seconds or m:ss)")
    add("--end", type=_parse_time, metavar="TIME", help="measure up to here")
    add("--count-marks", action="store_true", help="count a transcript's own disfluency marks")
    add(
        "--visits",
        type=Path,
        metavar="VISITS.csv",
        help="each recording's patient, visit (date), age, sex, education and examiner, and "
        "its patient_speaker, speakers, language, start and end",
    )
    add(
        "--tasks",
        type=Path,
        metavar="TASKS.csv",
        help="each recording's tasks with their start and end, in place of clinic's proposal",
    )
    add(
        "--battery",
        metavar="FILE|NAME",
        help="the tests that the clinic gives: a TOML file, or ace3, animals, fas, moca or uds3",
    )
    add(
        "--forget",
        action="append",
        default=[],
        choices=[*map(str, Topic), "all"],
        help="withdraw what earlier runs stated of these inputs; may be given more than once",
    )
    add("--reference", type=Path, metavar="DIR", help="from `clinic screen reference`")
    add("--screen-model", type=Path, metavar="DIR", help="from `clinic screen train`")
    add("--jobs", type=positive, default=1, metavar="N", help="processes (default: 1)")
    add("--cluster", metavar="ADDRESS", help="a Dask scheduler whose workers see the same files")
    parser.set_defaults(run=run)


def _parse_time(text: str) -> float | None:
    from clinic.formats.text import seconds

    try:
        return seconds(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither seconds nor m:ss") from None


def _read_vocabulary(path: Path) -> tuple[str, ...]:
    from clinic.formats.dispatch import reading
    from clinic.formats.text import read_text

    with reading(path):
        return tuple(read_text(path).splitlines())


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from clinic.batch.inputs import find_visits
    from clinic.batch.instructions import Instructions
    from clinic.batch.outcome import Outcome
    from clinic.batch.runner import Batch
    from clinic.batch.workers import start_workers
    from clinic.cli.bars import stage_bar, tell
    from clinic.cli.models import warn_if_stale
    from clinic.scoring.battery import load_battery

    options = Options(
        asr_model=arguments.asr_model,
        tagger=arguments.tagger,
        reference=arguments.reference,
        screen_model=arguments.screen_model,
        count_marks=arguments.count_marks,
        model_outdated=warn_if_stale(arguments.screen_model) if arguments.screen_model else None,
        vocabulary=_read_vocabulary(arguments.vocabulary) if arguments.vocabulary else (),
    )
    roles = {name: role for role in ("patient", "clinician") if (name := getattr(arguments, role))}
    battery = load_battery(arguments.battery) if arguments.battery else None
    statements = Statements(
        roles, arguments.speakers, arguments.start, arguments.end, (), arguments.language, battery
    )
    forget = set(Topic) if "all" in arguments.forget else set(map(Topic, arguments.forget))
    instructions = Instructions(statements, arguments.visits, arguments.tasks, forget)
    outcomes: list[Outcome] = []

    def report(outcome: Outcome) -> None:
        outcomes.append(outcome)
        if outcome.error:
            tell(f"skipped {outcome.error}" if outcome.skipped else str(outcome.error))
        for remark in outcome.remarks:
            tell(remark)

    sheets = [path for path in (arguments.visits, arguments.tasks) if path]
    visits = find_visits(arguments.inputs, join=arguments.join, except_for=sheets, on_unread=report)
    batch = Batch(visits, arguments.out, options, instructions, tell)
    with (
        start_workers(arguments.jobs, arguments.cluster) as workers,
        tqdm(total=len(visits), unit="file", leave=False, disable=len(visits) < 2 or None) as bar,
        stage_bar() as progress,
    ):
        for outcome in batch.run(workers, progress):
            bar.update()
            report(outcome)
    done = sum(outcome.error is None for outcome in outcomes)
    failed = sum(outcome.error is not None and not outcome.skipped for outcome in outcomes)
    if done:
        failures = f", {failed} failed" if failed else ""
        print(f"{done} analysed{failures}; results are in {arguments.out}")
    elif not failed:
        raise InputError(f"{arguments.inputs[0]}: holds no recording or transcript")
    return int(failed > 0)
