package exprtest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Grammar maps a symbol, such as $B, to its forms, which " | " separates. The forms before " ;; " end the recursion.
type Grammar map[string]string

// Everything covers every operation. $B gives a condition and $V any value.
func Everything() Grammar {
	return Grammar{
		"$V": `$S | $I | $F | $J | $T | $D | $L | $W | $R ;; $S | $I | $F | $J | $T | $D | $L | $W | $R | {a: $I, "b c": [$S, $F], o: out.tip} | ($B ? $S : nil) | groupBy($R, .sku) | find($R, $P) | findIndex($R, $P) | findLast($L, # > $I) | step?.items[0].sku | step?.id[1:] | zip($R, $L) | keys(out.stock) | flatten([$L, [$W]]) | map($R, {let it = #; map(it.tags, # + it.sku + $S)})`,
		"$B": `out.ok | true | out.gift == true | step == nil | out.status == "on_hold" | out.status in ["pending", "delivered"] | step?.status != "pending" | out.earlier in ["pending", nil] | "a" in out.stock ;; !($B) | ($B && $B) | ($B || $B) | ($B) == ($B) | $I < $I | $I == $I | $F >= $F | $I > $F | $F != $I | $S == $S | $S <= $S | $S contains $S | $S startsWith $S | $S endsWith $S | $S matches "^[a-c]+\\d?$" | $I in $L | $S not in $W | $I in [1, -2] | $I in 0..$I | $J == $J | $J > $I | $J in out.extra | $T < $T | $T >= $T | $T == $T | $D > $D | $D == $D | any($R, $P) | all($R, $P) | none($L, # == $I) | one($W, # in $W) | any($L, # in $L) | ($B ? $B : $B) | (out.shape.kind == "circle" && out.shape.radius > $F) | (type(out.either) == "int" && out.either < $I) | (out.home != nil && out.home.floor > $I) | $L == [1, 2] | holds($L, $I) | all(zip($L, $L), #[0] <= #[1])`,
		"$P": `.count > 1 | .note != nil | "a" in .tags ;; .price > $F | .sku == $S | (.count < $I || $B) | any(.tags, # == $S) | (.note ?? $S) contains $S | (let c = .count; any($L, # > c))`,
		"$I": `0 | 1 | -3 | 7 | out.n | out.stars | len(calls(refund)) | (step?.n ?? 2) | (out.stock.a ?? 0) | 9223372036854775807 ;; ($I + $I) | ($I - $I) | ($I * $I) | ($I % out.n) | -($I) | abs($I) | len(repeat(name, out.n)) | len($S) | len($L) | int($F) | int($S) | sum($L) | sum($R, .count) | count($R, $P) | min($I, $I) | max($L) | $L[$I] | (first($L) ?? $I) | (get($L, $I) ?? 0) | indexOf($S, $S) | lastIndexOf($S, "a") | ($B ? $I : $I) | twice($I) | len(zip($L, $W)) | (let x = $I; twice(x + $I)) | (let x = $I; x * x) | (let len = $I; 1) | $T.Year() | $T.Month() | $T.Day() | $T.Hour() | $T.Minute() | $T.Weekday() | $T.Unix()`,
		"$F": `0.5 | -2.0 | 1e300 | out.total | out.share | (out.tip ?? 0) | sum(calls(refund), .args.amount) | (last(calls(refund))?.args.amount ?? first(calls(refund))?.args.amount ?? 0) ;; ($F + $F) | ($F - $I) | ($F * $F) | ($I / out.total) | ($F ** $F) | float($I) | float($S) | floor($F) | ceil($F) | round($F) | abs($F) | total($R, $F) | sum($R, cost(#)) | mean($L) | sum($R, .price) | max($F, $F) | $D.Hours() | $D.Minutes() | $D.Seconds() | ($B ? $F : $F) | ($J * 1.5)`,
		"$S": `"" | "a" | "é\"\n" | name | out.id | out.status | (out.eta ?? "12") | (step?.home?.city ?? "b") ;; ($S + $S) | cleanPath($S) | cleanPath($S + "/../" + $S + "//.") | label(out.eta, $I) | lower($S) | upper($S) | trim($S) | trim($S, "a") | trimPrefix($S, $S) | trimSuffix($S, $S) | replace($S, $S, $S) | repeat($S, out.stars) | string($I) | string($F) | string($L) | string($T) | string($D) | join($W, $S) | ($S)[$I:$I] | toJSON($J) | type($J) | ($B ? $S : $S) | $T.Format("Jan 2 15:04") | text[:9] | (last($W) ?? $S)`,
		"$J": `out.extra | out.extra?.a | out.extra.a.b ;; ($J + $J) | ($J - $I) | ($J ?? $J) | out.extra[$I] | out.extra?.[0] | fromJSON($S) | sum(out.extra) | out.extra[1:] | values(out.extra)[0]`,
		"$T": `now() | date(out.placed) | date("2027-01-02") ;; ($T + $D) | ($T - $D) | date($S) | date($S, "06") | max($T, $T) | ($B ? $T : $T)`,
		"$D": `duration("24h") | duration("-1d90s") ;; ($T - $T) | ($D + $D) | ($D - $D) | ($D * $I) | -($D) | min($D, $D)`,
		"$L": `out.numbers | [3, 1, 2] | values(out.stock) ;; [$I, $I] | map($R, .count + $I) | map($L, # * #index) | filter($L, # > $I) | sort($L) | sort($L, "desc") | reverse($L) | uniq($L) | concat($L, $L) | take($L, $I) | $L[$I:] | map($L, twice(#)) | map($L, sum($L))`,
		"$W": `["a", "b"] | keys(out.stock) ;; split($S, $S) | split($S, "", $I) | map($R, .sku) | sort($W) | uniq($W) | [$S, $S]`,
		"$R": `out.items | (step?.items ?? out.items) ;; filter($R, $P) | sortBy($R, .price) | sortBy($R, .sku, "desc")`,
	}
}

