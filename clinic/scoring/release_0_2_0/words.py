"""Release 0.2.0's word lists and stems, kept here because the language's own ones change."""

import re
from collections.abc import Iterator

FUNCTION_WORDS = frozenset(
    """
    a about after again all also am an and another any are aren't as at be because been before being
    both but by can can't could couldn't did didn't do does doesn't doing don't down each either
    else even ever every for from had hadn't has hasn't have haven't having he he'd he'll he's her
    here here's hers herself him himself his how i i'd i'll i'm i've if in into is isn't it it'll
    it's its itself just let's like many may me might more most much must my myself neither no nor
    not now of off on only onto or other our ours out over really shall she she'd she'll she's
    should so some still such than that that'll that's the their theirs them then there there's
    these they they'd they'll they're they've this those though through to too up us very was wasn't
    we we'd we'll we're we've well were weren't what what's when where where's whether which while
    who who's whose why will with without won't would wouldn't yet you you'd you'll you're you've
    your yours yourself
    """.split()
)
REPLIES = frozenset(
    """
    ah bye hello hi hmm mhm mm mm-hmm nope oh ok okay right thank thanks uh uh-huh um yeah yep yes
    """.split()
)
NUMBER_WORDS = frozenset(
    """
    eight eighteen eighteenth eighth eighties eightieth eighty eleven eleventh fifteen fifteenth
    fifth fifties fiftieth fifty first five forties fortieth forty four fourteen fourteenth fourth
    hundred hundredth million millionth nine nineteen nineteenth nineties ninetieth ninety ninth one
    second seven seventeen seventeenth seventh seventies seventieth seventy six sixteen sixteenth
    sixth sixties sixtieth sixty ten tenth third thirteen thirteenth thirties thirtieth thirty
    thousand thousandth three twelfth twelve twenties twentieth twenty two zero zeroth
    """.split()
)
_IRREGULAR_PLURALS = {
    "geese": "goose",
    "lice": "louse",
    "mice": "mouse",
    "octopi": "octopus",
    "oxen": "ox",
}


def singulars(word: str) -> Iterator[str]:
    """Yield what a normalised word may be the plural of, and then the word itself."""
    for plural, singular in _IRREGULAR_PLURALS.items():
        if word.endswith(plural):
            yield word.removesuffix(plural) + singular
    for ending, replacement in (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f")):
        if word.endswith(ending) and not word.endswith("ss"):
            yield word.removesuffix(ending) + replacement
    yield word


def stem(word: str) -> str:
    """Strip a normalised word's inflection, roughly: "fishing" gives "fish"."""
    # What is left must hold a vowel, so that "sing" and "shed" stay whole.
    plain = re.sub(
        r"(?<=[aeiouy])([^aeiouy]*?)(?:ing|(?<!e)ed|(?<=[sxh])es|(?<!s)'?s)$", r"\1", word
    )
    return plain if len(plain) > 1 else word
