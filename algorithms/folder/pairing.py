"""Pairs each label with its prediction, by their names."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..core.errors import GeoF1Error
from ..core.findings import Finding, note, warning
from ..core.parameters import Param
from . import wording
from .listing import JPEG, File

_WORD = re.compile(r"\d+|[^\W\d_]+")
_IMAGERY = re.compile(r"(?<![a-z])(sat|imgs?|(jpeg)?images?|imagery|rgb|leftimg8bit)(?![a-z])", re.IGNORECASE)
_PREDICTION = re.compile(r"(?<![a-z])(preds?|predicted|predictions?)(?![a-z])", re.IGNORECASE)
_PADDING = re.compile(r"(?<!\d)(?<!\d[.,])0+(?=\d)")
_PROBES, _MOST_PATTERNS = 48, 64


class Pair(NamedTuple):
    map: File
    label: File


@dataclass(frozen=True)
class Pairing:
    pairs: list[Pair]
    findings: list[Finding]


class Pattern(NamedTuple):
    """What stands before and after the id in the names of one sort of file."""

    prefix: str = ""
    suffix: str = ""

    def __str__(self) -> str:
        return f"{self.prefix}*{self.suffix}"

    def ids(self, names: Iterable[str]) -> dict[str, str]:
        """The names that fit, by their ids."""
        prefix, suffix = self
        fitting = (name for name in names if name.startswith(prefix) and name.endswith(suffix))
        return {key: name for name in fitting if (key := name[len(prefix) : len(name) - len(suffix)])}


def pair_files(maps: list[File], labels: list[File]) -> Pairing:
    """Every label must have exactly one prediction. Images, and predictions without a label, are left out."""
    maps, labels = _apart(maps, labels)
    sides = [_without_images(files) for files in (maps, labels)]
    images = [file for files, kept in zip((maps, labels), sides) if kept is not files for file in {*files} - {*kept}]
    by_path = any(len({_fold(file.stem) for file in files}) < len(files) for files in sides)
    if by_path and (lost := _in_unpredicted_subfolders(*sides)):
        raise GeoF1Error(wording.NO_PREDICTION(count=len(lost), files=_names(lost)))
    map_files, label_files = _unpadded([_by_name(files, by_path=by_path) for files in sides])
    is_plain = map_files.keys() == label_files.keys()
    map_pattern, label_pattern = (Pattern(), Pattern()) if is_plain else _best_patterns(map_files, label_files)
    map_names, label_names = map_pattern.ids(map_files), label_pattern.ids(label_files)
    pairs = {
        key: Pair(map_files.pop(map_names[key]), label_files.pop(name))
        for key, name in label_names.items()
        if key in map_names
    }
    if not pairs:
        raise GeoF1Error(wording.NO_PAIRS(maps=_names(maps[:3]), labels=_names(labels[:3])))
    example = next(iter(pairs.values()))
    images += _take_images(label_files, label_pattern, pairs, example.label, Param.REFERENCE_FOLDER)
    if map_pattern != label_pattern:  # a prediction with its label's very name is the one that is meant
        images += _take_images(map_files, map_pattern, pairs, example.map, Param.INPUT_FOLDER)
    if label_files:
        raise GeoF1Error(wording.NO_PREDICTION(count=len(label_files), files=_names(label_files.values())))
    findings = []
    if map_files:
        findings.append(warning(wording.NO_LABEL(count=len(map_files), files=_names(map_files.values()))))
    if images:
        findings.append(note(wording.IMAGES_SKIPPED(count=len(images), file=min(_names(images)))))
    if map_pattern != label_pattern:
        findings.append(note(wording.PAIRED_AS(map=example.map.name, label=example.label.name)))
    return Pairing(list(pairs.values()), findings)


def _names(files: Iterable[File]) -> list[str]:
    return [file.name for file in files]


def _fold(name: str) -> str:
    """macOS and others store accents differently."""
    return unicodedata.normalize("NFC", name).casefold()


def _apart(maps: list[File], labels: list[File]) -> tuple[list[File], list[File]]:
    """Give each file to one side, where one folder holds the other or they are the same."""
    roots = sorted((f"{maps[0].root}/", f"{labels[0].root}/"), key=len)
    if not roots[-1].replace("\\", "/").startswith(roots[0].replace("\\", "/")):
        return maps, labels
    map_paths, label_paths = ([file.path.replace("\\", "/") for file in files] for files in (maps, labels))
    shared = {*map_paths} & {*label_paths}
    if len(shared) < len(maps):
        return [file for file, path in zip(maps, map_paths) if path not in shared], labels
    if len(shared) < len(labels):
        return maps, [file for file, path in zip(labels, label_paths) if path not in shared]
    predictions = [file for file in maps if _PREDICTION.search(file.name)]
    if not 0 < len(predictions) < len(maps):
        raise GeoF1Error(wording.SAME_FILES())
    return _apart(predictions, labels)


def _without_images(files: list[File]) -> list[File]:
    """Leave out a JPEG, or a file in a folder such as images/, if another file has its name."""
    folders = set(filter(_IMAGERY.search, {file.subfolder for file in files}))
    if not folders and {file.extension.lower() for file in files}.isdisjoint(JPEG):
        return files
    outside = {file.stem for file in files if file.subfolder not in folders}
    lossless = {(file.subfolder, file.stem) for file in files if not file.is_jpeg}
    files = [file for file in files if not (file.subfolder in folders and file.stem in outside)]
    return [file for file in files if not (file.is_jpeg and (file.subfolder, file.stem) in lossless)]


def _by_name(files: Sequence[File], *, by_path: bool) -> dict[str, File]:
    """`by_path` makes subfolders part of the name, except those that all files are in, such as each scene's masks/."""
    names = [file.stem for file in files]
    if by_path:
        folders = {file.subfolder: file.subfolder.split("/") for file in files}
        common = set.intersection(*map(set, folders.values()))
        names = ["_".join([*(p for p in folders[file.subfolder] if p not in common), file.stem]) for file in files]
    names = list(map(_fold, names))
    by_name = dict(zip(names, files))
    if len(by_name) < len(files):
        uses = Counter(names)
        raise GeoF1Error(wording.SAME_NAME(files=[file.name for name, file in zip(names, files) if uses[name] > 1]))
    return by_name