// Careless is Everything with no regard for types, so most of what its $X gives has a mistake.
func Careless() Grammar {
	anything := strings.NewReplacer("$B", "$X", "$I", "$X", "$F", "$X", "$S", "$X", "$J", "$X", "$T", "$X", "$D", "$X", "$L", "$X", "$W", "$X", "$R", "$X", "$P", "$X")
	leaves := []string{`nil | [] | {} | [nil] | step | out | out.shape | out.either | out.tip | out.stock | out.earlier | out.home | #`}
	branches := []string{`($X ?? $X) | ($X)?.a | ($X).sku | +($X) | ($X ? $X : $X) | ($X == $X) | ($X in [$X]) | count($X) | type($X) | (let v = $X; [v, $X])`}
	g := Everything()
	for _, symbol := range slices.Sorted(maps.Keys(g)) {
		first, rest, _ := strings.Cut(g[symbol], " ;; ")
		branches = append(branches, rest)
		if symbol != "$V" {
			leaves = append(leaves, first)
		}
	}
	return Grammar{"$X": strings.Join(leaves, " | ") + " ;; " + anything.Replace(strings.Join(branches, " | "))}
}

// Expand returns a random text for a symbol.
func (g Grammar) Expand(r *rand.Rand, symbol string, depth int) string {
	leaves, branches, _ := strings.Cut(g[symbol], " ;; ")
	if depth > 0 && branches != "" && r.IntN(5) > 0 {
		leaves = branches
	}
	forms := strings.Split(leaves, " | ")
	form := forms[r.IntN(len(forms))]
	var b strings.Builder
	for i := 0; i < len(form); i++ {
		if next := form[i:min(i+2, len(form))]; g[next] != "" {
			b.WriteString(g.Expand(r, next, depth-1))
			i++
		} else {
			b.WriteByte(form[i])
		}
	}
	return b.String()
}

// RandomValues returns well-typed values, many of them at the edges of their types.
func (w *World) RandomValues(r *rand.Rand) Values {
	values := Values{
		{Kind: ir.InOut}: random(r, w.Types["Order"]),
		{Var: "name"}:    random(r, &ir.Type{Kind: ir.String}),
	}
	if r.IntN(3) > 0 {
		values[ir.Place{Var: "step"}], values[ir.Place{Var: "refund.calls"}] = random(r, w.Types["Order"]), random(r, w.Types["Calls"])
	}
	return values
}

func random(r *rand.Rand, t *ir.Type) jsonv.Value {
	t = t.Underlying()
	pick := func(values ...jsonv.Value) jsonv.Value { return values[r.IntN(len(values))] }
	switch t.Kind {
	case ir.String:
		if t.Limits != (ir.Limits{}) {
			return map[string]jsonv.Value{
				"": `"12345"`, "date": `"2027-02-28"`, "date-time": pick(`"2027-01-01T23:30:00-08:00"`, `"0001-01-01T00:00:00Z"`),
			}[t.Limits.Format]
		}
		return pick(`""`, `"a"`, `"b"`, `"\u0061"`, `"abc1"`, `" 42 "`, `"É,ß\"\\"`, `"[1]"`, `"2027-03-04"`)
	case ir.Int, ir.Float:
		for {
			n := pick("0", "1", "2", "3", "5", "-1", "50", "51", "9007199254740993", "9223372036854775807", "-9223372036854775808")
			if t.Kind == ir.Float {
				n = pick("0", "-0.0", "0.5", "0.25", "0.75", "2", "2.50", "-7.25", "50", "1e308", "5e-324")
			}
			if t.Limits.Bound(n) {
				return n
			}
		}
	case ir.JSON:
		return pick("null", "1", "2.5", `"a"`, "true", "[1,2.5]", `["a",null]`, `{"a":{"b":3}}`, `{"a":null}`, "123456789012345678901234567890")
	case ir.List:
		items := make([]jsonv.Value, r.IntN(4))
		for i := range items {
			items[i] = random(r, t.Elem)
		}
		return jsonv.List(items...)
	case ir.Union:
		return random(r, t.Variants[r.IntN(len(t.Variants))])
	case ir.Map, ir.Record:
		return randomObject(r, t)
	}
	return pick(t.Values()...)
}

func randomObject(r *rand.Rand, t *ir.Type) jsonv.Value {
	var members []jsonv.Member
	for _, key := range []string{"b", "a"} {
		if t.Kind == ir.Map && r.IntN(2) == 0 {
			members = append(members, jsonv.Member{Key: key, Value: random(r, t.Elem)})
		}
	}
	for _, f := range t.Fields {
		if !f.Optional || r.IntN(2) == 0 {
			members = append(members, jsonv.Member{Key: f.Outside, Value: random(r, f.Type)})
		}
	}
	return jsonv.Object(members...)
}
