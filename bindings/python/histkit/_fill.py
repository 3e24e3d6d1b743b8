"""The fill methods of Hist."""


class Fillable:
    _handle: int
