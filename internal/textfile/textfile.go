// Package textfile reads text as editors and shells save it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NoLimit is a limit that no text reaches.
const NoLimit = math.MaxInt - 1

// ErrTooLarge is wrapped by the error for a text that is past its limit.
var ErrTooLarge = errors.New("it is larger than the limit")

// Read returns a file's text, as Decode does. It is for files that have no limit on their size.
func Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := Borrow(data)
	if err != nil {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return text, err
}

// ReadAtMost is ReadFrom for a file.
func ReadAtMost(path string, maxSize int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// Decoding never doubles a text, so such a file can be read in one piece.
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && 0 < info.Size() && info.Size() <= int64(maxSize/2) {
		return Read(path)
	}
	text, err := ReadFrom(file, maxSize)
	if err != nil && !errors.As(err, new(*fs.PathError)) {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return text, err
}

// ReadFrom returns a stream's text, as Decode does. The limit is a whole number of MiB, and applies to the decoded
// text. Just past it, ReadFrom stops, and returns what it has read together with ErrTooLarge.
func ReadFrom(r io.Reader, maxSize int) (string, error) {
	decoded, err := io.ReadAll(io.LimitReader(transform.NewReader(r, newDecoder()), int64(maxSize)+1))
	switch {
	case err != nil:
		return "", err
	case len(decoded) > maxSize:
		return string(decoded), fmt.Errorf("%w of %d MiB", ErrTooLarge, maxSize>>20)
	}
	return validText(decoded)
}

// Decode returns UTF-8, or UTF-16 with a byte-order mark, as UTF-8 with no mark and "\n" for every line end.
func Decode(data []byte) (string, error) {
	if isDecoded(data) {
		return string(data), nil
	}
	decoded, _, err := transform.Bytes(newDecoder(), data)
	if err != nil {
		return "", err
	}
	return validText(decoded)
}

// Borrow is Decode with no copy, for data that does not change while the text is in use.
func Borrow(data []byte) (string, error) {
	if isDecoded(data) {
		return unsafe.String(unsafe.SliceData(data), len(data)), nil
	}
	return Decode(data)
}

// isDecoded reports whether decoding would leave data as it is.
func isDecoded(data []byte) bool {
	return !bytes.HasPrefix(data, []byte("\uFEFF")) && bytes.IndexByte(data, '\r') < 0 && utf8.Valid(data)
}

// validText takes over its argument, which may be huge, and does not copy it.
func validText(decoded []byte) (string, error) {
	if !utf8.Valid(decoded) {
		line := 1 + slices.IndexFunc(bytes.Split(decoded, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) })
		return "", fmt.Errorf("the text is not valid UTF-8 on line %d; save it as UTF-8", line)
	}
	return unsafe.String(unsafe.SliceData(decoded), len(decoded)), nil
}

func newDecoder() transform.Transformer {
	return transform.Chain(unicode.BOMOverride(transform.Nop), &lineEnds{})
}

// lineEnds turns "\r\n" and "\r" into "\n".
type lineEnds struct{ afterCR bool }

func (l *lineEnds) Reset() { l.afterCR = false }

func (l *lineEnds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	if !l.afterCR && bytes.IndexByte(src, '\r') < 0 {
		return transform.Nop.Transform(dst, src, false)
	}
	for ; read < len(src); read++ {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		b := src[read]
		endsCRLF := l.afterCR && b == '\n'
		l.afterCR = b == '\r'
		if l.afterCR {
			b = '\n'
		}
		if !endsCRLF {
			dst[written] = b
			written++
		}
	}
	return written, read, nil
}
