"""Telling a format that a SAS user has defined, which names a column's codes, from those that SAS comes with."""

import re

from woeflow.io.statistical_dates import clock_of

_BUILT_IN = re.compile(
    r"(BEST[DX]?|COMMAX?|DOLLARX?|EUROX?|YEN|NUMX|NEGPAREN|PERCENTN?|FRACT|PVALUE|ODDSR|ROMAN|SSN|WORD[FS]|[DEFZ]"
    r"|NL(BEST|MNY|MNYI|MN[IL][A-Z]{3}|NUMI?|PCT[INP]?|PVALUE|TIME|TIMAP)"
    r"|BINARY|OCTAL|HEX|FLOAT|IEEER?|P?IBR?|PD|PK|RB|ZD|S370F[A-Z]+"
    r"|TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|([BE]|IS)8601(T[MXZ]|LZ)|)[\d.]*",
    re.IGNORECASE,
)


def is_user_defined(sas_format: str | None) -> bool:
    """Of a numeric column."""
    return not _BUILT_IN.fullmatch(sas_format or "") and not clock_of("SAS", sas_format)
