"""The functions of a log density that SymPy lacks. `numerics/operations.py` evaluates them."""

import sympy

# For `__init__.pyi` to pass on.
Expr, Matrix, Symbol = sympy.Expr, sympy.Matrix, sympy.Symbol
parts_of = sympy.preorder_traversal


class absolute(sympy.Function):
    """|u|, for a real u."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sign(self.args[0])


class larger(absolute):
    """max(a, b). It has the kink of |a − b|, so a search for `absolute` finds it too.

    Writing it with |a − b| would lose the digits of one beside a far greater other.
    """

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return (1 + sign(self.args[argindex - 1] - self.args[2 - argindex])) / 2


class smaller(larger):
    """min(a, b)."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return super().fdiff(3 - argindex)


class sign(sympy.Function):
    """The slope of |u|, taken as 0 at the kink."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.S.Zero


class step(sympy.Function):
    """1 where u > 0, and 0 elsewhere. Every comparison is written with it."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.S.Zero


class where(sympy.Function):
    """where(condition, a, b): a if the condition is 1, and b if it is 0."""
