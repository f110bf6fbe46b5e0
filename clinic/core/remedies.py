"""What to do about an error, where the advice differs between the command and the app.

No other message below the shells may name a command or an option, since a clinician may read it.
"""

from enum import Enum


class Remedy(Enum):
    """Advice in two wordings: for someone who types commands or code, and for the app's user."""

    FETCH_MODELS = (
        "an administrator can fill that folder with `clinic fetch --all`",
        "ask whoever installed clinic to fetch its models",
    )
    TRAIN_MODEL = "`clinic screen train` writes one", "train it again"
    TRAIN_TAGGER = "`clinic train` writes one", "ask whoever installed clinic to put it back"
    GIVE_RESULTS = "give the folder of results from `clinic analyze`", "add the visits themselves"
    GIVE_LABELS = "give a sheet that has one with --labels", "attach a table that has one"
    SPLIT_RECORDINGS = "use `clinic analyze`", "save each in a file of its own, and add those"
    GIVE_RATE = "for bare samples, give --raw RATE", "start the recording again"

    def __init__(self, for_command: str, for_app: str) -> None:
        self.for_command, self.for_app = for_command, for_app
