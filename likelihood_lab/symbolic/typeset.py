"""Write formulas in LaTeX."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter

from .stable import in_textbook_form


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
            "step": r"\mathbf{{1}}\left[{0} > 0\right]",
            "log_phi": r"\log\Phi\left({0}\right)",
            "where": r"\begin{{cases}} {1} & \text{{if }} {0} = 1 \\ "
            r"{2} & \text{{otherwise}} \end{{cases}}",
        }
        if expr.func.__name__ not in forms:
            return str(super()._print_Function(expr, exp))
        text = forms[expr.func.__name__].format(*map(self._print, expr.args))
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
    return str(_Printer(symbol, spaced).doprint(in_textbook_form(expression)))


def aligned(rows: list[tuple[str, str]]) -> str:
    """Equations, one under another."""
    body = r" \\[6pt] ".join(rf"{left} &= {right}" for left, right in rows)
    return rf"$$\begin{{aligned}} {body} \end{{aligned}}$$"
