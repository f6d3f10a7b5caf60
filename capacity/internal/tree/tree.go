// Package tree is a persistent ordered set: an AVL tree that copies the path it changes, so that an old version stays
// valid and shares almost everything with the new one.
package tree

import "iter"

// Tree is a set ordered by the comparison passed to Put and Delete, which must be the same each time.
// The zero value is empty.
type Tree[T any] struct {
	root *node[T]
}

// Editor marks the nodes made during one batch of edits. Nobody else has seen those, so later edits in the batch
// change them in place. Versions from within a batch therefore don't last, and an Editor serves one batch only.
type Editor struct {
	_ byte // pointers to empty structs may be equal
}

type node[T any] struct {
	item        T
	left, right *node[T]
	editor      *Editor
	// A node knows the heights of its subtrees, so that an edit reads nothing off its own path.
	leftHeight, rightHeight int8
}

// Put returns the tree with item added, in place of any equal item.
func (t Tree[T]) Put(e *Editor, item T, compare func(a, b T) int) Tree[T] {
	return Tree[T]{t.root.put(e, item, compare)}
}

// Delete returns the tree without the item equal to item.
func (t Tree[T]) Delete(e *Editor, item T, compare func(a, b T) int) Tree[T] {
	return Tree[T]{t.root.delete(e, item, compare)}
}

// Min returns the least item, or the zero value if there is none.
func (t Tree[T]) Min() (least T) {
	for n := t.root; n != nil; n = n.left {
		least = n.item
	}
	return least
}

// Seek returns the least item for which reached holds, or the zero value. Once true, reached must stay true for every
// greater item.
func (t Tree[T]) Seek(reached func(T) bool) (found T) {
	for n := t.root; n != nil; {
		if reached(n.item) {
			found, n = n.item, n.left
		} else {
			n = n.right
		}
	}
	return found
}

// From yields the items in order, starting with the one that Seek finds.
func (t Tree[T]) From(reached func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) { t.root.walk(reached, yield) }
}

// All yields every item in order.
func (t Tree[T]) All() iter.Seq[T] {
	return t.From(nil)
}

func (n *node[T]) walk(reached, yield func(T) bool) bool {
	switch {
	case n == nil:
		return true
	case reached != nil && !reached(n.item):
		return n.right.walk(reached, yield)
	}
	return n.left.walk(reached, yield) && yield(n.item) && n.right.walk(nil, yield)
}

func (n *node[T]) put(e *Editor, item T, compare func(a, b T) int) *node[T] {
	if n == nil {
		return &node[T]{item: item, editor: e}
	}
	n = n.own(e)
	switch order := compare(item, n.item); {
	case order < 0:
		n.setLeft(n.left.put(e, item, compare))
	case order > 0:
		n.setRight(n.right.put(e, item, compare))
	default:
		n.item = item
		return n
	}
	return n.balance(e)
}

func (n *node[T]) delete(e *Editor, item T, compare func(a, b T) int) *node[T] {
	if n == nil {
		return nil
	}
	order := compare(item, n.item)
	switch {
	case order == 0 && n.left == nil:
		return n.right
	case order == 0 && n.right == nil:
		return n.left
	}
	n = n.own(e)
	switch {
	case order < 0:
		n.setLeft(n.left.delete(e, item, compare))
	case order > 0:
		n.setRight(n.right.delete(e, item, compare))
	default:
		n.item = Tree[T]{n.right}.Min()
		n.setRight(n.right.delete(e, n.item, compare))
	}
	return n.balance(e)
}

// own returns a node that e may change.
func (n *node[T]) own(e *Editor) *node[T] {
	if n.editor == e {
		return n
	}
	copied := *n
	copied.editor = e
	return &copied
}

func (n *node[T]) balance(e *Editor) *node[T] {
	switch lean := n.leftHeight - n.rightHeight; {
	case lean > 1:
		if n.left.leftHeight < n.left.rightHeight {
			n.setLeft(n.left.own(e).rotateLeft(e))
		}
		return n.rotateRight(e)
	case lean < -1:
		if n.right.rightHeight < n.right.leftHeight {
			n.setRight(n.right.own(e).rotateRight(e))
		}
		return n.rotateLeft(e)
	}
	return n
}

func (n *node[T]) rotateLeft(e *Editor) *node[T] {
	top := n.right.own(e)
	n.right, n.rightHeight = top.left, top.leftHeight
	top.setLeft(n)
	return top
}

func (n *node[T]) rotateRight(e *Editor) *node[T] {
	top := n.left.own(e)
	n.left, n.leftHeight = top.right, top.rightHeight
	top.setRight(n)
	return top
}

func (n *node[T]) setLeft(child *node[T]) { n.left, n.leftHeight = child, child.height() }

func (n *node[T]) setRight(child *node[T]) { n.right, n.rightHeight = child, child.height() }

func (n *node[T]) height() int8 {
	if n == nil {
		return 0
	}
	return 1 + max(n.leftHeight, n.rightHeight)
}
