"""Where a model's files are: in a folder that the user names, or in the hub's cache."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, NotFoundError, ServerError
from ise_graph.runtime.machine import readable_size

WEIGHTS = "model.safetensors"
_WAY_OUT = "Name a model on the Hugging Face hub as 'owner/model', a folder that holds one, or 'corpus'."
_PATIENCE = 15  # seconds for the hub to answer


class MissingFileError(NotFoundError):
    """The model is there, but without this file."""


class UnavailableError(ServerError):
    """The model could not be downloaded."""


def is_folder(name: str) -> bool:
    return Path(name).is_absolute()


def resolve(name: str, revision: str | None) -> tuple[str, str, dict[str, Any]]:
    """A model's full name, its exact revision, and its configuration. A folder's revision is a digest."""
    folder = os.path.expanduser(name)  # noqa: PTH111 (pathlib raises for odd names, and these do not)
    if os.path.isdir(folder):  # noqa: PTH112
        name = str(Path(folder).resolve())
    elif is_folder(name) or name.startswith((".", "~")):
        raise NotFoundError(f"The encoder {name!r} is not a folder. {_WAY_OUT}")
    elif "@" in name:
        name, revision = name.rsplit("@", 1)
    path = fetch(name, revision, "config.json")
    try:
        config = json.loads(path.read_bytes())
        config["model_type"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"The encoder {name!r} has no usable config.json. {_WAY_OUT}") from error
    return name, _digest(path.parent) if is_folder(name) else path.parent.name, config


def fetch(name: str, revision: str | None, file: str) -> Path:
    """One of a model's files, which is downloaded unless the cache has it."""
    if is_folder(name):
        if not (path := Path(name, file)).is_file():
            raise MissingFileError(f"The encoder's folder {name} has no {file}. {_WAY_OUT}")
        return path
    import huggingface_hub as hub
    from huggingface_hub import errors

    try:
        if isinstance(known := hub.try_to_load_from_cache(name, file, revision=revision), str):
            return Path(known)
        older = hub.try_to_load_from_cache(name, "pytorch_model.bin", revision=revision)
        if known is not None or (file == WEIGHTS and isinstance(older, str)):  # known without a network
            raise MissingFileError(f"The encoder {name!r} has no {file}. {_WAY_OUT}")
        address = hub.hf_hub_url(name, file, revision=revision)
        size = hub.get_hf_file_metadata(address, timeout=_PATIENCE, retry_on_errors=True).size
        if file == WEIGHTS:
            progress.log.warning(f"Downloading the encoder {name} ({readable_size(size or 0)}), this once.")
        return Path(hub.hf_hub_download(name, file, revision=revision))
    except MissingFileError:
        raise
    except errors.GatedRepoError as error:
        raise NotFoundError(
            f"The encoder {name!r} is gated. Accept its terms on its page on the hub, and log in with "
            "`hf auth login` or set HF_TOKEN."
        ) from error
    except (errors.HFValidationError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        at = f" at the revision {revision!r}" if revision else ""
        raise NotFoundError(f"There is no encoder {name!r}{at}, or it is private. {_WAY_OUT}") from error
    except errors.RemoteEntryNotFoundError as error:
        raise MissingFileError(f"The encoder {name!r} has no {file}. {_WAY_OUT}") from error
    except Exception as error:  # the hub's client passes on whatever its transport raises
        reason = str(error).strip().partition("\n")[0].partition(". ")[0] or type(error).__name__
        raise UnavailableError(
            f"The encoder {name!r} could not be downloaded ({reason}). Check the disk and the network "
            "(HTTPS_PROXY, HF_ENDPOINT), or copy the hub's cache (HF_HOME) from a machine that has it. Or "
            f"give {option('encoder')} a folder that holds a model, or 'corpus', which needs no download."
        ) from error


def _digest(folder: Path) -> str:
    """Of the configuration, the tokenizer and samples of the weights, which take seconds to read whole."""
    digest = hashlib.sha256()
    for path in (folder / "config.json", *sorted(folder.glob("tokenizer*.json")), *folder.glob("vocab.txt")):
        digest.update(path.read_bytes())
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("pytorch_model*.bin")]):
        size = path.stat().st_size
        with path.open("rb") as file:
            for place in range(0, size, size // 256 + 1):
                file.seek(place)
                digest.update(file.read(4096))
    return digest.hexdigest()[:40]
