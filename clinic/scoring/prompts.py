"""How examiners introduce each task and keep one going, in normalised words.

None of these decides anything alone: each is one of the task model's cues.
"""

import re

from clinic.core.tasks import TaskKind
from clinic.dialogue.sentences import Sentence
from clinic.languages import ENGLISH


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(patterns)})\b")


def _near(first: str, second: str, words: int = 12) -> str:
    """Either after the other, with at most so many words between."""
    between = rf"\b(\S* ){{1,{words + 1}}}"
    return f"({first}){between}({second})|({second}){between}({first})"


_MAX_NUDGE_WORDS = 8
_MANY = (
    r"as many|how many (\w+ ){0,3}(can|could) you|all the|every|a minute|one minute|sixty seconds|"
    r"category|topic|think of|names? of|list"
)
_ANIMALS = r"animals?|creatures"
_PICTURE = r"picture|drawing|scene|image|illustration|photo|photograph|cartoon"
_DESCRIBE = r"describe|tell (me|us)|say|explain|talk (me|us)|walk (me|us)|what(?:'s)?|show you|look"
_STORY = r"story|(?<!front )(?<!back )passage|paragraph|tale|yarn|news (item|report)"
_CATEGORIES = (
    r"fruits?|vegetables|foods|clothes|clothing|supermarket|grocery|furniture|tools|"
    r"countries|towns|cities|colou?rs|occupations|jobs|vehicles|instruments|verbs|"
    r"(boys|girls) names"
)

PROMPTS = {
    TaskKind.ANIMALS: _any_of(_near(_MANY, _ANIMALS), "(what|which) (all )?animals"),
    TaskKind.LETTER: _any_of(
        r"words (\S+ ){0,9}(begin|start)(s|ning|ing)? (with|from)",
        r"letter of the alphabet",
        _near(r"(a|the|one|another|next|first) letter", r"words|as many|proper (nouns|names)", 16),
        r"(the|your|next|first|last) letter(?:'s| is) [a-z]",
        r"(begin|start)(s|ning|ing)? with (the letter )?[b-hj-z]",
    ),
    TaskKind.PICTURE: _any_of(
        _near(_DESCRIBE, rf"(this|that|the same|these) (\w+ ){{0,2}}({_PICTURE})"),
        rf"(show(ing)? you|here(?:'s| is)|got|have|see|look at) an? (\w+ ){{0,3}}({_PICTURE})"
        r"(?! of (you|your|it))",
        r"(in|describe|at) the (picture|drawing)",
        rf"(this|that|it)( one)?(?:'s| is) an? (\w+ ){{0,2}}({_PICTURE})",
        r"everything (that )?you (can )?see (going on|happening)",
    ),
    TaskKind.RECALL: _any_of(
        _near(r"read(ing)?( out)?( to)?( you)?|listen|hear|tell you|told you", _STORY, 6),
        rf"(remember|recall|retell|back to|about|of|from) (the|that) (\w+ )?({_STORY})",
        r"tell (me|us) (the|that) (\w+ )?story (i|of|again|back|about|you)",
        rf"(the|that) (\w+ )?({_STORY}) (i|from|about|we)",
        r"what i read|read(ing)? (out|you) (a|some) (few|couple|little|short)",
        r"(i (told|read) you|i read out) (about|earlier|before)",
        r"story of (\S+ ){1,8}(tell|own words)",
        r"cinderella|red riding hood",
    ),
    TaskKind.OTHER_TEST: _any_of(
        r"(repeat|say) (\w+ ){0,3}(after me|back to me|them back|it back|exactly as)",
        r"(repeat|remember|recall|say|were|those|give you) (\w+ ){0,2}(three|five|ten) "
        r"(\w+ )?(words|things|objects|items)",
        r"(repeat|say|remember) ((these|those) (\w+ )?(words|numbers|digits|things|sentences)|"
        r"the following|this sentence|this phrase)",
        r"(list of words|word list|(words|list|objects|three things) (that )?(i|from) (\w+ ){0,5}"
        r"(asked|gave|read|said|repeat|earlier|before|ago))",
        r"(a|that|the) name and (an )?address",
        r"(count|spell|say|months|days|numbers|digits|them) (\S+ ){0,7}(backwards?|in reverse)",
        r"(tak(e|ing)|subtract\w*|minus) (away )?(seven|three|7|3)s? (away|from|off)",
        r"(take away|subtract|minus|serial|(down|back) (by|in)) (seven|7)s?",
        r"(what|which) (\w+ )?(day|date|month|year|season)( of the \w+)? "
        r"(is it|it is|are we|we are|"
        r"we're|we have|is this|is today)",
        r"what(?:'s| is) the (full )?(day|date|month|year|season)(?! of (your )?birth| "
        r"(that )?you)",
        r"today's date|date today|tell me the (date|day|year|month)(?! of (your )?birth| you)",
        r"(what|which) (city|town|country|county|state|floor|building|place|hospital) "
        r"(are we|we are|we're|is this)",
        r"where (are we|we are) (now|today|right now|at the moment)|name of this (place|\w+)",
        r"(who(?:'s| is| was)|name of) the (\w+ )?(prime minister|president|monarch|taoiseach)",
        r"draw (me )?(a|the) (\w+ )?clock|clock face|copy (this|these|the) \w+",
        r"what (do you call|(would|do) we call) (this|these)",
        r"what(?:'s| is| are) (this|these) called",
        r"name (these|each|this|the following)|name of each|write (me )?a (\w+ )?sentence",
        r"(how|way) are (\w+ ){2,6}(alike|similar)|have in common|mean when people say|proverb",
        r"fold it in half|tap (\w+ ){0,4}(every|each) time|read this and do",
        _near(r"as many|all the|category", _CATEGORIES, 6),
    ),
}

