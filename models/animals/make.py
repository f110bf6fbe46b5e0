"""Makes the list of animals from WordNet 3.0, such as Debian's wordnet-base installs.

python models/animals/make.py /usr/share/wordnet
"""

import re
import sys
from collections import Counter
from pathlib import Path

ANIMAL = "00015388"
FOOD_FILE, ANIMAL_FILE = "13", "05"  # WordNet's lexicographer files.
MAX_WORDS = 3
COMMON = 3  # Times that a word's other senses were met in WordNet's sense-tagged texts.

# Animals whose name is commoner as something else, and names that WordNet lacks or capitalises.
ADDED = """bass, bat, bay horse, bear, bengal cat, beluga, bichon, bilby, blue whale, boxer, buck,
bug, bull, calf, cavoodle, chick, chook, cob, cock, cockapoo, crane, cricket, croc, cub, dachshund,
daddy long legs, doggy, drake, dragon, fly, gator, goldendoodle, great white, humpback, jack
russell, jay, joey, kid, kite, kitty, labradoodle, labrador, lab, lamb, mole, monitor, mozzie, pit
bull, pointer, polecat, puffer fish, pufferfish, pussy cat, quokka, ram, ray, roo, seal, shih tzu,
skate, slug, sole, staffie, steer, swallow, swift, tabby, tick, tit, turkey, westie, yorkie,
cardinal, beaver, mule, perch, pike, pig, sponge, shepherd, siamese, persian, jersey, shetland,
human, budgie, clownfish, clown fish, orangutang, sea lion, ladybird, blue tit, great tit, bunny,
rhino, hippo, chimp, capybara, axolotl, meerkat, narwhal, wildebeest, guinea fowl, galah, sow,
flounder, husky, barramundi, goanna, rosella, yabby, redback, sugar glider, bearded dragon,
kelpie"""
# Words for an animal of any kind, or for its part in our lives.
REMOVED = """animal, beast, brute, creature, pet, game, young, male, female, stock, livestock,
domestic animal, work animal, predator, prey, pest, vermin, adult, baby, world, man, giant, mate,
fauna, critter, stray, head, feeder, survivor, mutant, monster, worker, soldier, queen, blue,
copper, orange, white, black, gray, grey, brown, bay, chestnut, cherrystone, entire, toy, primary,
apple"""


def names_in(text: str) -> set[str]:
    return {" ".join(name.split()) for name in text.split(",")}


def main(wordnet: Path) -> None:
    lines = (wordnet / "data.noun").read_text().splitlines()
    licence = [line[4:].strip() for line in lines if line.startswith("  ")]
    synsets = {line[:8]: line.partition("|")[0] for line in lines if line[0] != " "}
    lemmas, waiting = set[str](), [ANIMAL]
    while waiting:
        fields = synsets[waiting.pop()].split()
        lemmas.update(fields[4 : 4 + 2 * int(fields[3], 16) : 2])
        waiting += [fields[n + 1] for n, field in enumerate(fields) if field == "~"]

    as_animal, as_other = Counter[str](), Counter[str]()
    for line in (wordnet / "cntlist.rev").read_text().splitlines():
        ((lemma, part, file, times),) = re.findall(r"^(.+?)%(\d):(\d+):.* (\d+)$", line)
        is_animal = part == "1" and file in (ANIMAL_FILE, FOOD_FILE)
        (as_animal if is_animal else as_other)[lemma] += int(times)
    names = {
        re.sub("[_-]", " ", lemma.lower())
        for lemma in lemmas
        if re.fullmatch(r"[A-Za-z_'-]{2,}", lemma)
        and (as_animal[lemma.lower()] or as_other[lemma.lower()] < COMMON)
    }
    names = {name for name in names if name.count(" ") < MAX_WORDS} | names_in(ADDED)
    folder = Path(__file__).parent
    (folder / "animals.txt").write_text("\n".join(sorted(names - names_in(REMOVED))) + "\n")
    (folder / "LICENSE").write_text("\n".join(licence) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
