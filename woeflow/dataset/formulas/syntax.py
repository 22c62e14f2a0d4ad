"""From a formula's text to sqlglot's syntax tree, letting through only the words and signs of the language."""

from collections.abc import Collection
from itertools import pairwise
from typing import ClassVar

from sqlglot import ParseError, Parser, TokenError, Tokenizer, exp
from sqlglot.tokens import Token, TokenType

from woeflow._utils.errors import did_you_mean
from woeflow.dataset.columns import match_column

MOST_LEVELS = 40
TOO_BIG = "The formula is too long or too deeply nested. Derive a part of it first, and use that part by its name."
FUNCTIONS = ("COALESCE", "LEAST", "GREATEST", "ABS", "LN", "months_between", "days_between")
_WORDS = {"AND", "OR", "NOT", "IS", "NULL", "IN", "BETWEEN", "CASE", "WHEN", "THEN", "ELSE", "END", "TRUE", "FALSE"}
_SIGNS = {"+", "-", "*", "/", "=", "==", "<>", "!=", "<", "<=", ">", ">=", "(", ")", ","}
_LANGUAGE = f"Use + - * /, comparisons, BETWEEN, IN, IS NULL, AND, OR, NOT, CASE, {', '.join(FUNCTIONS)}."
_REMEDY = "Look for a missing operator, value, bracket or END, and put a name with spaces or signs in double quotes."


class FormulaFault(Exception):
    """What is wrong and its remedy, and where: a place in the text, or a part of the syntax tree."""

    def __init__(self, message: str, where: int | exp.Expr) -> None:
        super().__init__(message)
        if not isinstance(where, int):  # Only names and constants know their place.
            part = where
            while not (starts := [each.meta["start"] for each in part.walk() if "start" in each.meta]) and part.parent:
                part = part.parent
            where = min(starts, default=0)
        self.place = where


class _Tokenizer(Tokenizer):
    IDENTIFIERS: ClassVar = ['"', "`"]
    COMMANDS: ClassVar = set()  # Or all that follows a first column named `show` would be one token.


def _is_word(token: Token) -> bool:
    quoted = token.token_type in (TokenType.STRING, TokenType.IDENTIFIER, TokenType.NUMBER)
    return not quoted and (token.token_type == TokenType.VAR or token.text[:1].isalpha())


def _tokens(text: str) -> list[Token]:
    """With a name such as `bureau.score` as one token."""
    tokenizer = _Tokenizer()
    try:
        found = tokenizer.tokenize(text)
    except TokenError:
        read = tokenizer.tokens[-1].end + 1 if tokenizer.tokens else 0
        raise FormulaFault(
            "A quote or a comment is left open. Close it; a quote inside text is written twice, as in 'O''Brien'.",
            len(text) - len(text[read:].lstrip()),
        ) from None
    tokens: list[Token] = []
    for token in found:
        last = tokens[-1] if tokens else None
        touches = last is not None and last.end + 1 == token.start and _is_word(last)
        if last and touches and (token.token_type == TokenType.DOT or last.text.endswith(".")):
            last.text, last.end, last.token_type = text[last.start : token.end + 1], token.end, TokenType.VAR
        else:
            tokens.append(token)
    return tokens


def _vet(token: Token, following: TokenType | None, columns: Collection[str]) -> None:
    """Refuses what the language lacks, and marks a name as one, so that a column may be called `limit` or `desc`."""
    word = token.text.upper()
    if token.token_type in (TokenType.STRING, TokenType.NUMBER, TokenType.IDENTIFIER) or word in _WORDS | _SIGNS:
        return
    if token.token_type == TokenType.SEMICOLON:
        raise FormulaFault("A formula is one expression. Remove the semicolon and all that follows it.", token.start)
    if word == "DATE" and following == TokenType.STRING:
        return
    if word == "SELECT" and not match_column(token.text, columns):
        raise FormulaFault("A formula sees one row and cannot hold a query. Add its result as a column.", token.start)
    if _is_word(token) and following == TokenType.L_PAREN:
        if word not in map(str.upper, FUNCTIONS):
            hint = did_you_mean(word, FUNCTIONS)
            raise FormulaFault(f"There is no function {token.text}.{hint} {_LANGUAGE}", token.start)
        # Under a name that sqlglot does not know, it leaves the arguments as they are written.
        token.token_type, token.text = TokenType.VAR, f"_{word.lower()}"
    elif token.token_type == TokenType.VAR or (_is_word(token) and match_column(token.text, columns)):
        token.token_type = TokenType.IDENTIFIER
    else:
        hint = did_you_mean(token.text, columns) if _is_word(token) else ""
        raise FormulaFault(f"{token.text} is no column, and no part of a formula.{hint} {_LANGUAGE}", token.start)


def _check_pairs(tokens: list[Token]) -> None:
    """sqlglot forgives a missing THEN, and blames the wrong place for a missing bracket or END."""
    closers = {TokenType.L_PAREN: TokenType.R_PAREN, TokenType.CASE: TokenType.END}
    closers |= {TokenType.WHEN: TokenType.THEN, TokenType.BETWEEN: TokenType.AND}
    opened: list[Token] = []
    for token in tokens:
        if token.token_type == TokenType.ELSE and not any(each.token_type == TokenType.CASE for each in opened):
            raise FormulaFault("This ELSE is in no CASE. Write CASE WHEN ... THEN ... ELSE ... END.", token.start)
        if token.token_type in closers:
            opened.append(token)
            if len(opened) > MOST_LEVELS:
                raise FormulaFault(TOO_BIG, token.start)
        elif opened and token.token_type == closers[opened[-1].token_type]:
            opened.pop()
    if opened:
        lacking = closers[opened[-1].token_type].name.replace("R_PAREN", "closing bracket")
        raise FormulaFault(f"This {opened[-1].text} has no {lacking}. Add it.", opened[-1].start)


def _check_commas(tokens: list[Token]) -> None:
    """sqlglot skips a missing value in a list."""
    for before, after in pairwise(tokens):
        pair = (before.token_type, after.token_type)
        is_gap = pair[0] in (TokenType.L_PAREN, TokenType.COMMA) and pair[1] in (TokenType.COMMA, TokenType.R_PAREN)
        if is_gap and TokenType.COMMA in pair:
            raise FormulaFault("A value is missing here. Add it, or remove the comma.", after.start)


def read_syntax(text: str, columns: Collection[str]) -> exp.Expr:
    tokens = _tokens(text)
    if not tokens:
        raise FormulaFault("The formula is empty. Write one, such as debt / income.", 0)
    for token, following in zip(tokens, [*(each.token_type for each in tokens[1:]), None], strict=True):
        _vet(token, following, columns)
    _check_pairs(tokens)
    _check_commas(tokens)
    try:
        (tree,) = Parser().parse(tokens, text)
    except ParseError as error:
        at = error.errors[0] if error.errors else {}
        place = next((each.start for each in tokens if (each.line, each.col) == (at.get("line"), at.get("col"))), 0)
        raise FormulaFault(f"The formula cannot be read here. {_REMEDY}", place) from None
    if tree is None:
        raise FormulaFault(f"The formula cannot be read. {_REMEDY}", 0)
    if alias := tree.find(exp.Alias):  # Two values in a row, to SQL, are a value and its name.
        raise FormulaFault(f"The formula cannot be read here. {_REMEDY}", alias.args["alias"])
    return tree


def refusal(part: exp.Expr) -> FormulaFault:
    return FormulaFault(f"A formula cannot hold this. {_LANGUAGE}", part)
