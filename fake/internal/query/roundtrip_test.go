package query_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/google/go-cmp/cmp"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// operation is one method of the SDK's client.
type operation struct {
	name          string
	input, output reflect.Type
}

func operations() []operation {
	var ops []operation
	client := reflect.TypeFor[*autoscaling.Client]()
	for i := range client.NumMethod() {
		if m := client.Method(i); m.Type.NumIn() == 4 {
			ops = append(ops, operation{m.Name, m.Type.In(2).Elem(), m.Type.Out(0).Elem()})
		}
	}
	return ops
}

type serverFunc func(request []byte) (status int, reply []byte)

func (f serverFunc) Do(r *http.Request) (*http.Response, error) {
	request, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	status, reply := f(request)
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(reply))}, nil
}

func newClient(server serverFunc) *autoscaling.Client {
	return autoscaling.New(autoscaling.Options{Region: "us-east-1", HTTPClient: server, Retryer: aws.NopRetryer{}})
}

// filler gives every member of a struct a value of its own.
type filler struct {
	n, listLength int
}

func (f *filler) fill(v reflect.Value) {
	f.n++
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case reflect.String:
		v.SetString(fmt.Sprintf(" <b a=\"%d\">&amp;]]> é+%%20=世\r\n\t", f.n))
	case reflect.Bool:
		v.SetBool(f.n%2 == 0)
	case reflect.Int32:
		v.SetInt(int64(f.n - 5))
	case reflect.Float64:
		v.SetFloat(float64(f.n) * 1e6 / 7)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), f.listLength, f.listLength))
		for i := range f.listLength {
			f.fill(v.Index(i))
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.UnixMilli(1_800_000_000_000 + int64(f.n)).UTC()))
			return
		}
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Name != "ResultMetadata" {
				f.fill(v.Field(i))
			}
		}
	default:
		panic("the SDK has a member of a new kind: " + v.Type().String())
	}
}

func filled(t reflect.Type, listLength int) reflect.Value {
	v := reflect.New(t)
	(&filler{listLength: listLength}).fill(v.Elem())
	return v
}

var wireMembersOnly = cmp.FilterPath(func(p cmp.Path) bool {
	field, ok := p.Last().(cmp.StructField)
	return ok && (field.Name() == "ResultMetadata" || field.Name() == "noSmithyDocumentSerde")
}, cmp.Ignore())

// The real SDK is the judge: what it sends must decode to what it was given, and it must read back what is encoded.
func TestEveryOperationRoundTripsThroughTheSDK(t *testing.T) {
	ops := operations()
	if len(ops) < 66 {
		t.Fatalf("found %d operations, want at least 66", len(ops))
	}
	for _, op := range ops {
		for _, listLength := range []int{0, 2} {
			t.Run(fmt.Sprintf("%s/lists of %d", op.name, listLength), func(t *testing.T) {
				sent, answer := filled(op.input, listLength), filled(op.output, listLength)
				received := reflect.New(op.input)
				client := newClient(func(request []byte) (int, []byte) {
					if err := decode(string(request), received.Interface()); err != nil {
						t.Error(err)
					}
					return http.StatusOK, query.AppendResult(nil, op.name, "id", answer.Interface())
				})
				results := reflect.ValueOf(client).MethodByName(op.name).Call([]reflect.Value{reflect.ValueOf(t.Context()), sent})
				if !results[1].IsNil() {
					t.Fatal(results[1].Interface())
				}
				if diff := cmp.Diff(sent.Interface(), received.Interface(), wireMembersOnly); diff != "" {
					t.Errorf("input (-sent +received):\n%s", diff)
				}
				if diff := cmp.Diff(answer.Interface(), results[0].Interface(), wireMembersOnly); diff != "" {
					t.Errorf("output (-sent +received):\n%s", diff)
				}
				copied := reflect.New(op.output).Interface()
				query.CopyResult(copied, answer.Interface())
				if diff := cmp.Diff(results[0].Interface(), copied, wireMembersOnly); diff != "" {
					t.Errorf("output (-decoded +copied):\n%s", diff)
				}
			})
		}
	}
}
