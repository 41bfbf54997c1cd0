"""Tell from a column's name whether it holds a quantity, a code or an identifier.

Every pattern here is matched against the name's words, in lower case and separated by spaces.
In these patterns, "(.* )?" allows any words in front.
"""

import re

# A word for a quantity, perhaps in the plural, anywhere in the name.
_QUANTITY = (
    r"\b(age|date|year|yr|month|hour|minute|second|days|weeks|time|timestamp|duration|tenure|temp"
    r"|temperature|height|weight|length|width|depth|size|distance|speed|price|cost|amount|income"
    r"|pay|salary|balance|score|mark|point|count|total|quantity|percent|rate|dose|experience"
    r"|number of|alter|edad|idade|âge|年龄)s?\b"
)
# Numbered things that many rows share.
_NUMBERED_GROUP = r"(store|shop|branch|account|dept|department|product|item|vendor)"
# Numbered things that usually have one row each.
_NUMBERED_RECORD = (
    r"(row|record|instance|example|sample|case|obs|observation|customer|client|user|patient"
    r"|student|employee|member|account|invoice|order|ticket|serial)"
)
# Endings such as "no" and "id" also occur in votes_no and sales_madrid. So they mark an identifier
# only after one of these things that are given numbers.
_NUMBERED_THING = (
    rf"({_NUMBERED_GROUP}|{_NUMBERED_RECORD}|passenger|person|subject|participant|respondent|cust"
    r"|emp|loan|policy|claim|contract|transaction|booking|receipt|application|registration|session"
    r"|device|movie|card|passport|phone|mobile|reference|ref|roll|id|sl|sr|s)"
)
# The word "number" and its abbreviations.
_NUMBER_WORD = r"(no|nr|nbr|num|number|#)"
_CODE = (
    rf"(?!.*{_QUANTITY} (to|by|per) )"  # not "income by zip", although "ship to zip" is a code
    rf"(.* )?({_NUMBERED_THING}?id"  # a last word such as "id" or "userid",
    r"|(?<!of )code|cd"  # "code", except in "lines of code",
    r"|(zip|post|postal|pin|bar)code|zip5?|plz|cep|fips|naics|postleitzahl|sku|邮编)"  # or these
    r"|code postal|(id|c[oó]digo) (?!count$).*"  # the word for a code first, except in "id count"
    rf"|{_NUMBERED_GROUP} {_NUMBER_WORD}"  # "store no"
)
_ROW_NUMBER = (
    rf"{_NUMBERED_RECORD}"  # "customer"
    rf"|(.* )?{_NUMBERED_THING} ({_NUMBER_WORD}|key|ref)"  # "invoice no"
    r"|(.* )?(uu?id|guid|nummer|номер|\w*[编序]号)"  # a last word that means an identifying number
    r"|index|idx|unnamed \d+|rid|sno|nr|n[uú]mero|key|ref|#|№"  # a whole name that does
)
# A quantity's name can end like this too, so these endings never suffice to leave out numbers.
_POSSIBLE_IDENTIFIER = (
    r"(.* )?(no|key|ref|serial|name|nome?|nombre|имя|姓名)"  # one of these as the last word
    rf"|.+ ({_NUMBER_WORD}|№|n[uú]mero)"  # "number" after any other word
)
_PERSON_OR_REMARK = (
    r"(.* )?((sur|fore|nick|(first|last|given|family|full|middle|maiden) ?)name"  # "last name",
    r"|(vor|nach)name|apellidos?|sobrenome|cognome|pr[eé]nom|фамилия"  # also in other languages
    r"|e ?mail( address)?"  # an email address
    r"|(remark|comment|note|feedback|review|bemerkung)s?)"  # free text
    r"|((customer|client|patient|student|employee|member) )?name"  # "name", but not "city name",
    r"|nome?|nombre|имя|姓名"  # also in other languages
)
# A last word that means a class.
_CLASS = r"(.* )?(class|label|target|y|category|type|group|cluster|status)"

# The position between a small letter and a capital, as in PassengerId.
_CAMEL_CASE_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")
# Consecutive letters and digits, or a number sign.
_WORD = re.compile(r"[^\W_]+|[#№]")


def names_a_quantity(name: str) -> bool:
    """Return whether a column's name has a word for a quantity, such as "age" or "price"."""
    return bool(re.search(_QUANTITY, _words_of(name)))


def names_a_code(name: str) -> bool:
    """Return whether a column's name, such as "zip" or "sku", suggests that its values are labels
    with no order, even if they are numbers.
    """
    return bool(re.fullmatch(_CODE, _words_of(name)))


def names_an_identifier(name: str) -> bool:
    """Return whether a column's name clearly marks an identifier or code, like "invoice no"."""
    return bool(re.fullmatch(f"{_CODE}|{_ROW_NUMBER}", _words_of(name)))


def may_name_an_identifier(name: str) -> bool:
    """Return whether a column's name could be that of an identifier. This is a loose test, which
    accepts any name that ends in a word such as "id", "no" or "name", even "votes no".
    """
    return names_an_identifier(name) or bool(re.fullmatch(_POSSIBLE_IDENTIFIER, _words_of(name)))


def names_a_person_or_remark(name: str) -> bool:
    """Return whether a column's name says that it holds people's names, emails or comments."""
    return bool(re.fullmatch(_PERSON_OR_REMARK, _words_of(name)))


def names_a_class(name: str) -> bool:
    """Return whether a column's name ends in a word for a class, such as "label" or "type"."""
    return bool(re.fullmatch(_CLASS, _words_of(name)))


def _words_of(name: str) -> str:
    """Split a column's name into words, and return them as one lower-case string with spaces
    between them. For example, "PassengerId" gives "passenger id".
    """
    spaced = _CAMEL_CASE_BOUNDARY.sub(" ", name)
    return " ".join(_WORD.findall(spaced)).lower()
