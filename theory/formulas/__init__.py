"""From what a user types to a sympy expression, and back.

- `symbols`: one symbol for each name.
- `notation`: respells typeset mathematics in Python's syntax.
- `syntax`: builds an expression from an allow-list of that syntax, within limits of size.
- `powers`: raises to a decimal power without stalling.
- `parsing`: `parse`, which joins those steps.
- `printing`: `show`, the way back.
- `arguments`: reads and checks the arguments of the public functions.
"""
