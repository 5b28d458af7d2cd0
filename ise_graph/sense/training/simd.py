"""The gradient step of one batch, as explicit vector code that numba inlines.

The vectors are LLVM's generic ones, so this compiles for any CPU. The order of every sum is fixed
here, whatever the width of the registers. Plain loops are many times slower, since rows may alias.

A batch is an array of row addresses: ``BATCH`` senses, their ``BATCH`` partners (contexts or
identities), and then the negative senses that they share.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from ise_graph.sense.training.layout import BATCH, LINE

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument
_FLOAT, _INT32, _INT64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_MOST_PAIRED = 6  # negatives, each of which takes four of AVX-512's 32 registers
# The Padé approximant of tanh, in powers of x squared, and where it reaches 1.
_TANH_ABOVE, _TANH_BELOW = (1.0, 378.0, 17325.0, 135135.0), (28.0, 3150.0, 62370.0, 135135.0)
_TANH_LIMIT = 4.97


@intrinsic
def address(_: Any, array: Any) -> Any:
    """Where an array starts. The caller must keep the array alive."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, arguments[0]).data, _INT64)

    return types.int64(array), generate


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _Code(builder, LINE).prefetch(arguments[0])

    return types.void(types.int64), generate


@intrinsic
def read_uint32(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(_Code(builder, LINE).read(arguments[0], _INT32), _INT64)

    return types.int64(types.int64), generate


@intrinsic
def read_float32(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _Code(builder, LINE).read(arguments[0], _FLOAT)

    return types.float32(types.int64), generate


@intrinsic(prefer_literal=True)
def step(
    _: Any, negative: Any, lanes: Any, batch: Any, upcoming: Any, row_bytes: Any, rates: Any, scores: Any
) -> Any:
    """Update the rows of ``batch`` while fetching those of ``upcoming``. All but three are addresses.

    ``rates`` holds each edge's learning rate, then its rate against the negatives, then 1 if its partner
    learns or else 0. ``scores`` receives the dot products: ``BATCH`` for the edges, and for each negative.
    """
    if not isinstance(negative, types.IntegerLiteral) or not isinstance(lanes, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        batch, upcoming, row_bytes, rates, scores = arguments[2:]
        count, width = negative.literal_value, lanes.literal_value
        code = _Code(builder, LINE)
        sums = _multiply(code, count, width, batch, upcoming, row_bytes)
        gradients = _differentiate(code, count, sums, rates, scores)
        learns, start = code.at(rates, 2 * BATCH, 4), _INT64(0)
        # Where the registers allow, two lines at a time, and then the odd one.
        for floats in (2 * LINE, LINE) if width == LINE and count <= _MOST_PAIRED else (width,):
            stop = builder.and_(row_bytes, _INT64(-4 * floats))
            _update(_Code(builder, floats), count, batch, upcoming, (start, stop), gradients, learns)
            start = stop

    return types.void(negative, lanes, *[types.int64] * 5), generate


def _multiply(code: "_Code", negative: int, lanes: int, batch: Any, upcoming: Any, row_bytes: Any) -> Any:
    """Every dot product, as ``LINE`` partial sums."""
    builder = code.builder
    together = 2 if lanes == LINE else 1  # edges whose sums fit in the registers at once
    sums = code.scratch((1 + negative) * BATCH)
    totals = [
        [cgutils.alloca_once(builder, code.vector) for _ in range(1 + negative)] for _ in range(together)
    ]
    negatives = [code.row(batch, 2 * BATCH + k) for k in range(negative)]
    with code.loop(_INT64(BATCH), together) as (first, _):
        edges = [builder.add(first, _INT64(index)) for index in range(together)]
        senses = [code.row(batch, edge) for edge in edges]
        partners = [code.row(code.at(batch, BATCH, 8), edge) for edge in edges]
        wanted = [code.row(code.at(upcoming, BATCH, 8), edge) for edge in edges]
        for total in (total for edge_totals in totals for total in edge_totals):
            builder.store(code.constant(0), total)
        with code.loop(row_bytes, 4 * LINE) as (offset, _):
            shared = [code.load(row, offset) for row in negatives]
            for index in range(together):
                code.prefetch(builder.add(wanted[index], offset))
                partner = code.load(partners[index], offset)
                for total, other in zip(
                    totals[index], [code.load(senses[index], offset), *shared], strict=True
                ):
                    builder.store(code.fma(partner, other, builder.load(total)), total)
        for edge, edge_totals in zip(edges, totals, strict=True):
            for k, total in enumerate(edge_totals):
                code.store(builder.load(total), code.at(code.at(sums, k * BATCH, 4 * LINE), edge, 4 * LINE))
    return sums


def _differentiate(code: "_Code", negative: int, sums: Any, rates: Any, scores: Any) -> Any:
    """rate x (label - sigmoid(score)), for a whole batch in each vector."""
    builder = code.builder
    gradients = code.scratch(1 + negative)
    with code.loop(_INT64(1 + negative), 1) as (k, _):
        parts = code.at(sums, k, 4 * LINE * BATCH)
        score = code.sum_each([code.load(code.at(parts, edge, 4 * LINE)) for edge in range(BATCH)])
        code.store(score, code.at(scores, k, 4 * BATCH))
        positive = builder.icmp_signed("==", k, _INT64(0))
        # sigmoid(x) = 1/2 + tanh(x/2)/2
        label = builder.select(positive, code.constant(0.5), code.constant(-0.5))
        error = code.fma(code.tanh(builder.fmul(score, code.constant(0.5))), code.constant(-0.5), label)
        rate = code.load(builder.select(positive, rates, code.at(rates, BATCH, 4)))
        code.store(builder.fmul(error, rate), code.at(gradients, k, 4 * BATCH))
    return gradients


def _update(
    code: "_Code", negative: int, batch: Any, upcoming: Any, span: Any, gradients: Any, learns: Any
) -> None:
    """One slice of all rows at a time, so that the negatives and their changes stay in registers."""
    builder = code.builder
    with cgutils.for_range_slice(builder, span[0], span[1], _INT64(4 * code.vector.count)) as (offset, _):
        shared = [code.load(code.row(batch, 2 * BATCH + k), offset) for k in range(negative)]
        changes = [code.constant(0)] * negative
        for edge in range(BATCH):
            code.prefetch(builder.add(code.row(upcoming, edge), offset))
            sense_row, partner_row = code.row(batch, edge), code.row(batch, BATCH + edge)
            sense, partner = code.load(sense_row, offset), code.load(partner_row, offset)
            gradient = code.broadcast(code.at(gradients, edge, 4))
            code.store(code.fma(gradient, partner, sense), sense_row, offset)
            push = builder.fmul(gradient, sense)
            for k in range(negative):
                gradient = code.broadcast(code.at(gradients, (1 + k) * BATCH + edge, 4))
                push = code.fma(gradient, shared[k], push)
                changes[k] = code.fma(gradient, partner, changes[k])
            code.store(code.fma(code.broadcast(code.at(learns, edge, 4)), push, partner), partner_row, offset)
        for k, change in enumerate(changes):
            code.prefetch(builder.add(code.row(upcoming, 2 * BATCH + k), offset))
            row = code.row(batch, 2 * BATCH + k)
            code.store(builder.fadd(code.load(row, offset), change), row, offset)


class _Code:
    """Writes instructions on vectors of ``lanes`` floats. Addresses are 64-bit integers."""

    def __init__(self, builder: Any, lanes: int) -> None:
        self.builder, self.vector = builder, ir.VectorType(_FLOAT, lanes)

    def loop(self, stop: Any, stride: int) -> Any:
        return cgutils.for_range_slice(self.builder, _INT64(0), stop, _INT64(stride))

    def scratch(self, vectors: int) -> Any:
        memory = cgutils.alloca_once(self.builder, self.vector, size=vectors)
        memory.align = 4 * LINE
        return self.builder.ptrtoint(memory, _INT64)

    def at(self, address: Any, index: Any, item_bytes: int) -> Any:
        index = _INT64(index) if isinstance(index, int) else index
        return self.builder.add(address, self.builder.mul(index, _INT64(item_bytes)))

    def read(self, address: Any, kind: Any) -> Any:
        return self.builder.load(self.builder.inttoptr(address, kind.as_pointer()), align=4, typ=kind)

    def row(self, batch: Any, index: Any) -> Any:
        return self.read(self.at(batch, index, 8), _INT64)

    def load(self, address: Any, offset: Any = _INT64(0)) -> Any:  # noqa: B008
        return self.read(self.builder.add(address, offset), self.vector)

    def store(self, value: Any, address: Any, offset: Any = _INT64(0)) -> None:  # noqa: B008
        pointer = self.builder.inttoptr(self.builder.add(address, offset), self.vector.as_pointer())
        self.builder.store(value, pointer, align=4)

    def prefetch(self, address: Any) -> None:
        """Fetch the lines that a vector at ``address`` would cover."""
        for line in range(0, self.vector.count, LINE):
            pointer = self.builder.inttoptr(self.at(address, line, 4), cgutils.voidptr_t)
            self._call("llvm.prefetch.p0", ir.VoidType(), pointer, _INT32(0), _INT32(3), _INT32(1))

    def constant(self, value: float) -> Any:
        return self.vector([float(value)] * self.vector.count)

    def broadcast(self, address: Any) -> Any:
        first = self.builder.insert_element(self.constant(0), self.read(address, _FLOAT), _INT32(0))
        return self._shuffle(first, first, [0] * self.vector.count)

    def fma(self, left: Any, right: Any, plus: Any) -> Any:
        return self._call(f"llvm.fmuladd.v{self.vector.count}f32", self.vector, left, right, plus)

    def sum_each(self, vectors: Sequence[Any]) -> Any:
        """Lane ``i`` of the result is the sum of the lanes of ``vectors[i]``."""
        half = self.vector.count // 2
        while half:
            low = [lane for lane in range(2 * self.vector.count) if not lane & half]
            high = [lane + half for lane in low]
            vectors = [
                self.builder.fadd(self._shuffle(left, right, low), self._shuffle(left, right, high))
                for left, right in zip(vectors[::2], vectors[1::2], strict=True)
            ]
            half //= 2
        return vectors[0]

    def tanh(self, x: Any) -> Any:
        """Within 0.0001 of the true value."""
        builder = self.builder
        for comparison, limit in ((">", self.constant(_TANH_LIMIT)), ("<", self.constant(-_TANH_LIMIT))):
            x = builder.select(builder.fcmp_ordered(comparison, x, limit), limit, x)
        square = builder.fmul(x, x)
        above, below = (self._polynomial(square, terms) for terms in (_TANH_ABOVE, _TANH_BELOW))
        return builder.fdiv(builder.fmul(x, above), below)

    def _polynomial(self, x: Any, terms: Sequence[float]) -> Any:
        value = self.constant(terms[0])
        for term in terms[1:]:
            value = self.fma(value, x, self.constant(term))
        return value

    def _shuffle(self, left: Any, right: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(left, right, ir.VectorType(_INT32, len(lanes))(lanes))

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)
