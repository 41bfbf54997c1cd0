"""A file's bytes as text."""

import codecs
import io
import re
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse

import chardet

from id3.data.files.source import Source
from id3.support import limits
from id3.support.errors import InputError, build_message, quote

_BAD_BYTE = re.compile("[\udc80-\udcff]")
# Code pages that a lone é is mistaken for. They can still be named.
_LOOK_ALIKES = ("cp874", "tis-620", "cp1257", "cp1258")
_WITHOUT_POUNDS = ("cp1250", "cp1251", "koi8-r", "koi8-u")
_SIGN = "[ck]?m[²³]|[€¢£¥§°±µº¼½¾×][A-Za-z]?".encode("cp1252")
_LONE_SIGN = re.compile(rb"(?<![A-Za-z\x80-\xff])(%b)(?![A-Za-z\x80-\xff])" % _SIGN)
_SAMPLE_BYTES = 2**16


@dataclass(frozen=True)
class Text:
    source: Source
    codec: str
    notes: list[str]

    @staticmethod
    def of(source: Source, named: str | None) -> "Text":
        """In the encoding that the user named, or else the one that chardet finds."""
        encoding = named or _detect_encoding(source)
        try:
            codec = codecs.lookup(encoding).name.removesuffix("-sig")
            "a".encode(codec)  # refuses codecs that are not for text
        except LookupError:
            raise InputError(
                f"{quote(encoding)} is not a known text encoding. Try utf-8 or cp1252."
            ) from None
        guess = build_message(
            (
                "The file was read with the text encoding {}. If some letters look "
                "wrong, choose another encoding with {encoding}."
            ),
            encoding,
        )
        return Text(source, codec, [] if named or codec.startswith("utf") else [guess])

    @property
    def name(self) -> str:
        return self.source.name

    def lines(self, longest: int = limits.LINE_CHARACTERS) -> Generator[str, None, None]:
        for number, line in enumerate(self.pieces(longest), 1):
            if len(line) == longest:
                fault = (
                    f"is too long. The limit is {longest:,} characters. Check that the file "
                    "has one row on each line."
                )
                raise InputError(f"{self.name}, line {number} {fault}")
            if "\0" in line:
                fault = (
                    "{} holds a NUL character (a zero byte). Remove that character. If the "
                    "file is encoded as UTF-16, use {encoding} instead."
                )
                raise InputError(
                    build_message(fault, f"{self.name}, line {number}", encoding="utf-16-le")
                )
            if not line.isascii() and _BAD_BYTE.search(line):
                raise self._misread(f"{self.name}, line {number}")
            yield line

    def pieces(self, longest: int) -> Generator[str, None, None]:
        """The lines, unchecked, and with each long one cut into several."""
        with self.source.open() as stream:
            codec = "utf-8-sig" if self.codec == "utf-8" else self.codec
            # Bad bytes are let through, so that the message can give their line.
            text = io.TextIOWrapper(stream, codec, "surrogateescape", newline="")
            try:
                yield from iter(partial(text.readline, longest), "")
            except UnicodeError:
                raise self._misread(self.name) from None

    def _misread(self, place: str) -> InputError:
        fault = (
            "{} is not valid {} text. Give the correct encoding with {encoding}, or "
            "save the file again as UTF-8."
        )
        return InputError(build_message(fault, place, self.codec))


def _detect_encoding(source: Source) -> str:
    with source.open() as stream:
        blocks = iter(partial(stream.read, _SAMPLE_BYTES), b"")
        block = next(filterfalse(bytes.isascii, blocks), b"") + stream.readline(_SAMPLE_BYTES)
    # Plain ASCII says nothing of the language, and nor does a sign outside a word, as in £11.
    sample = b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    has_pounds = "£".encode("cp1252") in _LONE_SIGN.findall(sample)
    encoding = chardet.detect(
        _LONE_SIGN.sub(b" ", sample),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_LOOK_ALIKES + _WITHOUT_POUNDS if has_pounds else _LOOK_ALIKES,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{source.name} is not text, a workbook or a Parquet file, so id3 cannot "
            "read it. Save the table as CSV."
        )
    return encoding
