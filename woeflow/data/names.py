"""What a column's name says about it."""

import re

_ID = re.compile(
    r"\b(id|uuid|guid|key|ssn|iban|phone|mobile|tel)\b|\b(no|nr|num|number|ref)$|^index$"
    r"|\b(cust|customer|client|user|member|loan|acct|account|app|application|order|contract|borrower|row)(id|no)\b"
    r"|编号|单号|卡号|账号|证号|手机|电话|流水号|序号"
)
_PERSONAL = re.compile(
    r"^((first|last|full|given|family|middle|customer|cust|client|borrower|applicant|holder|user|id) ?)?name$"
    r"|surname|e ?mail( address)?$|^(home |street )?address$|姓名"
)
_PROTECTED = re.compile(
    r"\b(sex|gender|race|racial|ethnic\w*|religio\w*|marital\w*|marriage|married|female|male|civil status"
    r"|geschlecht|familienstand|sexo|sexe|estado civil)\b|性别|性別|民族|种族|宗教|婚"
)


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()


def says_id(name: str) -> bool:
    return bool(_ID.search(_words(name)))


def says_personal(name: str) -> bool:
    return bool(_PERSONAL.search(_words(name)))


def says_protected(name: str) -> bool:
    return bool(_PROTECTED.search(_words(name)))


def says_borrower(name: str) -> bool:
    return bool(re.search("cust|client|member|borrower|user|person|客户|用户", name, re.IGNORECASE))
