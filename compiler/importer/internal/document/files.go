package document

import (
	"errors"
	"fmt"
	"net/url"
)

// maxFiles is how many other files one document may lead to.
const maxFiles = 10_000

// Files reads the files that a document refers to, each of them once. Together they count as one document.
type Files struct {
	Base  *url.URL // where the document itself is
	Fetch func(address *url.URL) ([]byte, error)
	Bytes int // read so far

	loaded map[string]loaded
}

type loaded struct {
	root *Node
	err  error
}

// Load returns the file at an address, which must have the document's origin.
func (f *Files) Load(address *url.URL) (*Node, error) {
	key := address.String()
	if file, ok := f.loaded[key]; ok {
		return file.root, file.err
	}
	switch {
	case address.Scheme != f.Base.Scheme || address.Host != f.Base.Host || address.Opaque != "":
		return nil, errors.New("it is not beside the document")
	case len(f.loaded) >= maxFiles:
		return nil, fmt.Errorf("the document refers to more than the limit of %d files", maxFiles)
	case f.loaded == nil:
		f.loaded = map[string]loaded{}
	}
	root, err := f.read(address)
	f.loaded[key] = loaded{root, err}
	return root, err
}

func (f *Files) read(address *url.URL) (*Node, error) {
	if f.Bytes <= MaxBytes {
		data, err := f.Fetch(address)
		if err != nil {
			return nil, err
		}
		f.Bytes += len(data)
		if f.Bytes <= MaxBytes {
			return Parse(data)
		}
	}
	return nil, fmt.Errorf("the document and its files are larger than the limit of %d MiB", MaxBytes>>20)
}