ASKS_FOR_A_DESCRIPTION = _any_of(
    r"what(?:'s| is| all is| you think is)? (happening|going on)",
    r"(all|everything) that(?:'s| is) (happening|going on)",
    r"what (can |do )?you (can )?(see|make of)|are seeing",
    r"look(ing)? (at )?(this|that|here)|(have|take) a (\w+ )?look|(can|could) you see this",
    r"describe (it|this|what|all|the)",
    r"(talk|walk) me through|what (\S+ ){1,3}(doing|up to)",
)

ASKS_TO_RECALL = _any_of(r"remember|recall|retell|back to me|tell (it|me)|again|once more|listen")

_GOES_ON = _any_of(
    r"(any ?thing|what|any ?one|any ?where) (else|more)|any (more|others?)|some more",
    r"(few|one) more",
    r"keep (\w+ )?(going|coming|trying)|(go|carry) on|take (your time|a breath)",
    r"doing (\w+ )?(well|fine)",
    r"seconds|time (left|to go)|(time|minute)(?:'s| is)? up|that's (the )?(time|minute)|stop",
    r"(still|plenty of|some) (\w+ ){0,2}time|is that (all|everything|it)|bit longer|more detail",
    r"(already )?said that|(full |into )sentences|no (names|places)",
    r"(ask|come back) (\w+ ){0,3}later",
)

CLOSES = _any_of(
    r"(that's|we're|that is|we are) (all|us|it|done|finished)",
    r"i'll|we'll|let me|let's (talk|get|go)|i'd like to",
)
PERSONAL = _any_of(r"your|you(?! (can |could )?(see|tell|notice|think|remember|recall|say))")
"""A question about the patient's own life, which ends a task."""

ASKS_FOR_A_LIST = _any_of(_MANY, _ANIMALS)

_PRAISE = frozenset(
    """alright brilliant excellent exactly fantastic fine good grand great lovely nice perfect ready
    begin go start sure super time try wonderful worry worries done""".split()
)

SMALL_TALK = (
    ENGLISH.words.function | ENGLISH.words.acknowledgements | ENGLISH.words.replies | _PRAISE
)

INTRODUCES = _any_of(
    r"i(?:'m| am) going to|i(?:'ll| will) (give|say|read|show)|(i'd|i would) like you",
    r"i want( you)? to",
    r"(the )?next (one|thing|task|bit|part)|(this|that) (time|one)|another",
    r"a (few|little|quick) \w+",
    r"picture|drawing|story|letter|words|category|animals?|creatures|game|test|task",
)
"""What leads up to a task."""


def only_encourages(sentence: Sentence) -> bool:
    """Whether the examiner's sentence asks nothing new, as "Good" and "Anything else?" don't."""
    is_praise = SMALL_TALK.issuperset(sentence.words) and not sentence.is_question
    return is_praise or (
        len(sentence.words) <= _MAX_NUDGE_WORDS and bool(_GOES_ON.search(sentence.text))
    )
