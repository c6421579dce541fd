package search_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/search"
)

func TestSplit(t *testing.T) {
	splitter := index.NewSplitter()
	for text, want := range map[string]string{
		"get_user-name.v2":                         "get user name v2",
		"convertPDFToText":                         "convert pdf to text",
		"listURLs userIDsFor":                      "list urls +listurls user ids for",
		"HTTPServer GitHub":                        "http server +httpserver git hub +github",
		"s3 k8s IPv4 base64":                       "s3 k8s ipv4 base 64 +base64",
		"Straße Œuvre Łódź İzmir Việt":             "strasse oeuvre lodz izmir viet",
		"cafe\u0301 co\u00ADoperate ＡＰＩ":           "cafe cooperate api",
		"ΟΔΌΣ οδός Ёлка":                           "οδοσ οδοσ елка",
		"मौसम":                                     "मौसम",
		"查天气API":                                   "查天 天气 +查 +天 +气 api",
		"メール 猫":                                    "メー ール 猫",
		"one. two? a.txt\nthree。four":              "one | two | a txt | three | four",
		"key iVBORw0KGgoAAAANSUhEUgAAAgAAAAI1 end": "key end",
		"bad\xffbyte":                              "bad byte",
	} {
		var words []string
		clause := 0
		splitter.Split(text, func(w search.Word) {
			if w.Clause != clause {
				words, clause = append(words, "|"), w.Clause
			}
			if w.Shape == search.Plain {
				words = append(words, strings.Clone(w.Text))
			} else {
				words = append(words, "+"+w.Text)
			}
		})
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestStem(t *testing.T) {
	splitter := index.NewSplitter()
	for word, want := range map[string]string{"shipping": "ship", "news": "news", "using": "using", "apis": "api", "base64": "base64"} {
		if got := splitter.Stem(word); got != want {
			t.Errorf("the stem of %q is %q, want %q", word, got, want)
		}
	}
}
