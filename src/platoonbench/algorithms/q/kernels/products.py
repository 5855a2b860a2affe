"""Matrix products for a handful of rows.

A recurrent step multiplies about 20 rows by one small matrix. BLAS repacks that matrix on every call, which
halves its speed there, and its rounding can depend on the other rows. This product does neither.
"""

from platoonbench.algorithms.q.kernels.strips import WIDTH, add_scaled, load, store
from platoonbench.arrays import Floats, Ints, compiled_kernel

BLOCK = 64  # rows computed together; their working set stays in cache


@compiled_kernel
def add_product(left: Floats, right: Floats, out: Floats, rows: int, depth: int) -> None:
    """`out[:rows] += left[:rows, :depth] @ right[:depth]`.

    It works in whole tiles: `left` and `out` need rows up to a multiple of 4, and `out` columns to one of WIDTH.
    """
    for column in range(0, out.shape[1], WIDTH):
        for tile in range((rows + 3) // 4):
            row = 4 * tile
            a, b = load(out, row, column), load(out, row + 1, column)
            c, d = load(out, row + 2, column), load(out, row + 3, column)
            for inner in range(depth):
                strip = load(right, inner, column)
                a, b = add_scaled(a, left[row, inner], strip), add_scaled(b, left[row + 1, inner], strip)
                c, d = add_scaled(c, left[row + 2, inner], strip), add_scaled(d, left[row + 3, inner], strip)
            store(out, row, column, a)
            store(out, row + 1, column, b)
            store(out, row + 2, column, c)
            store(out, row + 3, column, d)


@compiled_kernel
def linear(inputs: Floats, weight: Floats, bias: Floats, out: Floats, rows: int) -> None:
    for row in range(rows):
        for column in range(len(bias)):
            out[row, column] = bias[column]
    add_product(inputs, weight, out, rows, len(weight))


@compiled_kernel
def gather(source: Floats, index: Ints, out: Floats) -> None:
    for row in range(len(index)):
        origin = source[index[row]]
        for column in range(len(origin)):
            out[row, column] = origin[column]


@compiled_kernel
def scatter_add(rows: Floats, index: Ints, out: Floats) -> None:
    for row in range(len(index)):
        target = out[index[row]]
        for column in range(len(target)):
            target[column] += rows[row, column]
