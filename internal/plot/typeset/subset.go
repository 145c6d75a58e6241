package typeset

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"golang.org/x/image/font/sfnt"
)

// Subset gives a TrueType file with the outlines of only these glyphs, which keep their numbers. It has the tables
// that PDF asks for (ISO 32000-1, 9.9). The whole font would add 380 KB to each file.
func Subset(glyphs []sfnt.GlyphIndex) []byte {
	tables := readTables(dejavusans.TTF, "cvt ", "fpgm", "glyf", "head", "hhea", "hmtx", "loca", "maxp", "prep")
	outline := func(index sfnt.GlyphIndex) []byte { // this font's offsets take four bytes
		offsets := tables["loca"][4*int(index):]
		return tables["glyf"][binary.BigEndian.Uint32(offsets):binary.BigEndian.Uint32(offsets[4:])]
	}
	kept := map[sfnt.GlyphIndex]bool{}
	for pending := append([]sfnt.GlyphIndex{0}, glyphs...); len(pending) > 0; pending = pending[1:] {
		kept[pending[0]] = true
		pending = append(pending, components(outline(pending[0]))...)
	}
	const metricSize, metricCountAt, glyphCountAt = 4, 34, 4
	count := slices.Max(slices.Collect(maps.Keys(kept))) + 1
	var outlines, offsets, metrics []byte
	for index := range count {
		offsets = binary.BigEndian.AppendUint32(offsets, uint32(len(outlines)))
		metric := make([]byte, metricSize)
		if kept[index] {
			outlines = append(outlines, outline(index)...)
			copy(metric, tables["hmtx"][metricSize*int(index):])
		}
		metrics = append(metrics, metric...)
	}
	tables["glyf"], tables["hmtx"], tables["loca"] = outlines, metrics, binary.BigEndian.AppendUint32(offsets, uint32(len(outlines)))
	binary.BigEndian.PutUint16(tables["hhea"][metricCountAt:], uint16(count))
	binary.BigEndian.PutUint16(tables["maxp"][glyphCountAt:], uint16(count))
	return writeTables(tables)
}

// components lists the glyphs of which one such as é is made.
func components(outline []byte) (parts []sfnt.GlyphIndex) {
	const headerSize = 10
	const wideOffsets, oneScale, hasMore, twoScales, matrix = 0x01, 0x08, 0x20, 0x40, 0x80
	if len(outline) == 0 || int16(binary.BigEndian.Uint16(outline)) >= 0 {
		return nil
	}
	for rest := outline[headerSize:]; ; {
		flags, size := binary.BigEndian.Uint16(rest), 6
		parts = append(parts, sfnt.GlyphIndex(binary.BigEndian.Uint16(rest[2:])))
		if flags&hasMore == 0 {
			return parts
		}
		for flag, extra := range map[uint16]int{wideOffsets: 2, oneScale: 2, twoScales: 4, matrix: 8} {
			if flags&flag != 0 {
				size += extra
			}
		}
		rest = rest[size:]
	}
}

// A font file begins with a header, and then a record of the tag, checksum, offset and length of each table.
const fontHeaderSize, recordSize = 12, 16

// readTables gives copies.
func readTables(file []byte, tags ...string) map[string][]byte {
	tables, count := map[string][]byte{}, int(binary.BigEndian.Uint16(file[4:]))
	for record := range slices.Chunk(file[fontHeaderSize:][:count*recordSize], recordSize) {
		if tag := string(record[:4]); slices.Contains(tags, tag) {
			tables[tag] = slices.Clone(file[binary.BigEndian.Uint32(record[8:]):][:binary.BigEndian.Uint32(record[12:])])
		}
	}
	return tables
}

func writeTables(tables map[string][]byte) []byte {
	const adjustmentAt, wholeChecksum = 8, 0xb1b0afba
	clear(tables["head"][adjustmentAt:][:4])
	depth := bits.Len(uint(len(tables))) - 1 // of a binary search among the records
	var directory, contents []byte
	for _, field := range []int{1, 0, len(tables), recordSize << depth, depth, recordSize*len(tables) - recordSize<<depth} {
		directory = binary.BigEndian.AppendUint16(directory, uint16(field))
	}
	offsets := map[string]int{}
	for _, tag := range slices.Sorted(maps.Keys(tables)) {
		table := tables[tag]
		padded := append(table, make([]byte, -len(table)&3)...)
		offsets[tag] = fontHeaderSize + recordSize*len(tables) + len(contents)
		directory = append(directory, tag...)
		for _, field := range []uint32{checksum(padded), uint32(offsets[tag]), uint32(len(table))} {
			directory = binary.BigEndian.AppendUint32(directory, field)
		}
		contents = append(contents, padded...)
	}
	file := slices.Concat(directory, contents)
	binary.BigEndian.PutUint32(file[offsets["head"]+adjustmentAt:], wholeChecksum-checksum(file))
	return file
}

func checksum(padded []byte) (sum uint32) {
	for word := range slices.Chunk(padded, 4) {
		sum += binary.BigEndian.Uint32(word)
	}
	return sum
}
