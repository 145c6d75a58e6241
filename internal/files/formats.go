package files

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/files/data"
	"github.com/clrepl/clrepl/internal/files/tabular"
)

// startBytes is how much of a file tells its format.
const startBytes = 1024

// format is a kind of file.
type format struct {
	name       string
	magic      func(start string) bool
	extensions string // those that mean it, where the bytes show no format
	keywords   string // that load takes for it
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
	refused := func(name string, magic func(string) bool, extensions, way string) format {
		return format{name, magic, extensions, tableKeywords + " sheet", func(source) (*data.Contents, error) {
			return nil, fmt.Errorf("this is %s, which load does not read; %s", name, way)
		}}
	}
	const toNumPy = `convert it in Python with numpy.save("x.npy", `
	isWAV := func(start string) bool { return at(0, "RIFF", "RIFX", "RF64")(start) && at(8, "WAVE")(start) }
	isMAT := func(start string) bool {
		return at(0, "MATLAB 5.0 MAT-file")(start) || at(matHeaderBytes-4, "\x00\x01IM", "\x01\x00MI")(start)
	}
	isHDF := func(start string) bool {
		return at(0, "\x89HDF\r\n", "CDF\x01", "CDF\x02", "CDF\x05")(start) || at(512, "\x89HDF\r\n")(start)
	}
	isMarket := func(start string) bool { return at(0, "%%matrixmarket", "%matrixmarket")(strings.ToLower(start)) }
	isPNM := func(start string) bool { // a column may be called P2, so the sizes must follow
		return at(0, "P")(start) && regexp.MustCompile(`^(P[1-6]\s+(#.*\n\s*)*\d+ +\d+\s|P[4-6]\s[\d\s]+[\x00-\x08])`).MatchString(start)
	}
	return []format{
		{"a NumPy file", at(0, npyMagic), ".npy", "skip rows", readNpy},
		{"a zip archive", at(0, "PK\x03\x04", "PK\x05\x06"), ".npz", tableKeywords + " sheet", readArchive},
		{"a WAV file", isWAV, ".wav", "", readWAV},
		{"a picture", at(0, "\x89PNG\r\n", "\xff\xd8\xff"), ".png .jpg .jpeg", "", readPicture},
		refused("a MAT 7.3 file, which is HDF5", at(0, "MATLAB 7.3 MAT-file"), "", `in MATLAB, save it again with the option "-v7"`),
		{"a MAT file", isMAT, "", "", readMAT},
		refused("an HDF5 or netCDF file", isHDF, ".h5 .hdf5", toNumPy+`h5py.File(path)["name"][:]), or with xarray`),
		refused("a Parquet file", at(0, "PAR1\x15", "PAR1\x19", "PAR1\x00"), ".parquet", `convert it in Python with pandas.read_parquet(path).to_csv("x.csv")`),
		refused("a Matrix Market file", isMarket, "", toNumPy+`scipy.io.mmread(path).toarray())`),
		refused("a PGM, PPM or PBM picture", isPNM, ".pgm .ppm .pbm .pnm", "convert it to PNG, as with magick x.pgm x.png"),
		refused("a GIF or TIFF picture", at(0, "GIF87a", "GIF89a", "II*\x00", "MM\x00*"), "", "convert it to PNG, as with magick x.tif x.png"),
		refused("an old or encrypted Excel file", at(0, "\xd0\xcf\x11\xe0"), "", "save it as .xlsx with no password, or as CSV"),
	}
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
	if i := slices.IndexFunc(all, func(f format) bool { return f.magic(string(start)) }); i >= 0 {
		return all[i]
	}
	if i := slices.IndexFunc(all, byName); i >= 0 {
		return all[i]
	}
	switch {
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
