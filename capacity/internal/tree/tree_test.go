package tree

import (
	"cmp"
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// entry has a value besides its key, to show that Put replaces.
type entry struct{ key, value int }

func byKey(a, b entry) int { return cmp.Compare(a.key, b.key) }

type version struct {
	tree Tree[entry]
	want []entry
}

func TestEveryVersionAgreesWithASortedSlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		versions := []version{{}}
		keys := rapid.SliceOfN(rapid.IntRange(1, 60), 1, 40)
		batch := func(t *rapid.T) {
			v := versions[len(versions)-1-rapid.IntRange(0, len(versions)-1).Draw(t, "age")]
			v.want = slices.Clone(v.want)
			editor := new(Editor)
			for _, key := range keys.Draw(t, "keys") {
				e := entry{key, len(versions)}
				v.want = slices.DeleteFunc(v.want, func(old entry) bool { return old.key == key })
				if rapid.IntRange(0, 2).Draw(t, "edit") == 2 {
					v.tree = v.tree.Delete(editor, e, byKey)
				} else {
					v.tree, v.want = v.tree.Put(editor, e, byKey), append(v.want, e)
				}
			}
			slices.SortFunc(v.want, byKey)
			versions = append(versions, v)
		}
		t.Repeat(map[string]func(*rapid.T){"batch": batch})
		for _, v := range versions {
			v.check(t, rapid.IntRange(0, 61).Draw(t, "from"))
		}
	})
}

func (v version) check(t *rapid.T, from int) {
	checkBalance(t, v.tree.root)
	if got := slices.Collect(v.tree.All()); !slices.Equal(got, v.want) || v.tree.Min() != cmp.Or(v.want...) {
		t.Fatalf("the tree holds %v with %v least, want %v", got, v.tree.Min(), v.want)
	}
	reached := func(e entry) bool { return e.key >= from }
	tail := slices.DeleteFunc(slices.Clone(v.want), func(e entry) bool { return !reached(e) })
	if got := slices.Collect(v.tree.From(reached)); !slices.Equal(got, tail) || v.tree.Seek(reached) != cmp.Or(tail...) {
		t.Fatalf("from %d: %v, and Seek finds %v; want %v", from, got, v.tree.Seek(reached), tail)
	}
	// The runtime panics if an iterator carries on after a break.
	for range v.tree.From(reached) {
		break
	}
}

func checkBalance[T any](t rapid.TB, n *node[T]) (height int8) {
	if n == nil {
		return 0
	}
	left, right := checkBalance(t, n.left), checkBalance(t, n.right)
	if left-right > 1 || right-left > 1 || n.leftHeight != left || n.rightHeight != right {
		t.Fatalf("%v records heights %d and %d, which are %d and %d", n.item, n.leftHeight, n.rightHeight, left, right)
	}
	return n.height()
}

func TestAnEditCopiesOnePath(t *testing.T) {
	var tree Tree[int]
	editor := new(Editor)
	for n := range 1 << 14 {
		tree = tree.Put(editor, n, cmp.Compare)
	}
	height := checkBalance(t, tree.root)
	if got := testing.AllocsPerRun(10, func() { tree.Put(editor, 0, cmp.Compare) }); got > 0 {
		t.Errorf("an edit within the batch made %v allocations, want none", got)
	}
	if got := testing.AllocsPerRun(10, func() { tree.Put(new(Editor), 0, cmp.Compare) }); got > float64(height+1) {
		t.Errorf("an edit in a new batch made %v allocations, in a tree of height %d", got, height)
	}
}
