package api

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"sort"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// stream is the body of a watch. Its reader does the work, by following a shelf's changes.
type stream struct {
	server  *Server
	request *Request
	shelf   *shelf
	next    int
	unread  bytes.Buffer
	ctx     context.Context
	cancel  context.CancelFunc
}

func (s *Server) watch(r *Request) (*http.Response, error) {
	w := &stream{server: s, request: r, shelf: s.store.shelf(r.Kind)}
	w.shelf.watched = true
	from, marksEnd := r.query.Get("resourceVersion"), r.query.Get("sendInitialEvents") == "true"
	if from == "" || from == "0" || marksEnd {
		from = strconv.Itoa(s.store.version)
		for _, object := range s.store.list(r.Kind) {
			if err := w.send(change{after: object}); err != nil {
				return nil, err
			}
		}
	}
	if marksEnd {
		mark := r.Kind.newObject()
		mark.SetResourceVersion(from)
		mark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		if err := w.write(watch.Bookmark, mark); err != nil {
			return nil, err
		}
	}
	version, err := strconv.Atoi(from)
	if err != nil {
		return nil, apierrors.NewBadRequest("invalid resource version " + from)
	}
	w.next = sort.Search(len(w.shelf.changes), func(i int) bool { return w.shelf.changes[i].version > version })

	// An informer, which takes bookmarks, draws its timeout at random and then resumes where it was.
	if seconds, _ := strconv.Atoi(r.query.Get("timeoutSeconds")); seconds > 0 && !r.query.Has("allowWatchBookmarks") {
		w.ctx, w.cancel = context.WithTimeout(r.http.Context(), time.Duration(seconds)*time.Second)
	} else {
		w.ctx, w.cancel = context.WithCancel(r.http.Context())
	}
	return r.format().respond(http.StatusOK, w), nil
}

func (w *stream) Read(p []byte) (int, error) {
	for w.unread.Len() == 0 {
		next, changed := w.peek()
		var due <-chan time.Time
		if changed == nil {
			due = time.After(time.Until(next.due))
		}
		select {
		case <-changed:
		case <-due:
			w.next++
			if err := w.send(next); err != nil {
				return 0, err
			}
		case <-w.ctx.Done():
			return 0, io.EOF
		case <-w.server.closed:
			return 0, io.EOF
		}
	}
	return w.unread.Read(p)
}

func (w *stream) Close() error {
	w.cancel()
	return nil
}

// peek returns the next change or, if there is none yet, a channel that it will close.
func (w *stream) peek() (change, <-chan struct{}) {
	w.server.mu.Lock()
	defer w.server.mu.Unlock()
	if w.next < len(w.shelf.changes) {
		return w.shelf.changes[w.next], nil
	}
	if w.shelf.changed == nil {
		w.shelf.changed = make(chan struct{})
	}
	return change{}, w.shelf.changed
}

// send shows a change as the watch's selectors make it seem: an object that stops matching them has been deleted.
func (w *stream) send(c change) error {
	switch was, is := w.request.selects(c.before), w.request.selects(c.after); {
	case was && is:
		return w.write(watch.Modified, c.after)
	case is:
		return w.write(watch.Added, c.after)
	case was:
		last := clone(c.before)
		last.SetResourceVersion(strconv.Itoa(c.version))
		return w.write(watch.Deleted, last)
	}
	return nil
}

func (w *stream) write(what watch.EventType, object client.Object) error {
	f := w.request.format()
	raw, err := f.encode(object)
	if err != nil {
		return err
	}
	if !f.protobuf {
		// Marshalling the event would scan the object all over again.
		_, err := fmt.Fprintf(&w.unread, `{"type":%q,"object":%s}`+"\n", what, raw)
		return err
	}
	frame, err := (&metav1.WatchEvent{Type: string(what), Object: runtime.RawExtension{Raw: raw}}).Marshal()
	w.unread.Write(binary.BigEndian.AppendUint32(nil, uint32(len(frame))))
	w.unread.Write(frame)
	return err
}
