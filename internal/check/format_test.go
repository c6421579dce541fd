package check

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestFormats(t *testing.T) {
	for name, cases := range map[string][2]string{
		"date-time": {"1998-12-31t23:59:60.25+05:30", "2025-01-31T09:30:00|2025-01-31 09:30:00Z|2025-01-31T9:30:00Z|2025-01-31"},
		"date":      {"2024-02-29", "2025-02-29|2025-1-31|+025-01-31|1900-02-29|2025-13-01|"},
		"time":      {"23:59:59.5z", "24:00:00Z|09:30:00.Z|09:30:60Z|09:30:00+24:00"},
		"duration":  {"P2W|PT0.5S|P1Y2M", "P|PT|P1DT|P1H|PT1S2M|P1|1D"},
		"email":     {`a.b+c@x.io|"a b"@x.io|zoë@bücher.de|a@[192.0.2.1]`, "a|@x.io|a@|a..b@x.io|a b@x.io|A <a@x.io>"},
		"hostname":  {"a|example.com.", "|-a|a_b|a..b"},
		"ipv4":      {"0.0.0.0", "1.2.3|01.2.3.4|::1"},
		"ipv6":      {"::|::ffff:192.0.2.1", "192.0.2.1|fe80::1%eth0"},
		"uuid":      {"123E4567-E89B-12D3-A456-426614174000", "123e4567e89b12d3a456426614174000|123e4567-e89b-12d3-a456-42661417400g"},
		"uri":       {"urn:isbn:1|mailto:a@x.io|https://bücher.de/ü", "example.com|/a:b|https://x.io/a b"},
	} {
		valid, example := format(name)
		for s := range strings.SplitSeq(cases[0]+"|"+jsonv.Value(example).Text(), "|") {
			if !valid(s) {
				t.Errorf("%s refuses %q", name, s)
			}
		}
		for s := range strings.SplitSeq(cases[1], "|") {
			if valid(s) {
				t.Errorf("%s takes %q", name, s)
			}
		}
	}
	if valid, _ := format("iso-country-code"); valid != nil {
		t.Error("an unknown format is enforced")
	}
}

func FuzzFormats(f *testing.F) {
	for _, seed := range []string{"1:2:3:4:5:6:1.2.3.4", "1:2:3:4:5:6:7::", "1::2::3", ":::", "1.2.3.256"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		address, _ := netip.ParseAddr(s)
		if isIPv4(s) != address.Is4() || isIPv6(s) != (address.Is6() && address.Zone() == "") {
			t.Error("the standard library disagrees")
		}
	})
}
