"""Connected components, of cells and of pixels."""

import numpy as np

from app.jit import Array, at, inline, kernel


@inline
def _root(parents: Array, node: int) -> int:
    while parents[at(node)] != node:
        parents[at(node)] = parents[at(parents[at(node)])]
        node = parents[at(node)]
    return node


@inline
def _join(parents: Array, one: int, other: int) -> None:
    one, other = _root(parents, one), _root(parents, other)
    parents[max(one, other)] = min(one, other)


@inline
def _number(parents: Array) -> int:
    """Replace each parent by its component's number, and count the components. Parents precede their children."""
    found = 0
    for node in range(len(parents)):
        if parents[node] == node:
            parents[node] = found
            found += 1
        else:
            parents[node] = parents[at(parents[node])]
    return found


@kernel("(boolean[:, ::1], boolean[:, ::1])")
def label(across: Array, down: Array) -> Array:
    """Number the components of a grid from 0, given which places are joined to the next one across and down."""
    rows, columns = across.shape[0], down.shape[1]
    parents = np.empty(rows * columns, np.int32)
    for y in range(rows):
        for x in range(columns):
            node = y * columns + x
            parents[node] = parents[node - 1] if x and across[y, x - 1] else node
            if y and down[y - 1, x] and parents[node] != parents[node - columns]:
                _join(parents, node, node - columns)
    _number(parents)
    return parents.reshape(rows, columns)


@kernel("(boolean[:, ::1],)")
def boxes(mask: Array) -> Array:
    """For each component of a mask, corners included: left, top, right, bottom (as in a slice) and area."""
    height, width = mask.shape
    most = 0
    for y in range(height):
        line = mask[y]
        most += line[0]
        for x in range(width - 1):
            most += line[x + 1] > line[x]
    runs, parents = np.empty((most, 3), np.int32), np.empty(most, np.int32)  # a run is a row, a start and a stop
    found = above = 0
    for y in range(height):
        x = 0
        while x < width:
            if mask[y, at(x)]:
                start = x
                while x < width and mask[y, at(x)]:
                    x += 1
                runs[found, 0], runs[found, 1], runs[found, 2], parents[found] = y, start, x, found
                while runs[above, 0] < y - 1 or (runs[above, 0] < y and runs[above, 2] < start):
                    above += 1
                touching = above
                while runs[touching, 0] < y and runs[touching, 1] <= x:
                    _join(parents, found, touching)
                    touching += 1
                found += 1
            x += 1
    result = np.zeros((_number(parents), 5), np.int32)
    for run in range(found):
        y, start, stop, box = runs[run, 0], runs[run, 1], runs[run, 2], result[parents[run]]
        if not box[4]:
            box[0], box[1] = start, y
        box[0], box[2], box[3], box[4] = min(box[0], start), max(box[2], stop), y + 1, box[4] + stop - start
    return result


@kernel("(int32[:, ::1],)")
def extents(labels: Array) -> Array:
    """For each label: its left, top, right and bottom, as in a slice."""
    result = np.zeros((labels.max() + 1, 4), np.int32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            box = at(labels[y, x])
            if not result[box, 3]:
                result[box, 0], result[box, 1] = x, y
            result[box, 0], result[box, 2], result[box, 3] = min(result[box, 0], x), max(result[box, 2], x + 1), y + 1
    return result
