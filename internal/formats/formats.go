package formats

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/formats/market"
	"github.com/clrepl/clrepl/internal/formats/octave"
	"github.com/clrepl/clrepl/internal/formats/tabular"
)

// startBytes is how much of a file tells its format.
const startBytes = 1024

// format is a kind of file.
type format struct {
	name       string
	signatures []string                // what such a file starts with, where ? is any byte
	isStart    func(start string) bool // for starts that no signature describes; may be nil
	extensions string                  // those that mean it, where the bytes show no format
	keywords   string                  // that load takes for it
	read       func(source) (*data.Contents, error)
}

func (f format) load(s source) (*data.Contents, error) {
	if err := s.refuseOthers(f.name, f.keywords); err != nil {
		return nil, err
	}
	return f.read(s)
}

const tableKeywords = "sep decimal encoding header skip rows missing where text"

func formats() []format {
	refused := func(f format, way string) format {
		f.keywords, f.read = tableKeywords+" sheet", func(source) (*data.Contents, error) {
			return nil, fmt.Errorf("this is %s, which load does not read; %s", f.name, way)
		}
		return f
	}
	const toNumPy = `convert it in Python with numpy.save("x.npy", `
	isPNM := func(start string) bool { // a column may be called P2, so the sizes must follow
		return at(0, "P")(start) && regexp.MustCompile(`^(P[1-6]\s+(#.*\n\s*)*\d+ +\d+\s|P[4-6]\s[\d\s]+[\x00-\x08])`).MatchString(start)
	}
	return []format{
		{name: "a NumPy file", signatures: []string{npyMagic}, extensions: ".npy", keywords: "skip rows", read: readNpy},
		{name: "a zip archive", signatures: []string{"PK\x03\x04", "PK\x05\x06"}, extensions: ".npz", keywords: tableKeywords + " sheet", read: readArchive},
		{name: "a WAV file", signatures: []string{"RIFF????WAVE", "RIFX????WAVE", "RF64????WAVE"}, extensions: ".wav", read: readWAV},
		{name: "a picture", signatures: []string{"\x89PNG\r\n", "\xff\xd8\xff", "BM????\x00\x00\x00\x00"}, extensions: ".png .jpg .jpeg .bmp", read: readPicture},
		{name: "a TIFF picture", signatures: []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, extensions: ".tif .tiff", read: readTIFF},
		{name: "a Matrix Market file", isStart: market.IsStart, extensions: ".mtx", read: readMarket},
		{name: "an Octave file", isStart: octave.IsStart, read: readOctave},
		refused(format{name: "a MAT 7.3 file, which is HDF5", signatures: []string{"MATLAB 7.3 MAT-file"}}, `in MATLAB, save it again with the option "-v7"`),
		{name: "a MAT file", signatures: []string{"MATLAB 5.0 MAT-file"}, isStart: at(matHeaderBytes-4, "\x00\x01IM", "\x01\x00MI"), read: readMAT},
		refused(format{name: "Octave's own binary format", signatures: []string{"Octave-1-L", "Octave-1-B"}}, `in Octave, save it again with the option "-v7"`),
		refused(format{name: "an HDF5 or netCDF file", signatures: []string{"\x89HDF\r\n", "CDF\x01", "CDF\x02", "CDF\x05"}, isStart: at(512, "\x89HDF\r\n"), extensions: ".h5 .hdf5"},
			toNumPy+`h5py.File(path)["name"][:]), or with xarray`),
		refused(format{name: "a Parquet file", signatures: []string{"PAR1\x15", "PAR1\x19", "PAR1\x00"}, extensions: ".parquet"},
			`convert it in Python with pandas.read_parquet(path).to_csv("x.csv")`),
		refused(format{name: "a PGM, PPM or PBM picture", isStart: isPNM, extensions: ".pgm .ppm .pbm .pnm"}, "convert it to PNG, as with magick x.pgm x.png"),
		refused(format{name: "a GIF picture", signatures: []string{"GIF87a", "GIF89a"}}, "convert it to PNG, as with magick x.gif x.png"),
		refused(format{name: "an old or encrypted Excel file", signatures: []string{"\xd0\xcf\x11\xe0"}}, "save it as .xlsx with no password, or as CSV"),
	}
}

