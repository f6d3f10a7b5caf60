package shortcut

import (
	"reflect"
	"sync"
)

// decoded is shared by all clouds, since a search makes a thousand whose replies repeat.
var decoded = cache{limit: 8 << 20, outputs: map[replyKey]any{}}

type replyKey struct {
	operation
	content string // the body, less its request id
}

// cache keeps the outputs that the SDK has decoded. It starts afresh when their replies would pass limit bytes.
type cache struct {
	mu           sync.Mutex
	outputs      map[replyKey]any
	bytes, limit int
}

// get returns a copy of an output, or nil.
func (c *cache) get(key replyKey) any {
	c.mu.Lock()
	output := c.outputs[key]
	c.mu.Unlock()
	unshare(reflect.ValueOf(&output).Elem())
	return output
}

func (c *cache) put(key replyKey, output any) {
	size := len(key.content)
	if size > c.limit {
		return
	}
	unshare(reflect.ValueOf(&output).Elem())
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += size; c.bytes > c.limit {
		c.outputs, c.bytes = map[replyKey]any{}, size
	}
	c.outputs[key] = output
}

// unshare replaces all that v refers to with copies. It passes over unexported fields, which a caller cannot change.
func unshare(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.CanSet():
	case kind == reflect.Struct:
		for i := range v.NumField() {
			unshare(v.Field(i))
		}
	case kind == reflect.Pointer && !v.IsNil():
		v.Set(pointerToCopy(v.Elem()))
	case kind == reflect.Interface && !v.IsNil():
		v.Set(pointerToCopy(v.Elem()).Elem())
	case kind == reflect.Slice && !v.IsNil():
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	case kind == reflect.Map && !v.IsNil():
		made := reflect.MakeMapWithSize(v.Type(), v.Len())
		for entry := v.MapRange(); entry.Next(); {
			made.SetMapIndex(entry.Key(), pointerToCopy(entry.Value()).Elem())
		}
		v.Set(made)
	}
}

func pointerToCopy(v reflect.Value) reflect.Value {
	made := reflect.New(v.Type())
	made.Elem().Set(v)
	unshare(made.Elem())
	return made
}
