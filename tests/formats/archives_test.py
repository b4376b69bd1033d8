"""Archives as their own tools make them, and files that are not text."""

import bz2
import io
import json
import random
import struct
import subprocess
import tarfile
import unittest
import zipfile
import zlib

from tables import TableTest

TABLE = "k,v\n" + "".join(f"k{n % 7},{n}\n" for n in range(20_000))
SUM = "sum_v\n199990000\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stored.getvalue()


def bgzf_block(text):
    packed = zlib.compress(text, wbits=-15)
    header = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\6\0BC\2\0" + struct.pack(
        "<H", len(packed) + 25
    )
    return header + packed + struct.pack("<II", zlib.crc32(text), len(text))


def zstd_frame(text):
    """Every other one says how large it is."""
    size = [f"--stream-size={len(text)}"] * (text[0] % 2)
    return subprocess.check_output(["zstd", "-q", *size], input=text)


class CutArchives(TableTest):
    """Files of several units are read by several tasks."""

    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        rows = (
            f'{n},"{rng.randbytes(20).hex()}\n{n},,"\n'
            if n % 3
            else f"{n},{rng.random()}\n"
            for n in range(20_000)
        )
        self.table = "n,text\n" + "".join(rows)

    def archives(self, table):
        text = table.encode()
        pieces = [text[at : at + 60_000] for at in range(0, len(text), 60_000)]
        skipped = struct.pack("<II", 0x184D2A50, 1) + b"x"
        return {
            "t.csv.gz": b"".join(map(bgzf_block, [*pieces, b""])),
            "t.csv.zst": skipped.join(map(zstd_frame, pieces)),
            "t.csv.bz2": bz2.compress(text[:450_000], 1)
            + bz2.compress(text[450_000:], 1),
        }

    def test_every_row_is_read_once(self):
        for name, stored in self.archives(self.table).items():
            with self.subTest(name):
                done = self.group(
                    stored, "--split-size 64K --json --output o.csv --overwrite", name
                )
                result = json.loads(done.stdout)
                self.assertGreater(result["map"]["tasks"], 3)
                self.assertEqual(result["warnings"], [])
                self.assertTrue(self.read("o.csv") == self.table)

    def test_a_bad_row_has_its_line_and_damage_is_refused(self):
        table = self.table.replace("\n15000,", "\n15000,1,")
        line = table[: table.index("\n15000,")].count("\n") + 2
        options = "--split-size 64K --agg count"
        for name, stored in self.archives(table).items():
            with self.subTest(name):
                self.assert_refuses(stored, options, f"line {line}", name=name)
                options_past_it = options + " --skip-bad-records 99999"
                self.assert_refuses(
                    stored[:-40], options_past_it, "truncated", name=name
                )
                flipped = bytearray(stored)
                flipped[len(stored) // 2] ^= 1
                self.assert_refuses(
                    bytes(flipped), options_past_it, "damaged", name=name
                )


class Archives(TableTest):
    def test_each_is_read_whole_and_refused_when_cut_or_damaged(self):
        self.write("t.csv", TABLE)
        self.shell(
            "xz -k9 t.csv; lz4 -q t.csv t.csv.lz4; zstd -q --long=31 < t.csv > t.csv.zst"
        )
        self.write(
            "t.zip", zipped({"d/": "", "d/t.csv": TABLE, "__MACOSX/._t.csv": "x"})
        )
        self.write("stored.zip", zipped({"t.csv": TABLE}, zipfile.ZIP_STORED))
        for name in ["t.csv.xz", "t.csv.lz4", "t.csv.zst", "t.zip", "stored.zip"]:
            with self.subTest(name):
                whole = (self.folder / name).read_bytes()
                self.assert_gives(None, "--agg sum:v", SUM, name)
                self.assert_refuses(
                    whole[:-9], "--agg count", name, "truncated", name=name
                )
                middle = len(whole) // 2
                flipped = (
                    whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
                )
                self.assert_refuses(
                    flipped, "--agg count --skip-bad-records 99999", name, name=name
                )

    def test_a_long_window_that_fills_needs_its_memory(self):
        self.write("t.csv", "v\n" + "1\n" * 6_000_000)
        self.shell("zstd -q --long < t.csv > t.zst")
        self.assert_gives(None, "--agg count", "count\n6000000\n", "t.zst")
        self.assert_refuses(
            None, "--agg count --memory 16M", "--memory 256M", name="t.zst"
        )

    def test_other_files_are_refused_by_name_in_every_command(self):
        tar = io.BytesIO()
        with tarfile.open(fileobj=tar, mode="w:gz") as archive:
            archive.addfile(tarfile.TarInfo("t.csv"))
        for content, name in {
            zipped({"a.csv": "", "b.csv": ""}): "several files",
            zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""}): "workbook",
            tar.getvalue(): "tar archive",
            b"\x89LZO\x00\r\n\x1a\n": "LZO",
            b"ORC\n\x06\x12\x04\x08\x02P\x00\x00": "ORC",
            b"Obj\x01\x04\x14avro.codec": "Avro",
            random.Random(1).randbytes(3000): "is not text",
            bytes(3000): "is not text",
        }.items():
            with self.subTest(name):
                self.write("input", content)
                for command in [
                    "group input",
                    "run sort --input input --output o",
                    "streaming -input input -output o -mapper cat",
                ]:
                    self.assert_says(self.faro(command, status=1).stderr, "input", name)

    def test_text_may_hold_control_bytes_or_be_said_to_be_text(self):
        self.write("hive", "ORC\x01a\x02b\x01\\N\n" * 50)
        self.faro("run sort --input hive --output a")
        self.write("odd", bytes(range(14, 256)) + b"\n")
        self.faro("run sort --input odd --input-format text --output b")
        self.assertEqual(self.read("b/part-r-00000"), self.read("odd"))

    def test_a_codec_that_is_only_read_is_not_taken_for_plain_output(self):
        self.assert_refuses("k\n", "--output o.csv.xz", "does not write", status=2)


if __name__ == "__main__":
    unittest.main()