def _unpadded(sides: list[dict[str, File]]) -> list[dict[str, File]]:
    """Without the zeros that numbers start with, unless those tell two files apart."""
    maps, labels = sides
    if labels.keys() <= maps.keys():
        return sides
    plain = [{_PADDING.sub("", name): file for name, file in files.items()} for files in sides]
    return plain if list(map(len, plain)) == list(map(len, sides)) else sides


def _in_unpredicted_subfolders(maps: list[File], labels: list[File]) -> list[File]:
    """The labels in rural/, if it repeats the names in urban/ and only that is among the predictions' subfolders."""
    of_maps, of_labels = (
        {name: set(_fold(name).split("/")) for name in {file.subfolder for file in files}} for files in (maps, labels)
    )
    shared = set.union(*of_maps.values()) - set.intersection(*of_labels.values())
    lost = [file for file in labels if shared.isdisjoint(of_labels[file.subfolder])]
    predicted = {(file.stem, file.extension) for file in {*labels} - {*lost}}
    return lost if any((file.stem, file.extension) in predicted for file in lost) else []


def _best_patterns(maps: dict[str, File], labels: dict[str, File]) -> tuple[Pattern, Pattern]:
    """The patterns of the predictions and of the labels that pair the most files which are no images."""
    map_patterns, probes = _common_patterns(_spread(maps)), _spread(labels)
    votes = Counter(
        (map_pattern, label_pattern)
        for label_pattern in _common_patterns(probes)
        for key in label_pattern.ids(probes)
        for map_pattern in map_patterns
        if map_pattern.prefix + key + map_pattern.suffix in maps and _are_affixes(map_pattern, label_pattern)
    )

    def rank(patterns: tuple[Pattern, Pattern]) -> tuple[bool, bool, int, int]:
        of_maps, of_labels = patterns
        return (
            _is_imagery(of_labels, labels),
            _is_imagery(of_maps, maps),
            -votes[patterns],
            len(f"{of_maps}{of_labels}"),
        )

    # A folder may hold more images than labels, so a fifth of the votes is enough to stand.
    most = max(votes.values(), default=0)
    return min(
        (patterns for patterns in votes if 5 * votes[patterns] >= most), key=rank, default=(Pattern(), Pattern())
    )


def _spread(names: Collection[str]) -> list[str]:
    """Some names from all over, in stretches, since the files of one chip follow each other."""
    ordered, stretch = list(names), _PROBES // 4
    step = max(len(ordered) // 4, stretch)
    return [name for start in range(0, len(ordered), step) for name in ordered[start : start + stretch]]


def _common_patterns(names: Sequence[str]) -> list[Pattern]:
    """The commonest ways to cut names before and after a word or number."""
    uses: Counter[Pattern] = Counter()
    for name in names:
        words = list(_WORD.finditer(name))
        starts, ends = {0, *(word.start() for word in words)}, {len(name), *(word.end() for word in words)}
        uses.update(Pattern(name[:start], name[end:]) for start in starts for end in ends if start < end)
    return sorted(uses, key=lambda pattern: (-uses[pattern], len(str(pattern)), pattern))[:_MOST_PATTERNS]


def _are_affixes(first: Pattern, second: Pattern) -> bool:
    """Not if the words next to the id are the same, or are numbers on both sides: those are part of the id."""
    before = [_WORD.findall(pattern.prefix)[-1:] for pattern in (first, second)]
    after = [_WORD.findall(pattern.suffix)[:1] for pattern in (first, second)]
    return not any(a and b and (a == b or (a[0] + b[0]).isdigit()) for a, b in (before, after))


def _is_imagery(pattern: Pattern, files: dict[str, File]) -> bool:
    """By a word such as “sat”, or because most are JPEG; the pattern * fits the other files too."""
    names = pattern.ids(_spread(files)).values()
    return bool(_IMAGERY.search(str(pattern))) or 3 * sum(files[name].is_jpeg for name in names) > len(names)


def _take_images(
    unpaired: dict[str, File], chosen: Pattern, ids: Collection[str], example: File, parameter: Param
) -> list[File]:
    """Remove the chips' images. Stops at any other sort of file that most chips have, since it could be meant."""
    images: list[File] = []
    for pattern in _common_patterns(_spread(unpaired)):
        names = pattern.ids(unpaired)
        beside = {name: unpaired[name] for key, name in names.items() if key in ids}
        if 2 * len(beside) <= len(ids):
            continue
        if not _is_imagery(pattern, beside):
            rival = next(iter(beside.values()))
            raise GeoF1Error(wording.SEVERAL_SORTS(parameter=parameter, first=example.name, second=rival.name))
        images += [unpaired.pop(name) for name in names.values() if name in beside or not chosen.ids([name])]
    return images
