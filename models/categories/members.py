"""Listing each category's members, from WordNet and from the lists in data/."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from clinic.scoring.marking.categories import Member, name_key
from models.categories.wordnet import HYPERNYM, HYPONYM, INSTANCE, Key, WordNet
from models.categories.words import plural_of

MAX_WORDS = 3
FOOD_TOPIC = 13  # "Salmon" as a food is as good as the animal.
PLANT_TOPIC = 20
COMMON_USES = 3  # Of a word's other senses in WordNet's tagged texts, which rule it out.

Table = Mapping[str, Any]
"""One category in categories.toml."""


def split_names(text: str) -> list[str]:
    return [" ".join(name.split()) for name in text.split(",") if name.strip()]


def list_members(name: str, tables: Mapping[str, Table], wordnet: WordNet) -> dict[str, Member]:
    """Return a category's members, by the key of each of their names."""
    table = tables[name]
    parts = list(_with_parts(name, tables))
    senses = _find_senses(parts, wordnet)
    everyday = _read_synonyms(text for part in parts for text in _everyday_lists(part))
    mythical = _read_synonyms([table.get("mythical", "")])
    removed = {name_key(each) for each in split_names(table.get("removed", ""))}

    rare = {each: each for each in senses if _is_mostly_a_member(each, senses[each], wordnet)}
    rare = {each: main for each, main in rare.items() if name_key(each) not in removed}
    main_names = everyday | mythical | {each: each for each in rare if each not in everyday}
    ancestors: dict[str, set[Key]] = defaultdict(set)
    for each, main in main_names.items():
        if each in senses and not ancestors[main]:
            ancestors[main] = wordnet.follow(senses[each], HYPERNYM)
    for main in everyday.values():  # A grey squirrel is a squirrel.
        if not ancestors[main] and (head := main.split()[-1]) in senses:
            ancestors[main] = wordnet.follow(senses[head], HYPERNYM)
    stated_kinds = {
        main: kind
        for kind, text in table.get("members", {}).items()
        for main in _read_synonyms([text]).values()
    }
    for main, kind in stated_kinds.items():
        ancestors[main] |= ancestors[kind]
    for part in parts[1:]:  # WordNet lacks the tui, but the list of birds has it.
        for main in _read_synonyms(_everyday_lists(part)).values():
            for root in split_names(part.get("roots", ""))[:1]:
                ancestors[main] |= wordnet.follow(wordnet.noun(root), HYPERNYM)

    kinds = {kind: senses[kind] for kind in split_names(table.get("kinds", "")) if kind in senses}
    not_members = split_names(table.get("not_members", ""))
    groups = {group: split_names(text) for group, text in table.get("groups", {}).items()}

    def describe(name: str, main: str) -> Member:
        above = ancestors[main]
        own_kinds = [kind for kind, sense in kinds.items() if sense in above and kind != main]
        if main in not_members:
            own_kinds = [kind for kind in own_kinds if kind in ("bird", "fish", "mammal")]
        own_groups = [
            group
            for group, names in groups.items()
            if main in names or any("." in each and wordnet.noun(each) in above for each in names)
        ]
        is_listed = main in everyday or main in mythical
        return Member(
            main,
            is_everyday=main in everyday,
            is_mythical=main in mythical,
            is_ambiguous=not is_listed and not _is_first_sense(main, senses[main], wordnet),
            kinds=tuple(own_kinds),
            groups=tuple(own_groups),
            has_space=" " in name,
        )

    # WordNet lists some plurals, such as "cows", which must not hide their singulars.
    keys = {name_key(each) for each in main_names}
    kept = {each: each for each in rare if not (each[-1] == "s" and name_key(each)[:-1] in keys)}
    named = kept | everyday | mythical
    # The table of words has the plurals of WordNet's nouns, but not of the names added here.
    added = {each: main for each, main in named.items() if each not in wordnet.senses}
    plurals = {plural_of(each): main for each, main in added.items()}
    # Of two spellings with one key, such as "hotdog" and "hot dog", the everyday one comes last.
    ordered = sorted((plurals | named).items(), key=lambda pair: pair[0] in everyday)
    return {name_key(each): describe(each, main) for each, main in ordered}


def list_related(table: Table, wordnet: WordNet, common: Iterable[str]) -> frozenset[str]:
    """Return the common words that, in some sense, are near enough to a category to be checked."""

    def kinds_of(key: str) -> set[Key]:
        roots = map(wordnet.noun, split_names(table.get(key, "")))
        return {kind for root in roots for kind in wordnet.follow(root, HYPONYM, INSTANCE)}

    if "related" not in table:
        return frozenset()
    near = (kinds_of("roots") | kinds_of("related")) - kinds_of("unrelated")
    senses = ((word, wordnet.senses.get(word, {}).get("noun", ())) for word in common)
    return frozenset(word for word, own in senses if not near.isdisjoint(own))


def _with_parts(name: str, tables: Mapping[str, Table]) -> Iterator[Table]:
    yield tables[name]
    for part in split_names(tables[name].get("within", "")):
        yield from _with_parts(part, tables)


def _everyday_lists(table: Table) -> list[str]:
    return [table["everyday"], *table.get("members", {}).values()]


def _read_synonyms(lists: Iterator[str] | list[str]) -> dict[str, str]:
    """Map each name to the first of its synonyms, so "hippo" to "hippopotamus"."""
    entries = [entry.split("=") for text in lists for entry in split_names(text)]
    return {name: names[0] for names in entries for name in names}


def _find_senses(tables: list[Table], wordnet: WordNet) -> dict[str, Key]:
    """Find every name under the tables' roots, with its commonest sense among those."""
    roots = [wordnet.noun(root) for table in tables for root in split_names(table.get("roots", ""))]
    # France is a country, but a famous racehorse is no answer among animals.
    downwards = (HYPONYM, INSTANCE) if tables[0].get("has_instances") else (HYPONYM,)
    inside = {key for root in roots for key in wordnet.follow(root, *downwards)}
    stated = [each for table in tables for each in split_names(table.get("senses", ""))]
    names = {name.lower() for key in inside for name in wordnet.synsets[key].names}
    return {
        name: next(key for key in wordnet.senses[name]["noun"] if key in inside)
        for name in sorted(names)
        if re.fullmatch(r"[a-z' -]{3,}", name) and len(name.split()) <= MAX_WORDS
    } | {each.partition(".")[0]: wordnet.noun(each) for each in stated}


def _is_first_sense(name: str, sense: Key, wordnet: WordNet) -> bool:
    common = (key for key in wordnet.senses[name]["noun"] if name in wordnet.synsets[key].names)
    first = next(common, wordnet.senses[name]["noun"][0])
    return wordnet.synsets[first].topic in (wordnet.synsets[sense].topic, FOOD_TOPIC, PLANT_TOPIC)


def _is_mostly_a_member(name: str, sense: Key, wordnet: WordNet) -> bool:
    topics = (wordnet.synsets[sense].topic, FOOD_TOPIC)
    uses = wordnet.uses[name]
    as_member = sum(uses["noun", topic] for topic in set(topics))
    return uses.total() - as_member < max(COMMON_USES, as_member)
