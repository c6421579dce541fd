package measure

import (
	"math"
	"slices"
	"strconv"
	"time"
)

// Quantity is a figure with its unit.
type Quantity struct {
	value float64
	unit  unit
}

type unit int

const (
	count unit = iota
	nanoseconds
	byteCount
	perSecond
	score
)

// Duration is a length of time.
func Duration(d time.Duration) Quantity { return Quantity{float64(d), nanoseconds} }

// Seconds is a length of time, in the form that a peer's script reports it.
func Seconds(s float64) Quantity { return Quantity{s * 1e9, nanoseconds} }

// Bytes is a size.
func Bytes(n float64) Quantity { return Quantity{n, byteCount} }

// Count is a plain number of which less is better, such as allocations or tokens.
func Count(n float64) Quantity { return Quantity{n, count} }

// PerSecond is a rate, of which more is better.
func PerSecond(n float64) Quantity { return Quantity{n, perSecond} }

// Score is a plain number of which more is better, such as recall.
func Score(n float64) Quantity { return Quantity{n, score} }

// Value is the bare figure. Times are in nanoseconds.
func (q Quantity) Value() float64 { return q.value }

// Per spreads the figure over n items.
func (q Quantity) Per(n int) Quantity { return Quantity{q.value / float64(n), q.unit} }

// Median returns the middle one of some figures.
func Median(qs []Quantity) Quantity {
	values := make([]float64, len(qs))
	for i, q := range qs {
		values[i] = q.value
	}
	slices.Sort(values)
	return Quantity{(values[(len(qs)-1)/2] + values[len(qs)/2]) / 2, qs[0].unit}
}

// advantage is how many times better q is than other.
func (q Quantity) advantage(other Quantity) float64 {
	switch {
	case q.unit != other.unit:
		panic("measure: compared " + q.String() + " with " + other.String())
	case q.value == other.value:
		return 1
	case q.unit == perSecond || q.unit == score:
		return q.value / other.value
	}
	return other.value / q.value
}

func (q Quantity) String() string {
	switch q.unit {
	case nanoseconds:
		return scaled(q.value, "ns", "µs", "ms", "s")
	case byteCount:
		return scaled(q.value, "B", "kB", "MB", "GB")
	case perSecond:
		return digits(q.value) + "/s"
	}
	return digits(q.value)
}

func scaled(v float64, units ...string) string {
	for v >= 999.5 && len(units) > 1 {
		v, units = v/1000, units[1:]
	}
	return digits(v) + " " + units[0]
}

// digits prints three significant digits, or every digit before the point.
func digits(v float64) string {
	if math.Abs(v) >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
