"""The English words by which a clause blames, denies or leaves open. All are in lower case."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


# These make a cause the root cause.
BLAME = _any_of(
    r"cause(?: \S+){0,5}? (?:is|was|be|stays|remains)|cause(?=:)|^(?:the )?(?:root )?cause$",
    r"(?:is|was|be|as|not) (?:\w+ ){1,4}cause|caus(?:e[sd]?|ing) (?:the|this|it|your)",
    r"caused|culprit|reason|blame|responsible|attribut\w+|behind (?:the|it)|(?:led|leads) to the",
    r"explain(?:s|ed)|explanation|(?:result\w*|stem\w*|comes?|came) (?:of|from)",
    r"(?:problem|issue|fault|verdict|diagnosis)(?: here)?(?: is| was| stays|(?=: ))",
    r"(?:limited|capped|slowed|throttled) (?:the )?(?:rate|throughput|download)",
)
POINTS_BACK = re.compile(
    r"^(?:and |but |so )?(?:which|this|that) (?:\w+ )?(?:caus|explain|le[ad]|is the)"
)
OTHER_DROPS = _any_of(r"others?|the rest|overall|in total")
BECAUSE = _any_of(r"because|due to|owing to|down to")
CONTRIBUTES = _any_of(r"also|contribut\w+|secondary cause|another|partly|as well")
DENIAL = _any_of(
    r"no|not|cannot|never|none|neither|nor|without|unlikely|rather than|instead of",
    r"rul\w+ (?:\S+ ){0,3}out|exclud\w+|eliminat\w+|dismiss\w+|rejected|absent|negative|fine",
)
# The cause is neither confirmed nor ruled out.
OPEN = _any_of(
    r"(?:cannot|not|unable to)(?: \w+){0,2} (?:check|rul|exclud|test|tell|say|assess|confirm)\w*",
    r"unknown|unchecked|lack of data|no data|not enough data",
)
# An offer, a report that a check was run, or a definition.
NO_CLAIM = _any_of(
    r"(?:can|could|shall i|will|to|let me|you) (?:also )?(?:check|look|test|run|ask|examine)",
    r"i (?:have )?(?:checked|ran|looked|tested|examined)|(?<=@ )(?:means|refers to|is when)",
    r"(?<=@ )(?:check|limit|test)(?! (?:is |was )?(?:cross|exceed|hold|fail))",
)
# These find a fault, whether or not it is a known cause.
FAULT = _any_of(
    r"faulty|broken|damaged|defective|congest\w+|overload\w*|misconfigur\w+|misalign\w+",
    r"malfunction\w*|obstruct\w+|throttl\w+|saturated|crash\w*|jamm\w+|bug",
    r"an? (?:[\w-]+ ){1,2}(?:problem|issue|fault|failure)",
)
# These make a claim only of a phrase that belongs to a cause, as in "the tilt is too steep".
COMPLAINT = _any_of(
    r"too|excessive\w*|insufficient|poor|weak|missing|wrong|late|lack|shortage|starv\w+",
    r"conflict\w*|collision|ping.?pong\w*|overlap\w*|hole|failure|fall\w* ?back",
    r"^it (?:is|was) (?:the|an?)(?!.*\d)",
)

_TROUBLE = r"(?:problems?|issues?|faults?|drops?|anomal\w+|degradation|concerns?)"
_WHOLE = r"(?:drive|test|log|network|link|connection|throughput|performance|service)"
_WELL = (
    r"(?:fine|good|well|great|excellent|perfect|healthy|stable|normal(?:ly)?|ok|okay|alright"
    r"|in order|as expected|in \w+ shape)"
)
_OF_A_PART = rf"(?! (?:with|in|on) (?!(?:\w+ )?(?:{_WHOLE}|data)|#)| covers| at \d)"
HEALTHY = _any_of(
    rf"(?:nothing|not (?:\w+ ){{0,2}}anything) (?:\w+ ){{0,3}}(?:wrong|amiss|unusual){_OF_A_PART}",
    r"nothing (?:to|needs|that needs) (?:worry|fix|chang)\w*|all (?:good|clear)",
    rf"(?:no|not (?:\w+ )?any) (?:(?!other|more|further|such)\w+ )?{_TROUBLE}\b{_OF_A_PART}",
    rf"(?:everything|all|things|{_WHOLE}) (?:(?:is|are|was|were|look|seem|appear|work|perform|went"
    rf"|ran|stay|remain|to be|perfectly|completely|just|quite)\w* ){{1,3}}{_WELL}(?! until)",
    rf"(?:it|this) (?:all )?(?:looks|seems) {_WELL}|healthy {_WHOLE}",
    r"throughput (?:did not|never) drop|all (?:the )?checks pass\w*",
    r"no action (?:is )?(?:need|requir)ed",
)
# These confine good health to a part of the drive.
EXCEPTION = _any_of(
    r"otherwise|outside|elsewhere|else|rest of|apart from|other than|except|before|after|between"
)

# Words that say nothing of which cause is meant.
_GENERAL = """
    about according actual actually also and appears are based because been behind being blame both
    but can cause caused causes causing cell certainly check checks clear clearly confidence
    configuration culprit data definitely diagnosis did does down drive drop dropped drops due
    during each evidence explain explained explains explanation fault fell follows for found from
    had happened has have here identified indeed issue its likely lost main mainly mbps most not
    now occurred one only our over owing phone primary probably problem reason responsible result
    results root said says see seems serving should shows simple simply test that the their there
    therefore these they this throughput time too tool tools under verdict very was were what when
    where which why will with would yes you your
"""
_GENERAL_WORDS = frozenset(_GENERAL.split())


def own_words(text: str) -> set[str]:
    """The stems of the words that could tell one cause from another."""
    return {word[:5] for word in set(re.findall(r"[a-z]{3,}", text.lower())) - _GENERAL_WORDS}
