"""The loops behind the smoothers.

`windows`     which rows a window holds
`orthogonal`  the fit that serves any window
`lepski`      that fit on nested windows
`one_pass`    the moments of one window on a line
`cells`       the moments of many
`hankel`      the fit from those moments
"""
