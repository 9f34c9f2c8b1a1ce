"""The user's table: reading it, telling its rows apart, and searching it."""

from nbmetaal.pool.base import Pool
from nbmetaal.pool.numeric import MatrixPool, TablePool
from nbmetaal.pool.papers import PaperPool
from nbmetaal.pool.pictures import PicturePool
from nbmetaal.pool.prepare import prepare
from nbmetaal.pool.text import TextPool

__all__ = ["MatrixPool", "PaperPool", "PicturePool", "Pool", "TablePool", "TextPool", "prepare"]
