"""What a column's name says about it."""

import re

UNNAMED = re.compile(r"column_\d+|Unnamed: \d+")
_PERSON = "cust|customer|client|member|borrower|user|person|applicant|holder|debtor|guarantor"
_ID = re.compile(
    r"^(id|uuid|guid)\b|\b(id|uuid|guid|ssn|iban)$|^index$|(编号|单号|卡号|账号|证号|流水号|序号)$"
    rf"|\b({_PERSON}|loan|acct|account|app|application|order|contract|row) ?(id|no|nr|number)$"
    rf"|({_PERSON}|loan|account|application|contract|record|transaction)(id|number|key)$"
    r"|^(cif|cpf|cnic|nric|pesel|kunden ?(nr|nummer))( (id|no|nr|number))?$"
)
_PERHAPS_ID = re.compile(r"\b(no|nr|num|number|ref|key|phone|mobile|tel)$|(手机|电话)号?码?$")
_QUANTITY = re.compile(r"\b(amt|amount|balance|income|limit|price|spend|value|days|months|count)\b|金额|余额|收入")
_PERSONAL = re.compile(
    rf"^((first|last|full|given|family|middle|id) ?)?name$|({_PERSON}).*name$|^name (of )?({_PERSON})|^({_PERSON})$"
    r"|surname|e ?mail( address)?$|^(home |street )?address$|姓名|(客户|借款人|申请人)(名称?)?$"
)
_DATE = re.compile(r"\b(date|dt|datum|fecha|dob|opened|issued|timestamp)\b|date$|\b(d|on|at|day|time)$|日期|时间|дата")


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
    return bool(re.search(rf"{_PERSON}|客户|用户|kunden|\b(cif|cpf|cnic|nric|pesel|ssn)\b", words_of(name)))


def says_personal(name: str) -> bool:
    return bool(_PERSONAL.search(words_of(name)))


def says_date(name: str) -> bool:
    return bool(_DATE.search(words_of(name)))


def says_age(name: str) -> bool:
    """Of a person, rather than of a car or an account."""
    age = "age|alter|edad|idade|âge|возраст|年龄|年齡"
    return bool(
        re.fullmatch(
            rf"(({_PERSON}|app|客户) ?)?({age})( (in )?(years|yrs|y)| at \w+| of ({_PERSON}))?", words_of(name)
        )
    )
