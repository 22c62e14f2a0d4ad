"""What a column's name says about it."""

import re

UNNAMED = re.compile(r"column_\d+|Unnamed: \d+")
_PERSON = "cust|customer|client|member|borrower|user|person|applicant|holder|debtor|guarantor|obligor|counterparty"
_ID = re.compile(
    r"^(id|uuid|guid)\b(?! (verif|check|type|match|score|doc))|\b(id|uuid|guid|ssn|iban)$|^index$"
    r"|(编号|单号|卡号|账号|证号|流水号|序号)$"
    rf"|\b({_PERSON}|loan|acct|account|app|application|order|contract|row) ?(id|no|nr|number)$"
    rf"|({_PERSON}|loan|account|application|contract|record|transaction)(id|number|key)$"
    r"|^(cif|cpf|cnic|nric|pesel|kunden ?(nr|nummer))( (id|no|nr|number))?$"
)
_PERHAPS_ID = re.compile(r"\b(no|nr|num|number|ref|key|phone|mobile|tel)$|(手机|电话)号?码?$")
_QUANTITY = re.compile(
    r"\b(amt|amount|bal|balance|income|inc|salary|limit|price|msrp|cost|spend|spent|value|revenue|turnover|sales|assets"
    r"|debt|days|months|count|score|avg|average|median|mean|total|per|usd|eur|gbp|idr|vnd|krw|jpy|cop|inr)\b"
    r"|金额|余额|收入"
)
_NAME_PART = "first|last|full|given|family|middle|legal|maiden|s"
_PERSONAL = re.compile(
    rf"^(({_NAME_PART}|id) ?)?name$|({_PERSON})s? ?({_NAME_PART})? ?name$|^name (of )?({_PERSON})"
    r"|surname|e ?mail( address)?$|^(home |street )?address$|姓名|(客户|借款人|申请人)(名称?)?$"
)
_DATE = re.compile(
    r"\b(date|dt|datum|fecha|dob|opened|issued|timestamp)\b|date$|\b(d|on|at)$|日期|时间|дата"
    r"|^(app\w*|apply|orig\w*|open|issue|start|creat\w+|submit\w*|book\w*|disburs\w*|decision|birth) (day|time)$"
)
_AGE = "age|alter|edad|idade|âge|возраст|年龄|年齡"
_MONTHS = "months?|mths?|mos?"
_BIRTH = re.compile(r"\b(dob|d o b|born|bday)\b|birth|geburt|nacimiento|nascimento|naissance|рождени|出生|生日")


def words_of(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()


def says_quantity(name: str) -> bool:
    return bool(_QUANTITY.search(words_of(name)))


def says_id(name: str) -> bool:
    return bool(_ID.search(words_of(name))) and not says_quantity(name)


def perhaps_id(name: str) -> bool:
    """Such as `trade_no`, which `txn_num` shows can also be a count."""
    return bool(_PERHAPS_ID.search(words_of(name))) and not says_quantity(name)


def says_borrower(name: str) -> bool:
    """Of an id: whether it is the borrower's own, as `customer_id` is and `customer_branch_id` is not."""
    own = rf"({_PERSON}|kunden|客户|用户) ?(unique )?(id|no|nr|num|number|nummer|key|编号)$|^id (of )?({_PERSON})$"
    return bool(re.search(rf"{own}|\b(cif|cpf|cnic|nric|pesel|ssn)\b", words_of(name)))


def is_word_for_borrower(name: str) -> bool:
    """Such a column holds names, or else a few kinds of borrower."""
    return bool(re.fullmatch(_PERSON, words_of(name)))


def says_personal(name: str) -> bool:
    return bool(_PERSONAL.search(words_of(name)))


def says_date(name: str) -> bool:
    return bool(_DATE.search(words_of(name)))


def says_age(name: str) -> bool:
    """Of a person, rather than of a car or an account. A year of birth says it too."""
    whose = f"{_PERSON}|app|appl|borr|客户"
    unit = rf"(in )?(years|yrs|y|days|{_MONTHS})|band|group|grp|bucket|range|cat\w*|bin|at \w+|of ({whose})|段"
    born = rf"(days|{_MONTHS}|years?|yr) (of |since )?birth|birth ?(year|yr)|yob|geburtsjahr|出生年份?"
    return bool(re.fullmatch(rf"(({whose}) ?)?(({_AGE})( ?({unit}))?|{born})", words_of(name)))


def says_months(name: str) -> bool:
    return bool(re.search(rf"\b({_MONTHS})\b", words_of(name)))


def says_birth(name: str) -> bool:
    return bool(_BIRTH.search(words_of(name)))
