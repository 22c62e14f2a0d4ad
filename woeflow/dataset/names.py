"""What a column's name says about it."""

import re

UNNAMED = re.compile(r"column_\d+|Unnamed: \d+")
_PERSON = "cust|customer|client|member|borrower|user|person|applicant|holder|debtor|guarantor"
_ID = re.compile(
    r"^(id|uuid|guid)\b|\b(id|uuid|guid|ssn|iban)$|^index$|(编号|单号|卡号|账号|证号|流水号|序号)$"
    rf"|\b({_PERSON}|loan|acct|account|app|application|order|contract|row) ?(id|no|nr|number)$"
)
_PERHAPS_ID = re.compile(r"\b(no|nr|num|number|ref|key|phone|mobile|tel)$|(手机|电话)号?码?$")
_QUANTITY = re.compile(r"\b(amt|amount|balance|income|limit|price|spend|value|days|months|count)\b|金额|余额|收入")
_PERSONAL = re.compile(
    rf"^((first|last|full|given|family|middle|id) ?)?name$|({_PERSON}).*name$|^name (of )?({_PERSON})|^({_PERSON})$"
    r"|surname|e ?mail( address)?$|^(home |street )?address$|姓名|(客户|借款人|申请人)(名称?)?$"
)
_PROTECTED = re.compile(
    r"\b(sex|gender|race|racial|ethnic\w*|religio\w*|marital\w*|marriage|married|female|male"
    r"|(civil|family|personal) status|geschlecht|familienstand|sexo|sexe|estado civil)\b|性别|性別|民族|种族|宗教|婚"
)


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()


def says_quantity(name: str) -> bool:
    return bool(_QUANTITY.search(_words(name)))


def says_id(name: str) -> bool:
    return bool(_ID.search(_words(name))) and not says_quantity(name)


def perhaps_id(name: str) -> bool:
    """Such as `trade_no`, which `txn_num` shows can also be a count."""
    return bool(_PERHAPS_ID.search(_words(name))) and not says_quantity(name)


def says_borrower(name: str) -> bool:
    return bool(re.search(f"{_PERSON}|客户|用户", _words(name)))


def says_personal(name: str) -> bool:
    return bool(_PERSONAL.search(_words(name)))


def says_protected(name: str) -> bool:
    return bool(_PROTECTED.search(_words(name)))
