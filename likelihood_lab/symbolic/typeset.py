"""Write formulas in LaTeX."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter

from .functions import step
from .stable import in_textbook_form

LONGEST_FRACTION = 16  # A number with a larger denominator was probably typed as a decimal.


class Indicator(sympy.Function):
    """1 where a comparison holds, and 0 elsewhere."""


def _comparison(u: sympy.Expr, relation: Any) -> Indicator:
    """Compare u with 0, with its negative terms on the right and any bare number last."""
    terms = sympy.Add.make_args(u)
    right = -sympy.Add(*(term for term in terms if term.could_extract_minus_sign()))
    test = relation(u + right, right, evaluate=False)
    turned = test.lhs.is_number or right.has(sympy.Symbol("x")) and not right.is_number
    return Indicator(test.reversed if turned else test)


def _with_comparisons(expression: Any) -> Any:
    """Put comparisons back in place of the steps that stand for them."""
    swap = {}
    for part in expression.atoms(step):
        u = part.args[0]
        swap[part], swap[1 - part] = _comparison(u, sympy.Gt), _comparison(u, sympy.Le)
        swap[1 - part - step(-u)] = _comparison(u, sympy.Eq)
        swap[part + step(-u)] = _comparison(u, sympy.Ne)
    return expression.xreplace(swap)


def _with_decimals(expression: Any) -> Any:
    long = (r for r in expression.atoms(sympy.Rational) if r.q > LONGEST_FRACTION)
    return expression.xreplace({r: sympy.Float(r) for r in long if not 10**12 % r.q})


class _Printer(LatexPrinter):
    def __init__(self, symbol: Callable[[str], str], spaced: bool) -> None:
        super().__init__({"mat_delim": "(", "mul_symbol": r" \, " if spaced else None})
        self._symbol = symbol

    def _print_Symbol(self, expr: sympy.Symbol, style: str = "plain") -> str:
        return "{" + self._symbol(expr.name) + "}"

    def _as_ordered_terms(self, expr: sympy.Expr, order: str | None = None) -> list[sympy.Expr]:
        terms = super()._as_ordered_terms(expr, order)  # x − μ reads better than −μ + x.
        return sorted(terms, key=lambda term: term.could_extract_minus_sign())

    def _print_Float(self, expr: sympy.Float) -> str:
        return str(super()._print_Float(sympy.Float(f"{float(expr):.12g}")))

    def _print_Function(self, expr: Any, exp: str | None = None) -> str:
        forms = {
            "loggamma": r"\log\Gamma\left({0}\right)",
            "absolute": r"\left|{0}\right|",
            "larger": r"\max\left({0}, {1}\right)",
            "smaller": r"\min\left({0}, {1}\right)",
            "log_phi": r"\log\Phi\left({0}\right)",
        }
        if expr.func.__name__ not in forms:
            return str(super()._print_Function(expr, exp))
        text = forms[expr.func.__name__].format(*map(self._print, expr.args))
        return rf"\left({text}\right)^{{{exp}}}" if exp else text

    def _print_Indicator(self, expr: Any, exp: str | None = None) -> str:
        return rf"\mathbf{{1}}\left[{self._print(expr.args[0])}\right]"

    def _print_where(self, expr: Any, exp: str | None = None) -> str:
        test, yes, no = expr.args
        test = test.args[0] if isinstance(test, Indicator) else sympy.Eq(test, 1, evaluate=False)
        text = (
            rf"\begin{{cases}} {self._print(yes)} & \text{{if }} {self._print(test)} \\ "
            rf"{self._print(no)} & \text{{otherwise}} \end{{cases}}"
        )
        return rf"\left({text}\right)^{{{exp}}}" if exp else text

    def _print_polygamma(self, expr: Any, exp: str | None = None) -> str:
        name = ["digamma", "trigamma", "tetragamma"][int(expr.args[0])]
        text = rf"\operatorname{{{name}}}\left({self._print(expr.args[1])}\right)"
        return f"{text}^{{{exp}}}" if exp else text


def latex(expression: Any, symbol: Callable[[str], str]) -> str:
    """A formula in LaTeX, with `symbol` giving each name's form. A 1 × 1 matrix is its entry."""
    if isinstance(expression, sympy.MatrixBase) and len(expression) == 1:
        expression = expression[0]
    # Names that are words would run together in a product.
    spaced = any(r"\mathrm" in symbol(each.name) for each in expression.free_symbols)
    readable = _with_decimals(_with_comparisons(in_textbook_form(expression)))
    return str(_Printer(symbol, spaced).doprint(readable))


def aligned(rows: list[tuple[str, str]]) -> str:
    """Equations, one under another."""
    body = r" \\[6pt] ".join(rf"{left} &= {right}" for left, right in rows)
    return rf"$$\begin{{aligned}} {body} \end{{aligned}}$$"
