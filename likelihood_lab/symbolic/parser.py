"""Read a formula as a student types it. The text is parsed as mathematics and never run.

From the loosest binding to the tightest: ``a if c else b``, comparisons, sums, products, a leading
sign, powers, and the factorial. `_Reader` has one method for each.
"""

import math
import re
from collections.abc import Callable, Collection
from typing import Any

import sympy

from ..errors import ModelError
from . import hints
from .functions import absolute, where
from .notation import Token, is_function, tokens
from .rewrite import guarded
from .taming import COSTLY, NOT_FINITE, refuse_costly_argument, tamed
from .vocabulary import ARITHMETIC, BORROWED, COMPARISONS, CONSTANTS, FUNCTIONS, power

MAX_LENGTH = 1000
MAX_DEPTH = 25
CLOSERS = {"(": ")", "[": "]", "{": "}"}


def parse(text: str, names: Collection[str]) -> sympy.Expr:
    """Turn `text` into a SymPy expression in the symbols `names`, or raise ModelError."""
    if not isinstance(text, str) or not text.strip():
        raise ModelError(f'A formula is text such as "log(rate) - rate*x", not {text!r}.')
    if len(text) > MAX_LENGTH:
        raise ModelError(f"The formula has {len(text)} characters; the limit is {MAX_LENGTH}.")
    try:
        if re.search("[0-9][¼-¾⅐-⅞]", text):
            raise _Unreadable("write a mixed number as a decimal, as in 1.5")
        return guarded(_Reader(tokens(text, names), names).whole())
    except (_Unreadable, ModelError) as error:
        hint = hints.foreign(text) or hints.brackets(text) or hints.trailing_condition(text)
        if not hint and isinstance(error, ModelError):
            raise
        raise ModelError(f"The formula {text!r} cannot be read: {hint or error}.") from None
    except (ArithmeticError, TypeError, ValueError):  # from SymPy, at a pole or past all bounds
        raise ModelError(NOT_FINITE) from None


class _Unreadable(Exception):
    """Its argument is the hint."""