// agree reports whether a file's start and a signature are the same, as far as both go.
func agree(start, signature string) bool {
	for i := range min(len(start), len(signature)) {
		if start[i] != signature[i] && signature[i] != '?' {
			return false
		}
	}
	return true
}

func (f format) starts(start string) bool {
	isWhole := func(signature string) bool { return len(start) >= len(signature) && agree(start, signature) }
	return slices.ContainsFunc(f.signatures, isWhole) || f.isStart != nil && f.isStart(start)
}

// isCutSignature reports whether a whole file is a part of a signature. A line of text, such as "BMI\n", is none.
func isCutSignature(file string, all []format) bool {
	signatures := []string{gzipSignature}
	for _, f := range all {
		signatures = append(signatures, f.signatures...)
	}
	isLine := strings.Contains(file, "\n") && isText([]byte(file))
	return file != "" && !isLine && slices.ContainsFunc(signatures, func(signature string) bool { return agree(file, signature) })
}

// at tests a file's start for one of some marks at an offset.
func at(offset int, marks ...string) func(start string) bool {
	return func(start string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(start[min(offset, len(start)):], mark) })
	}
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// formatOf gives a format with no read for text, which is streamed.
func formatOf(path string, start []byte, options Options) format {
	raw, extension := format{name: "raw binary", keywords: "dtype offset skip rows", read: readRaw}, extensionOf(path)
	byName := func(f format) bool { return slices.Contains(strings.Fields(f.extensions), extension) }
	text := format{name: "text", extensions: ".csv .tsv .txt", keywords: tableKeywords}
	all := formats()
	// Whoever gives dtype= for a file that has a format wants its values converted, and not its bytes.
	if options.Raw != "" && (options.Offset > 0 || !byName(text) && !slices.ContainsFunc(all, byName) && !slices.Contains([]string{".json", ".mat", ".xlsx"}, extension)) {
		return raw
	}
	if i := slices.IndexFunc(all, func(f format) bool { return f.starts(string(start)) }); i >= 0 {
		return all[i]
	}
	if i := slices.IndexFunc(all, byName); i >= 0 {
		return all[i]
	}
	switch {
	case isCutSignature(string(start), all):
		return format{name: "a truncated file", keywords: tableKeywords + " sheet", read: func(source) (*data.Contents, error) {
			return nil, fmt.Errorf("the file is truncated: it holds only %s, which is how a binary format starts", data.Quote(string(start)))
		}}
	case extension == ".xlsx" && !isText(start): // some exports give text that name
		return format{name: "a spreadsheet", keywords: tableKeywords + " sheet", read: readArchive}
	case extension == ".mat" && !isText(start):
		return format{name: "a MAT file", read: readMAT}
	case tabular.LooksLikeJSON(start) && !byName(text), (extension == ".json" || extension == ".jsonl") && bytes.ContainsAny(start, "[{"):
		return format{name: "JSON", read: readJSON}
	}
	return text
}

func isText(start []byte) bool { return len(start) > 0 && bytes.IndexByte(start, 0) < 0 }

func readJSON(s source) (*data.Contents, error) {
	text, err := s.whole()
	if err != nil {
		return nil, err
	}
	return tabular.ReadJSON(s.ctx, text, s.Limit)
}

func readMarket(s source) (*data.Contents, error) { return market.Read(s.from(0), s.Limit) }

func readOctave(s source) (*data.Contents, error) {
	text, err := s.whole()
	if err != nil {
		return nil, err
	}
	contents, err := octave.Read(s.ctx, text, s.Limit)
	if err == nil {
		leaveOutObjects(contents)
	}
	return contents, err
}

func readArchive(s source) (*data.Contents, error) {
	archive, err := zip.NewReader(s.file, s.size)
	if err != nil {
		return nil, errors.New("not an .npz or .xlsx file, or a truncated one")
	}
	if slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return entry.Name == tabular.WorkbookEntry }) {
		return tabular.ReadWorkbook(s.ctx, archive, s.Sheet, s.Options.Options)
	}
	if err := s.refuseOthers("a NumPy file", ""); err != nil {
		return nil, err
	}
	return readNpz(s, archive)
}
