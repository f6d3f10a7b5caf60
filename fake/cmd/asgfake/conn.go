package main

import (
	"context"
	"net"
	"net/http"
)

// joiningListener accepts connections that can send a long reply in one system call. Left to itself, net/http sends the
// first 4 KiB apart from the rest, and so wakes the client twice for every listing.
type joiningListener struct{ *net.TCPListener }

func (l joiningListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &joiningConn{TCPConn: conn}, nil
}

// joiningConn is written to only by the goroutine that serves it.
type joiningConn struct {
	*net.TCPConn
	holdNext bool
	held     []byte // to be sent with the next write
}

func (c *joiningConn) Write(p []byte) (int, error) {
	switch {
	case c.holdNext:
		c.holdNext, c.held = false, append(c.held, p...)
	case len(c.held) == 0:
		return c.TCPConn.Write(p)
	default:
		both := net.Buffers{c.held, p}
		c.held = c.held[:0]
		if _, err := both.WriteTo(c.TCPConn); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

// joinWrites is for a server that has a joiningListener, and withConn as its ConnContext.
func joinWrites(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(joiningWriter{w, r.Context().Value(connKey{}).(*joiningConn)}, r)
	})
}

type joiningWriter struct {
	http.ResponseWriter
	conn *joiningConn
}

func (w joiningWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w joiningWriter) Write(p []byte) (int, error) {
	w.conn.holdNext = true
	n, err := w.ResponseWriter.Write(p)
	if w.conn.holdNext = false; err == nil && len(w.conn.held) > 0 { // no second write came
		_, err = w.conn.Write(nil)
	}
	return n, err
}