class _Reader:
    def __init__(self, tokens: list[Token], names: Collection[str]) -> None:
        self.tokens, self.names = tokens, names
        self.position = self.depth = 0
        self.in_bars = False  # whether the next | closes an absolute value
        self.loose_end = ""  # the ^, √ or function whose operand just ended without a bracket

    def whole(self) -> sympy.Expr:
        expression = self.choice()
        self.expect("")
        return expression

    def choice(self) -> Any:
        value = self.comparison()
        if not self.take("if"):
            return value
        condition = self.comparison()
        if not self.take("else"):
            raise _Unreadable("an if needs an else, as in a if x > 0 else b")
        return tamed(where(condition, value, self.nested(self.choice)))

    def comparison(self) -> Any:
        left, tests = self.sum(), []
        while sign := self.take(*COMPARISONS):
            right = self.sum()
            tests.append(COMPARISONS[sign](left, right))
            left = right
        return tamed(sympy.Mul(*tests)) if tests else left

    def sum(self) -> Any:
        value = self.product()
        while sign := self.take("+", "-"):
            value = tamed(ARITHMETIC[sign](value, self.product()))
        return value

    def product(self) -> Any:
        value, sign = self.signed(), "*"
        while True:
            if written := self.take("*", "/"):
                sign = written
            elif self.starts_a_factor():
                self.refuse_doubtful_product(sign)
            else:
                return value
            value = tamed(ARITHMETIC[sign](value, self.signed()))

    def signed(self) -> Any:
        if sign := self.take("+", "-"):
            value = self.nested(self.signed)
            return -value if sign == "-" else value
        return self.power()

    def power(self) -> Any:
        base = self.factorial()
        if not self.take("^"):
            return base
        exponent = self.nested(self.signed)
        whole_and_spaced = self.peek(-1).kind == "number" and self.peek().spaced
        if self.peek(-1).text not in CLOSERS.values() and not whole_and_spaced:
            self.loose_end = "^"
        return tamed(power(base, exponent))

    def factorial(self) -> Any:
        value = self.operand()
        return tamed(FUNCTIONS["factorial"](value)) if self.take("!") else value

    def operand(self) -> Any:
        token = self.peek()
        if token.kind == "number":
            self.take(token.text)
            number = int(token.text) if token.text.isdigit() else float(token.text)
            return tamed(sympy.Rational(repr(number)) if number < 1e300 else sympy.zoo)
        if token.text in CLOSERS:
            return self.listed(self.choice, most=1)[0]
        if self.take("|"):
            outer, self.in_bars = self.in_bars, True
            value = self.nested(self.choice)
            if not self.take("|"):
                raise _Unreadable("a | has no partner. Write |x| or abs(x)")
            self.in_bars = outer
            return tamed(absolute(value))
        if self.take("√"):
            return self.call("sqrt")
        if token.kind == "word" and self.take(token.text):
            return self.word(token.text)
        raise self.unexpected()

    def word(self, word: str) -> Any:
        known = word in self.names or word in CONSTANTS
        if self.peek().text in CLOSERS:
            if is_function(word) and not (known and (word in BORROWED or _is_letter(word))):
                return self.call(word)
            # a(x) looks like a function, and e(...) like one too; p(1 - p) can only be a product.
            lone = self.peek(2).text in (*CLOSERS.values(), ",", ";")
            if not known or lone or word in ("e", "E", "γ"):
                raise ModelError(hints.not_a_function(word, self.names))
        if known:
            return sympy.Symbol(word) if word in self.names else CONSTANTS[word]
        if word.lower() in FUNCTIONS and word.lower() not in ("gamma", "γ", "beta", "b"):
            return self.call(word)
        raise ModelError(hints.undeclared(word, self.names))

    def call(self, name: str) -> Any:
        start, bracketed = self.position, self.peek().text in CLOSERS
        if bracketed:
            pairs = name.lower() == "piecewise"
            arguments = self.listed((lambda: self.listed(self.choice)) if pairs else self.choice)
        else:
            arguments = [self.bare_argument(name)]
        commas = [self.is_decimal_comma(place) for place in range(start, self.position)]
        if any(commas) and len(arguments) > 2 and name.lower() not in ("where", "piecewise"):
            raise _Unreadable(hints.DECIMAL_COMMA)
        if name.lower() in COSTLY:
            refuse_costly_argument(name, arguments)
        try:
            return tamed((BORROWED.get(name) or FUNCTIONS[name.lower()])(*arguments))
        except ModelError:
            raise
        except (TypeError, ValueError):
            if any(commas):
                raise _Unreadable(hints.DECIMAL_COMMA) from None
            given = f"these {len(arguments)} arguments" if arguments[1:] else "this one argument"
            message = f"{name} cannot take {given}."
            if name in self.names:
                message += f" For a product, write {name}*(...)."
            elif name.lower() == "log":
                message += " It is the natural log; for base b, write log(x)/log(b)."
            raise ModelError(message) from None

    def bare_argument(self, name: str) -> Any:
        """The x of √x or log x, where it is plain how far the function reaches."""
        if self.peek().kind not in ("number", "word") and self.peek().text not in ("|", "√"):
            raise _Unreadable(f"{name} needs its argument in brackets right after it: {name}(x)")
        argument = self.nested(self.factorial)
        if self.peek().text in (["^"] if name == "sqrt" else ["^", "*", "/"]):
            raise _Unreadable(f"it is unclear how far {name} reaches. Write {name}(...)")
        self.loose_end = name
        return argument

    def listed(self, read: Callable[[], Any], most: float = math.inf) -> list[Any]:
        """What stands between a pair of brackets, split at commas."""
        opener = self.take(*CLOSERS)
        if not opener:
            raise self.unexpected()
        outer, self.in_bars = self.in_bars, False
        items = [self.nested(read)]
        while len(items) < most and self.take(",") and self.peek().text != CLOSERS[opener]:
            items.append(self.nested(read))
        self.expect(CLOSERS[opener])
        self.in_bars = outer
        return items

    def starts_a_factor(self) -> bool:
        """Whether a factor follows with no * before it. A number may be a power that slid down."""
        token = self.peek()
        if token.kind == "word":
            return token.text not in ("if", "else")
        return token.text in (*CLOSERS, "√") or (token.text == "|" and not self.in_bars)

    def refuse_doubtful_product(self, last_sign: str) -> None:
        before, factor = self.peek(-1).text, self.peek().text
        if factor == "|" and sum(token.text == "|" for token in self.tokens) % 2:
            raise _Unreadable("a | has no partner. Write |x| or abs(x)")
        if self.peek().spaced and self.peek(1).text in COMPARISONS:
            raise _Unreadable(hints.SUPPORT)
        if self.loose_end == "^":
            doubt = "in the power: a^(b*c) or a^b*c"
        elif self.loose_end:
            doubt = f"inside {self.loose_end}: {self.loose_end}(a*b) or {self.loose_end}(a)*b"
        elif last_sign == "/":
            doubt = "below the line: a/(b*c) or a/b*c"
        elif "e" not in self.names and (before == "e" or (factor, self.peek(1).text) == ("e", "-")):
            raise _Unreadable("the power of e seems to have slid down. Write e^(...) or exp(...)")
        else:
            return
        what = "the bracket" if factor in CLOSERS else factor
        raise _Unreadable(f"write products with * and brackets, to show whether {what} is {doubt}")

    def is_decimal_comma(self, place: int) -> bool:
        before, comma, after = (self.peek(place - self.position + step) for step in (-1, 0, 1))
        digits = before.text.isdigit() and after.text.isdigit()
        return digits and comma.text == "," and not after.spaced

    def nested(self, read: Callable[[], Any]) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ModelError(f"The formula is nested more than {MAX_DEPTH} levels deep.")
        value = read()
        self.depth -= 1
        return value

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self, *texts: str) -> str | None:
        """Pass the next token, if it is one of these."""
        text = self.peek().text
        if text not in texts:
            return None
        self.position, self.loose_end = self.position + 1, ""
        return text

    def expect(self, text: str) -> None:
        if self.take(text) is None:
            raise self.unexpected()

    def unexpected(self) -> _Unreadable:
        if self.is_decimal_comma(self.position):
            return _Unreadable(hints.DECIMAL_COMMA)
        return _Unreadable(hints.unexpected(self.peek(-1).text, self.peek().text))


def _is_letter(word: str) -> bool:
    """A declared b or γ is no function, but B(a, b) and Γ(a) are."""
    return len(word) == 1 and word.islower()
