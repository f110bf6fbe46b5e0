"""Write the fluent text into which repairs are spliced, as CODE.txt with a sentence on each line.

python -m models.multilingual.texts SWITCHBOARD CHATTERBOT_CORPUS EUROPARL OUT
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch

from clinic.system.hub import load_pretrained
from clinic.training.corpora.labels import labelled_sides
from clinic.training.corpora.swda import read_conversations
from clinic.training.precision import has_bfloat16

_FOLDERS = {"de": "german", "fr": "french", "zh": "chinese", "es": "spanish", "pt": "portuguese"}
_DIALOGUE_LINE = re.compile(r"^(?:- -|  -) [\"']?([\w¿¡][\w\s,.?!¿¡'，。？！-]+?)[\"']?\s*$", re.M)
_PLAIN_SENTENCE = re.compile(r"[^\W\d_][^\d()\"«»:;/-]{15,130}[.?]")
_SPACE_OF_TOKENISER = re.compile(r" (?=[,.?])|(?<=') ")
_SPEECH_SENTENCES = {"de": 2000, "fr": 2500, "zh": 0, "es": 4500, "pt": 4500}
_TRANSLATOR = "google-t5/t5-small"
_CALLS = "2[0-3]??"  # Training calls, by their number.
_SENTENCES, _BATCH = 4000, 200
_WORDS = range(3, 17)
_GROWTH = 1.7  # German takes up to this many word pieces for each English one.


def dialogue_lines(corpus: Path, code: str) -> list[str]:
    """Return the distinct lines of ChatterBot's dialogues in one language."""
    paths = sorted(corpus.rglob(f"{_FOLDERS[code]}/*.yml"))
    lines = (line for path in paths for line in _DIALOGUE_LINE.findall(path.read_text("utf-8")))
    return list(dict.fromkeys(line for line in lines if "\n" not in line))


def parliament_lines(europarl: Path, code: str) -> list[str]:
    """Draw short sentences from the edited speeches in NLTK's sample of Europarl."""
    paths = sorted((europarl / _FOLDERS[code]).glob("ep-*"))
    lines = {line for path in paths for line in path.read_text("utf-8").splitlines()}
    plain = sorted(_SPACE_OF_TOKENISER.sub("", line) for line in lines)
    plain = [line for line in plain if _PLAIN_SENTENCE.fullmatch(line)]
    return Random(1).sample(plain, _SPEECH_SENTENCES[code])


def fluent_utterances(switchboard: Path) -> Iterator[str]:
    """Yield Switchboard's finished utterances without their reparanda and edit terms."""
    for number, marked in read_conversations(switchboard, _CALLS):
        for side in labelled_sides(number, marked, fragments=False):
            repaired = {position for repair in side.repairs for position in repair.reparandum}
            words: list[str] = []
            for position, (token, tag) in enumerate(zip(side.tokens, side.tags, strict=True)):
                if not tag.edit_term and position not in repaired:
                    words.append(token.text.rstrip(","))
                if tag.ends_utterance:
                    if len(words) in _WORDS and words[-1].endswith((".", "?")):
                        yield " ".join(words)
                    words = []


@torch.inference_mode()
def into_german(sentences: list[str]) -> Iterator[str]:
    """Translate by machine, since no large corpus of German talk has an open licence."""
    model, tokeniser = load_pretrained(_TRANSLATOR, "AutoModelForSeq2SeqLM")
    model.to(torch.bfloat16 if has_bfloat16() else torch.float32)
    prompts = [f"translate English to German: {each[0].upper()}{each[1:]}" for each in sentences]
    prompts.sort(key=lambda prompt: len(tokeniser.tokenize(prompt)))
    task = len(tokeniser.tokenize("translate English to German:"))
    for first in range(0, len(prompts), _BATCH):
        inputs = tokeniser(prompts[first : first + _BATCH], padding=True, return_tensors="pt")
        longest = round(_GROWTH * (inputs["input_ids"].shape[1] - task))
        pieces = model.generate(**inputs, max_new_tokens=longest, num_beams=1)
        translations = tokeniser.batch_decode(pieces, skip_special_tokens=True)
        yield from (each for each in translations if each.endswith((".", "?", "!")))


if __name__ == "__main__":
    switchboard, chatterbot, europarl, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    for code in _FOLDERS:
        lines = dialogue_lines(chatterbot, code) + parliament_lines(europarl, code)
        if code == "de":
            english = sorted(set(fluent_utterances(switchboard)))
            lines += into_german(Random(1).sample(english, min(_SENTENCES, len(english))))
        (out / f"{code}.txt").write_text("\n".join(lines) + "\n", "utf-8")
