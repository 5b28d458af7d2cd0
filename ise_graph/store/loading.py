"""Loading and dropping a corpus: through Bolt, or by replacing the local server's whole database."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

import numpy as np

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.settings import Settings
from ise_graph.options.jobs import Placing
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import BusyError, ExistsError, InputError
from ise_graph.server import LocalServer, admin
from ise_graph.store import publishing, sizing
from ise_graph.store.batches import in_lanes
from ise_graph.store.bulk import Import, holds_only
from ise_graph.store.connection import Connection
from ise_graph.store.content import Content
from ise_graph.store.edges import create_edges
from ise_graph.store.meanings.upkeep import carry_over
from ise_graph.store.model import TARGETS, Ids
from ise_graph.store.records import RETIRED, STAGING, CorpusRecord, check_name
from ise_graph.store.replacing import delete_corpus, finish_swap, refuse_attached, swap, swap_pending
from ise_graph.store.runs import read_snapshot, read_tally, write_tally
from ise_graph.store.sources import Links, compare_links, relink
from ise_graph.store.stored import Store, StoredCorpus, Written
from ise_graph.store.writer import Writer, locked

_FEWEST_TO_DROP = 300_000  # relationships: Bolt deletes fewer in less time than a restart takes
_CSV_BYTES = 20  # for each relationship
_PATIENCE_SECONDS = 30  # for readers to leave, once a replacement is ready
_GIVING_WAY = "The local server is in use, so this load goes through Bolt, which is slower."


class Load:
    """A corpus on its way in. ``links`` has the user's nodes that the documents came from.

    There must be room for vectors of ``vector_size`` too.
    """

    lasting = False  # whether this content is stored whole, so that a job that is cut now can take it up

    def __init__(
        self,
        store: Store,
        name: str,
        labeled: LabeledCorpus,
        how: Placing,
        links: Links,
        vector_size: int | None = None,
    ) -> None:
        check_name(name)
        if not isinstance(labeled, LabeledCorpus):
            raise InputError(f"load needs what ise.recognize returns, not {type(labeled).__name__}.")
        self.store, self.name, self.how, self.links = store, name, how, links
        settings = Settings.of(labeled, how.window, how.min_count, how.min_edge_weight)
        self.content = Content(labeled, settings, how.compact)
        self.estimate = sizing.estimate_of(labeled, self.content.tokens, vector_size, how.compact)
        sizing.require_room(self.estimate, store.local.home if store.local else None)

    def may_be_stored(self) -> bool:
        """Whether a cut job may have loaded this very input."""
        name = STAGING + self.name if self.how.replace and self.store.find(self.name) else self.name
        return self.content.is_stored_in(self.store.find(name))

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """Gives the corpus whole, under its lock. A replacement takes the name when the block ends."""
        with ExitStack() as stack:
            writer = None
            try:
                writer = self.store.local and self._by_importer(self.store.local, stack)
            except BusyError:
                progress.log.info(_GIVING_WAY)
            yield writer or stack.enter_context(self.through_bolt())

    @contextmanager
    def through_bolt(self) -> Iterator[Writer]:
        """As ``writing``. What a cut command left is cleared away, or taken up if it is this input."""
        with locked(self.store.corpus(self.name)) as writer:
            finish_swap(writer)
            old, staging, how = writer.find(), writer.on(STAGING + self.name), self.how
            whole = bool(old and old.readable)
            if whole and not how.replace:
                if not (_may_resume(old, how) and self.content.is_stored_in(old)):
                    raise _name_taken(self.name)
                yield self._take_up(writer, f"{self.name!r} already holds this input")
                return
            # Nodes without a Corpus node are what is left when a user deletes that by hand.
            if not how.replace and old is None and len(writer.node_ids("senses", "documents")):
                raise _name_taken(self.name)
            if not how.detach:
                refuse_attached(writer)
            if whole and how.resume and self.content.is_stored_in(staging.find()):
                yield self._take_up(staging, f"The replacement of {self.name!r} is already loaded")
            else:
                if staging.find():
                    delete_corpus(staging)
                if not whole:
                    delete_corpus(writer)
                yield self._create(staging if whole else writer.on(self.name))
            if whole:
                if not how.detach:
                    refuse_attached(writer)  # again, as the load may have taken hours
                swap(writer)

    def _take_up(self, writer: Writer, notice: str) -> Writer:
        """The documents that a cut job loaded may since have come from another source, or other nodes."""
        progress.log.info(f"{notice}; going on to train it.")
        writer.update(columns=self.content.corpus()["columns"])
        relink(writer, compare_links(writer, self.links))
        publishing.finish_switch(writer)
        return writer

    def _create(self, writer: Writer) -> Writer:
        content = self.content

        def create(kind: str) -> Ids:
            batches = in_lanes(
                lambda batch: writer.create_nodes(kind, batch[1], task), content.properties(kind)
            )
            return np.array([node for batch in batches for node in batch], np.int64)

        if not content.compact:
            sizing.offer_compact(self.estimate)
        writer.write("corpus/create", properties=content.corpus())
        with progress.task("Writing nodes", total=sum(content.counts.values())) as task:
            ids = {kind: create(kind) for kind in content.counts}
        with progress.task("Writing edges", total=self.estimate.relationships) as task:
            for type, rows, weights in content.edges():
                create_edges(writer, type, weights, ids["senses"][rows], ids[TARGETS[type]], task.advance)
        relink(writer, compare_links(writer, self.links))
        writer.update(state="ready", **content.sizes)
        writer.written, self.lasting = Written(content.labeled, content.vocabulary, ids), True
        return writer

    def _by_importer(self, server: LocalServer, stack: ExitStack) -> Writer | None:
        """None, with nothing changed, if Bolt has to do it."""
        store, job, name, detach = self.store, self.estimate, self.name, self.how.detach
        room = sizing.free_disk(server.home) - job.disk - _CSV_BYTES * job.relationships
        if job.import_seconds >= job.load_seconds or room <= 0:
            return None
        if store.is_new():  # imported before its first start
            return self._import_in_place(server, server.is_new, stack)
        stored = store.corpus(name)
        old = stored.find()
        if not holds_only(store.connection, name, detach=detach) or swap_pending(stored):
            return None

        def expendable() -> bool:
            # Without a Corpus node, nodes of this name may be ones that the user means to keep.
            now = stored.find()
            same = (now and (now.uid, now.readable)) == (old and (old.uid, old.readable))
            return same and holds_only(store.connection, name if old else None, detach=detach)

        if not (old and old.readable):
            return self._import_in_place(server, expendable, stack)
        return (
            stack.enter_context(self._import_beside(stored, server, expendable)) if self.how.replace else None
        )

    def _import_in_place(
        self, server: LocalServer, expendable: Callable[[], bool], stack: ExitStack
    ) -> Writer:
        with server.reserved():
            with admin.replacing(server, expendable):
                imported = Import(server, self.name, self.content, self.estimate.relationships)
            imported.fill(
                writer := stack.enter_context(locked(self.store.corpus(self.name), with_schema=False))
            )
        self.lasting = True
        return writer

    @contextmanager
    def _import_beside(
        self, stored: StoredCorpus, server: LocalServer, expendable: Callable[[], bool]
    ) -> Iterator[Writer]:
        """The replacement is finished on a second server, while the first goes on answering."""
        with admin.beside(server) as second:
            with locked(stored):
                imported = Import(server, self.name, self.content, self.estimate.relationships)
                with _opened(second, self.name) as aside, locked(aside, with_schema=False) as writer:
                    imported.fill(writer)
                    yield writer
            second.stop()
            with suppress(BusyError):
                admin.take_over(server, expendable, _PATIENCE_SECONDS)
                return
            progress.log.info(_GIVING_WAY)
            with self.through_bolt() as writer, _opened(second, self.name) as aside:
                _copy_results(aside, writer)


def refuse_taken(store: Store, name: str, how: Placing) -> None:
    """A load refuses the name too, but only after the identities were found, which can be slow."""
    old = store.find(name)
    if old and old.readable and not (how.replace or _may_resume(old, how)):
        raise _name_taken(name)
    if old and how.replace and old.meanings:
        progress.log.warning(
            f"The stored meanings of {name!r}, and the names that you gave them, go with the old corpus."
        )


def _may_resume(record: CorpusRecord | None, how: Placing) -> bool:
    """Whether a corpus may be the work of a job that was cut before its vectors and meanings were stored."""
    return bool(record and how.resume and (record.copied_run is None or record.meanings_wanted))


def _name_taken(name: str) -> ExistsError:
    return ExistsError(
        f"The corpus {name!r} exists. Choose another name, use {option('replace', True)} to load it anew, or "
        f"`ise embed {shlex.quote(name)}` to train it again."
    )


def drop(store: Store, name: str, detach: bool) -> None:
    """``name`` may be that of a replacement which was left behind."""
    own = store.corpus(name.removeprefix(STAGING).removeprefix(STAGING) if isinstance(name, str) else name)
    if not swap_pending(own):
        _ = own.on(name).record  # before the lock, so that a wrong name writes nothing
    if store.local and name == own.name and own.read("bulk/relationships")[0]["total"] >= _FEWEST_TO_DROP:
        only = partial(holds_only, store.connection, name, detach=detach)
        with suppress(BusyError), admin.replacing(store.local, only):  # by an empty database
            return
    with locked(own) as writer:
        finish_swap(writer)
        if name == RETIRED + own.name:
            return
        _ = (doomed := writer.on(name)).record
        if not detach:
            refuse_attached(doomed)
        if (staging := writer.on(STAGING + name)).find():
            delete_corpus(staging)
        delete_corpus(doomed)


@contextmanager
def _opened(server: LocalServer, name: str) -> Iterator[StoredCorpus]:
    with closing(Connection(server.start(), None, server.home)) as connection:
        yield StoredCorpus(connection, name)


def _copy_results(source: StoredCorpus, writer: Writer) -> None:
    """Give a corpus the vectors and meanings that its twin got, so that neither is computed twice."""
    if run := source.record.run:
        staged = publishing.stage(writer, read_snapshot(source, run))
        write_tally(writer, staged.run, read_tally(source, run) or {})
        publishing.switch(writer, staged)
    carry_over(source, writer)
    writer.update(meanings_wanted=source.record.meanings_wanted or None)
