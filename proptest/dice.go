package proptest

import (
	"math/bits"

	"pgregory.net/rapid"
)

// dice is where the generator gets its choices: from rapid in a search, and from the fuzzer's bytes in [Fuzz].
type dice interface {
	// roll returns a number from 0 to n-1, each about as likely as the next.
	roll(n int) int
	// repeat calls f some number of times.
	repeat(f func())
}

type rapidDice struct {
	t *rapid.T
}

// roll is made of coin flips, because rapid's integers lean toward zero and the generator has leanings of its own.
func (d rapidDice) roll(n int) int {
	value, coin := 0, rapid.Bool()
	for range bits.Len(uint(n)) + 2 {
		value *= 2
		if coin.Draw(d.t, "") {
			value++
		}
	}
	return value % n
}

func (d rapidDice) repeat(f func()) {
	d.t.Repeat(map[string]func(*rapid.T){"step": func(*rapid.T) { f() }})
}

// byteDice spends a byte or two on each choice, so that a small mutation is a small change. When the bytes run out it
// rolls zeros.
type byteDice struct {
	data []byte
}

func (d *byteDice) roll(n int) int {
	value := 0
	for span := 1; span < n && len(d.data) > 0; span <<= 8 {
		value, d.data = value<<8|int(d.data[0]), d.data[1:]
	}
	return value % n
}

func (d *byteDice) repeat(f func()) {
	const most = 200
	for i := 0; i < most && len(d.data) > 0; i++ {
		f()
	}
}

func oneOf[T any](d dice, items ...T) T {
	return items[d.roll(len(items))]
}

// chance is true one time in n, and never on a roll of zero.
func chance(d dice, n int) bool {
	return d.roll(n) == n-1
}
