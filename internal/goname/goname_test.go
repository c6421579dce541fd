package goname_test

import (
	"go/token"
	"testing"

	"github.com/dendronc/dendron/internal/goname"
)

func TestExported(t *testing.T) {
	for name, want := range map[string]string{
		"lookup_order": "LookupOrder",
		"order_id":     "OrderID",
		"orderId":      "OrderID",
		"user_ids":     "UserIDs",
		"HTTPServer":   "HTTPServer",
		"IN_TRANSIT":   "InTransit",
		"type":         "Type",
		"_private":     "Private",
		"_2fa":         "X2fa",
		"_":            "X",
		"v1_2":         "V1_2",
		"v12":          "V12",
		"größe":        "Größe",
		"заказ":        "Заказ",
		"注文":           "X注文",
		"नाम":          "Xनम",
	} {
		if got := goname.Exported(name); got != want {
			t.Errorf("Exported(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestUnexported(t *testing.T) {
	for name, want := range map[string]string{"Order": "order", "URLList": "urlList", "ID": "id", "X注文": "x注文", "ℂ": "xℂ"} {
		if got := goname.Unexported(name); got != want {
			t.Errorf("Unexported(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestClaimNeverRepeats(t *testing.T) {
	names := goname.Set{}
	for i, step := range [][2]string{{"A", "A"}, {"A2", "A2"}, {"A", "A3"}, {"A", "A4"}, {"A3", "A32"}} {
		if got := names.Claim(step[0]); got != step[1] {
			t.Errorf("claim %d of %q = %q, want %q", i, step[0], got, step[1])
		}
	}
}

func FuzzNamesAreValidGo(f *testing.F) {
	for _, seed := range []string{"", "func", "_", "9", "a-b", "ß", "ǅ", "\u0301a", "\xff", "ℂ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		exported := goname.Exported(name)
		if !token.IsIdentifier(exported) || !token.IsExported(exported) {
			t.Errorf("Exported(%q) = %q", name, exported)
		}
		if lowered := goname.Unexported(exported + "Type"); !token.IsIdentifier(lowered) || token.IsExported(lowered) {
			t.Errorf("Unexported(%q) = %q", exported, lowered)
		}
		if pkg := goname.Package(name); !token.IsIdentifier(pkg) || pkg == "_" {
			t.Errorf("Package(%q) = %q", name, pkg)
		}
	})
}
