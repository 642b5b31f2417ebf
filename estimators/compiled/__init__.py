"""Tools for the loops that numba compiles, which all stand in folders called `compiled`.

`jit`      compile a function, and keep the machine code on disk
`lanes`    vector arithmetic
`sorting`  a quick stable sort

Importing numba is slow, so a public function imports what needs it only when it is called.
"""
