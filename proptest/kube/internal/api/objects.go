package api

import (
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// Objects gives the cluster's own components their way to the objects of one kind, past every check.
type Objects[T client.Object] struct {
	server *Server
	kind   *Kind
}

// ObjectsLike returns the objects that are of the same kind as an example. It panics unless [Kinds.Of] knows the kind.
func ObjectsLike[T client.Object](s *Server, example T) Objects[T] {
	kind, err := s.store.kinds.Of(example)
	if err != nil {
		panic(err)
	}
	return Objects[T]{s, kind}
}

// Get returns an object, which must not be changed.
func (o Objects[T]) Get(key types.NamespacedName) (object T, ok bool) {
	o.server.mu.Lock()
	defer o.server.mu.Unlock()
	object, ok = o.server.store.shelf(o.kind).objects[key].(T)
	return object, ok
}

// List returns the objects, which must not be changed, by namespace and name.
func (o Objects[T]) List() (objects []T) {
	o.server.mu.Lock()
	defer o.server.mu.Unlock()
	for _, object := range o.server.store.list(o.kind) {
		objects = append(objects, object.(T))
	}
	return objects
}

// Put stores an object, which the caller gives up.
func (o Objects[T]) Put(object T) {
	o.server.mu.Lock()
	defer o.server.mu.Unlock()
	o.server.store.put(o.kind, object)
}

// Edit changes an object, if it exists.
func (o Objects[T]) Edit(key types.NamespacedName, edit func(T)) {
	o.server.mu.Lock()
	defer o.server.mu.Unlock()
	if old, err := o.server.store.get(o.kind, key); err == nil {
		object := clone(old.(T))
		edit(object)
		o.server.store.put(o.kind, object)
	}
}

// Delete removes an object, if it exists, or only marks it if it has finalizers other than the one that is given.
func (o Objects[T]) Delete(key types.NamespacedName, finalizer string) {
	o.server.mu.Lock()
	defer o.server.mu.Unlock()
	old, err := o.server.store.get(o.kind, key)
	if err != nil {
		return
	}
	object := clone(old)
	if controllerutil.RemoveFinalizer(object, finalizer) && len(object.GetFinalizers()) > 0 {
		o.server.store.put(o.kind, object)
	}
	o.server.store.delete(o.kind, object)
}
