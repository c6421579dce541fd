package via

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

const partNameRule = `no quote, backslash, semicolon, control character, "=?" or escape such as %41`

// readFile reads a file from the record that holds its content. Its name is only ever sent, and never opened.
func readFile(argument string, record jsonv.Value, choices string) (content, error) {
	given := func(field string) string {
		if value := record.Field(field); !value.IsNull() {
			return value.Plain()
		}
		return ""
	}
	file := content{text: given(table.FileContent), fileName: cmp.Or(given(table.FileName), "file")}
	if !mediatype.FitsPart(file.fileName) || strings.Contains(file.fileName, "/") || strings.Trim(file.fileName, ".") == "" {
		return content{}, fmt.Errorf("the name of %s must be that of a file, with no folder, and %s", argument, partNameRule)
	}
	if given(table.FileBase64) == "true" {
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(file.text, "=\r\n"))
		if err != nil {
			return content{}, fmt.Errorf("the content of %s is not base64: %w", argument, err)
		}
		file.text = string(data)
	}
	var err error
	file.media, err = fileType(argument, given(table.FileType), cmp.Or(choices, "*/*"))
	return file, err
}

func fileType(argument, given, choices string) (string, error) {
	media := cmp.Or(given, mediatype.Default(choices))
	covers := func(choice string) bool { return mediatype.Covers(choice, media) }
	switch lower := strings.ToLower(media); {
	case !mediatype.IsOne(media) || !slices.ContainsFunc(mediatype.Choices(choices), covers):
		return "", fmt.Errorf("the type of %s must be one media type, among %s", argument, choices)
	case strings.Contains(lower, mediatype.FormType) || strings.Contains(lower, "multipart/"):
		// The server would find parameters of its own inside the file.
		return "", fmt.Errorf("the type of %s cannot be that of a form; give it another", argument)
	}
	return media, nil
}
