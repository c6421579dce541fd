package eval

import (
	"math"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

func overflow(a int64, op string, b int64) { fail("%d %s %d overflows a 64-bit integer", a, op, b) }

// Add returns a + b.
func Add(a, b int64) int64 {
	sum := a + b
	if (sum > a) != (b > 0) {
		overflow(a, "+", b)
	}
	return sum
}

// Sub returns a - b.
func Sub(a, b int64) int64 {
	difference := a - b
	if (difference < a) != (b > 0) {
		overflow(a, "-", b)
	}
	return difference
}

// Mul returns a * b.
func Mul(a, b int64) int64 {
	product := a * b
	if a != 0 && (product/a != b || a == -1 && b == math.MinInt64) {
		overflow(a, "*", b)
	}
	return product
}

// Mod returns the remainder of a / b, which has the sign of a.
func Mod(a, b int64) int64 {
	if b == 0 {
		fail("division by zero")
	}
	return a % b
}

// Abs returns n without its sign.
func Abs(n int64) int64 {
	if n < 0 {
		return Sub(0, n)
	}
	return n
}

func finite(f float64) float64 {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		fail("the result is not a finite number")
	}
	return f
}

// AddFloat returns a + b.
func AddFloat(a, b float64) float64 { return finite(a + b) }

// SubFloat returns a - b.
func SubFloat(a, b float64) float64 { return finite(a - b) }

// MulFloat returns a * b.
func MulFloat(a, b float64) float64 {
	return finite(float64(a * b)) // the conversion stops the compiler from fusing this with an addition
}

// Div returns a / b.
func Div(a, b float64) float64 {
	if b == 0 {
		fail("division by zero")
	}
	return finite(a / b)
}

// Pow returns a to the power b.
func Pow(a, b float64) float64 { return finite(math.Pow(a, b)) }

// Exact returns n as a float, and fails if that would lose a digit.
func Exact(n int64) float64 {
	f := float64(n)
	if f >= 1<<63 || int64(f) != n {
		fail("%d cannot be used as a float without losing digits", n)
	}
	return f
}

// ToInt gives the whole part of a number, or of the number that a string spells.
func ToInt(v jsonv.Value) int64 {
	if n, err := strconv.ParseInt(strings.TrimSpace(v.Plain()), 10, 64); err == nil {
		return n
	}
	f := math.Trunc(ToFloat(v))
	if f <= -(1<<63) || f >= 1<<63 {
		fail("%s overflows a 64-bit integer", v.Brief())
	}
	if whole, _, _ := strings.Cut(strings.TrimSpace(v.Plain()), "."); !strings.ContainsAny(v.Plain(), "eE") {
		if n, err := strconv.ParseInt(whole, 10, 64); err == nil {
			return n // the digits as written, which the float may have rounded
		}
	}
	return int64(f)
}

// ToFloat gives the float nearest to a number, or to the number that a string spells.
func ToFloat(v jsonv.Value) float64 {
	f, err := strconv.ParseFloat(strings.TrimSpace(v.Plain()), 64)
	if err != nil {
		fail("%s is not a finite number", v.Brief())
	}
	return finite(f)
}

func isInteger(v jsonv.Value) bool {
	return v.Kind() == jsonv.NumberKind && !strings.ContainsAny(string(v), ".eE")
}

// Number reads a JSON number as a float, and fails on an integer that would lose a digit.
func Number(v jsonv.Value) float64 {
	f := v.Float()
	if len(v) > 15 && isInteger(v) && strconv.FormatFloat(f, 'f', 0, 64) != string(v) {
		fail("%s cannot be used as a float without losing digits", v.Brief())
	}
	return f
}

// Arith applies + - or * to values whose kinds are known only now.
func (w *Work) Arith(a jsonv.Value, op string, b jsonv.Value) jsonv.Value {
	if op == "+" && a.Kind() == jsonv.StringKind {
		return jsonv.Text(w.Concat(a.Text(), b.Text()))
	}
	onInts, onFloats := Add, AddFloat
	switch op {
	case "-":
		onInts, onFloats = Sub, SubFloat
	case "*":
		onInts, onFloats = Mul, MulFloat
	}
	if isInteger(a) && isInteger(b) {
		return jsonv.Int(onInts(a.Int(), b.Int()))
	}
	return jsonv.Float(onFloats(Number(a), Number(b)))
}
