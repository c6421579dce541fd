package check

import (
	"strconv"
	"strings"
	"time"
)

// format returns the test of a @format and a valid example. The test is nil for a format that is only an annotation.
func format(name string) (valid func(string) bool, example string) {
	switch name {
	case "date-time":
		return isDateTime, `"2025-01-31T09:30:00Z"`
	case "date":
		return isDate, `"2025-01-31"`
	case "time":
		return isTime, `"09:30:00Z"`
	case "duration":
		return isDuration, `"P1DT2H30M"`
	case "email":
		return isEmail, `"name@example.com"`
	case "hostname":
		return isHostname, `"www.example.com"`
	case "ipv4":
		return isIPv4, `"192.0.2.1"`
	case "ipv6":
		return isIPv6, `"2001:db8::1"`
	case "uuid":
		return isUUID, `"123e4567-e89b-12d3-a456-426614174000"`
	case "uri":
		return isURI, `"https://example.com/page"`
	default:
		return nil, ""
	}
}

// ChecksFormat reports whether @format checks values for this format.
func ChecksFormat(name string) bool {
	valid, _ := format(name)
	return valid != nil
}

const decimalDigits = "0123456789"

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isHex(c byte) bool    { return isDigit(c) || c|0x20-'a' < 6 }

// madeOf reports whether s is not empty and holds only ASCII letters, digits and the bytes of others.
func madeOf(s, others string) bool {
	for i := range len(s) {
		if c := s[i]; !isLetter(c) && !isDigit(c) && strings.IndexByte(others, c) < 0 {
			return false
		}
	}
	return s != ""
}

// fits reports whether s follows a layout in which 9 stands for a digit and x for a hexadecimal one.
func fits(s, layout string) bool {
	if len(s) != len(layout) {
		return false
	}
	for i := range len(s) {
		if c, want := s[i], layout[i]; want == '9' && !isDigit(c) || want == 'x' && !isHex(c) || want != '9' && want != 'x' && c != want {
			return false
		}
	}
	return true
}

func isUUID(s string) bool { return fits(s, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") }

func isDate(s string) bool {
	_, err := time.Parse(time.DateOnly, s)
	return err == nil
}

func isDateTime(s string) bool {
	return len(s) > 11 && (s[10] == 'T' || s[10] == 't') && isDate(s[:10]) && isTime(s[11:])
}

// isTime follows RFC 3339, which time.Parse does not: that takes a one-digit hour, and no leap second.
func isTime(s string) bool {
	if len(s) < 9 || !isHourAndMinute(s[:5]) || !fits(s[5:8], ":99") || s[6:8] > "60" || s[6:8] == "60" && s[3:5] != "59" {
		return false
	}
	zone := s[8:]
	if len(zone) > 2 && zone[0] == '.' && isDigit(zone[1]) {
		zone = strings.TrimLeft(zone[1:], decimalDigits)
	}
	return zone == "Z" || zone == "z" || zone != "" && (zone[0] == '+' || zone[0] == '-') && isHourAndMinute(zone[1:])
}

func isHourAndMinute(s string) bool { return fits(s, "99:99") && s[:2] < "24" && s[3:] < "60" }

// isDuration takes ISO 8601 durations, with the fractions that common libraries write.
func isDuration(s string) bool {
	s, ok := strings.CutPrefix(s, "P")
	days, clock, hasClock := strings.Cut(s, "T")
	return ok && s != "" && hasClock == (clock != "") && hasUnits(days, "YMWD") && hasUnits(clock, "HMS")
}

// hasUnits reports whether s is numbers, each followed by one of the units, in their order.
func hasUnits(s, units string) bool {
	for s != "" {
		rest := strings.TrimLeft(s, decimalDigits)
		if rest != s && len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
			rest = strings.TrimLeft(rest[1:], decimalDigits)
		}
		if rest == s || rest == "" || !strings.Contains(units, rest[:1]) {
			return false
		}
		s, units = rest[1:], units[strings.Index(units, rest[:1])+1:]
	}
	return true
}

func isHostname(s string) bool {
	s = strings.TrimSuffix(s, ".")
	for label := range strings.SplitSeq(s, ".") {
		if !madeOf(label, "-") || len(label) > 63 || label[0] == '-' || label[len(label)-1] == '-' {
			return false
		}
	}
	return len(s) <= 253
}

// isEmail also takes addresses in other scripts, which are in real use. It cannot be net/mail, which reads a header:
// that takes a display name, a comment and a domain such as "a_b", and has no limits on length.
func isEmail(s string) bool {
	s = strings.Map(func(r rune) rune {
		if r > 0xa0 {
			return 'x'
		}
		return r
	}, s)
	at := strings.LastIndexByte(s, '@')
	if at < 1 || at > 64 || len(s) > 254 {
		return false
	}
	local, domain := s[:at], s[at+1:]
	if len(local) > 1 && local[0] == '"' && local[at-1] == '"' {
		if strings.ContainsFunc(local[1:at-1], func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
			return false
		}
	} else {
		for atom := range strings.SplitSeq(local, ".") {
			if !madeOf(atom, "!#$%&'*+-/=?^_`{|}~") {
				return false
			}
		}
	}
	if len(domain) > 2 && domain[0] == '[' && domain[len(domain)-1] == ']' {
		address, v6 := strings.CutPrefix(domain[1:len(domain)-1], "IPv6:")
		return v6 && isIPv6(address) || !v6 && isIPv4(address)
	}
	return isHostname(domain)
}

// isIPv4 and isIPv6 do without net/netip, which would add 100 KB to every program: a table gives a format only by name,
// so the linker cannot drop the tests that are not used. FuzzFormats holds them equal to that package.
func isIPv4(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if _, err := strconv.ParseUint(part, 10, 8); err != nil || len(part) > 1 && part[0] == '0' {
			return false
		}
	}
	return strings.Count(s, ".") == 3
}

func isIPv6(s string) bool {
	if last := strings.LastIndexByte(s, ':') + 1; isIPv4(s[last:]) {
		s = s[:last] + "0:0"
	}
	head, tail, elided := strings.Cut(s, "::")
	groups := 0
	for _, side := range [...]string{head, tail} {
		if side == "" {
			continue
		}
		for group := range strings.SplitSeq(side, ":") {
			if _, err := strconv.ParseUint(group, 16, 16); err != nil || len(group) > 4 {
				return false
			}
			groups++
		}
	}
	return elided && groups < 8 || !elided && groups == 8
}

// isURI asks for a scheme, and no space or control character. Package net/url takes a space in a path.
func isURI(s string) bool {
	scheme, rest, ok := strings.Cut(s, ":")
	return ok && madeOf(scheme, "+-.") && isLetter(scheme[0]) &&
		!strings.ContainsFunc(rest, func(r rune) bool { return r <= ' ' || r == 0x7f })
}
