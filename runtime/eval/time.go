package eval

import (
	"strconv"
	"strings"
	"time"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Date reads an RFC 3339 date or time. One with no offset is in UTC, whatever the machine's zone.
func Date(text string) time.Time {
	standard := strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, layout := range [...]string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, standard, time.UTC); err == nil {
			return inYearRange(t)
		}
	}
	fail("%s is not a date such as 2027-01-02 or 2027-01-02T15:04:05Z", jsonv.Text(text).Brief())
	return time.Time{}
}

// DateIn reads a time in one of Go's layouts.
func DateIn(text, layout string) time.Time {
	t, err := time.ParseInLocation(layout, text, time.UTC)
	if err != nil {
		fail("%s is not a date in the layout %s", jsonv.Text(text).Brief(), jsonv.Text(layout).Brief())
	}
	// Go takes a zone's abbreviation that it does not know for UTC, which would be hours out.
	if zone, offset := t.Zone(); offset == 0 && zone != "" && zone != "UTC" && zone != "GMT" {
		fail("the time zone %s has no fixed offset", zone)
	}
	return inYearRange(t)
}

// inYearRange returns t in UTC, and fails if RFC 3339 cannot print its year.
func inYearRange(t time.Time) time.Time {
	t = t.UTC()
	if year := t.Year(); year < 0 || year > 9999 {
		fail("the year %d is out of range", year)
	}
	return t
}

// Duration reads a duration in Go's form, such as "1h30m", which may begin with whole days: "7d", "1d12h".
func Duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	if count, rest, hasDays := strings.Cut(text, "d"); hasDays && !strings.ContainsAny(rest, "+-") {
		var days int64
		days, err = strconv.ParseInt(count, 10, 64)
		if err == nil && rest != "" {
			d, err = time.ParseDuration(rest)
		}
		if strings.HasPrefix(count, "-") {
			d = -d
		}
		d = AddDuration(d, MulDuration(24*time.Hour, days))
	}
	if err != nil {
		fail("%s is not a duration such as 90s, 1h30m or 7d", jsonv.Text(text).Brief())
	}
	return d
}

// FormatTime prints a time in RFC 3339.
func FormatTime(t time.Time) string { return t.Format(time.RFC3339Nano) }

// After returns t + d.
func After(t time.Time, d time.Duration) time.Time { return inYearRange(t.Add(d)) }

// Before returns t - d.
func Before(t time.Time, d time.Duration) time.Time { return After(t, SubDuration(0, d)) }

// Elapsed returns t - since.
func Elapsed(t, since time.Time) time.Duration {
	d := t.Sub(since)
	if !since.Add(d).Equal(t) {
		fail("%s and %s are more than 292 years apart", FormatTime(t), FormatTime(since))
	}
	return d
}

// AddDuration returns a + b.
func AddDuration(a, b time.Duration) time.Duration { return time.Duration(Add(int64(a), int64(b))) }

// SubDuration returns a - b.
func SubDuration(a, b time.Duration) time.Duration { return time.Duration(Sub(int64(a), int64(b))) }

// MulDuration returns d * n.
func MulDuration(d time.Duration, n int64) time.Duration { return time.Duration(Mul(int64(d), n)) }

// Year returns the year of t.
func Year(t time.Time) int64 { return int64(t.Year()) }

// Month returns the month of t, from 1.
func Month(t time.Time) int64 { return int64(t.Month()) }

// Day returns the day of the month.
func Day(t time.Time) int64 { return int64(t.Day()) }

// Hour returns the hour of t.
func Hour(t time.Time) int64 { return int64(t.Hour()) }

// Minute returns the minute of t.
func Minute(t time.Time) int64 { return int64(t.Minute()) }

// Weekday returns the day of the week, from 0 for Sunday.
func Weekday(t time.Time) int64 { return int64(t.Weekday()) }
