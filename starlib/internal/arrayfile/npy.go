package arrayfile

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
)

// A .npy file is the magic, two bytes of version, the header's length, the
// header, and the elements. The header is a Python dict, which Starlark's parser
// reads.
const (
	npyMagic     = "\x93NUMPY"
	npyAlignment = 64 // of the elements
	npyMaxHeader = math.MaxUint16
)

type npyHeader struct {
	dtype     dtype.Type
	isBool    bool
	bigEndian bool
	fortran   bool
	shape     []int
}

// npyCode returns NumPy's code for a type, such as "f4", or "" if it has none.
func npyCode(t dtype.Type) string {
	switch t {
	case dtype.BF16, dtype.E4M3, dtype.E5M2:
		return ""
	}
	return fmt.Sprintf("%c%d", t.String()[0], t.Size())
}

func readNPY(ctx context.Context, src source) (*arrays.Array, error) {
	rest := &io.LimitedReader{R: src, N: src.size}
	h, err := readNPYHeader(rest)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("the file is truncated: it ends after %d bytes, inside its header", src.size)
	} else if err != nil {
		return nil, err
	}
	n, err := h.count(rest.N, src.dtype)
	if err != nil {
		return nil, err
	}
	data, err := readElements(rest, h.dtype, n)
	if err != nil {
		return nil, err
	}
	a, err := arrays.FromBytes(h.dtype, h.normalize(data)).Reshape(h.shape...)
	if err != nil || src.dtype == 0 || src.dtype == h.dtype {
		return a, err
	}
	return a.To(ctx, src.dtype)
}

// count returns the number of elements, once it is clear that they fill the rest
// of the file and that an array can hold them, also as the wanted type.
func (h *npyHeader) count(rest int64, wanted dtype.Type) (int, error) {
	n, err := arrays.Count(h.shape)
	if err == nil {
		err = arrays.CheckLen(h.dtype, n)
	}
	if err == nil && wanted != 0 {
		err = arrays.CheckLen(wanted, n)
	}
	switch size := int64(n * h.dtype.Size()); {
	case err != nil:
		return 0, err
	case rest < size:
		return 0, fmt.Errorf("the file is truncated: the shape %s of %s needs %d bytes, and it has %d", arrays.ShapeText(h.shape), h.dtype, size, rest)
	case rest > size:
		return 0, fmt.Errorf("%d bytes follow the array; a file can hold only one", rest-size)
	}
	return n, nil
}

func readNPYHeader(r *io.LimitedReader) (*npyHeader, error) {
	var start [len(npyMagic) + 2]byte
	n, err := io.ReadFull(r, start[:])
	if !strings.HasPrefix(npyMagic, string(start[:min(n, len(npyMagic))])) {
		return nil, errors.New("not a NumPy file: it does not start as numpy.save writes one")
	} else if err != nil {
		return nil, err
	}
	var length [4]byte
	switch major, minor := start[6], start[7]; major {
	case 1:
		_, err = io.ReadFull(r, length[:2])
	case 2, 3:
		_, err = io.ReadFull(r, length[:])
	default:
		err = fmt.Errorf("the file has version %d.%d of the .npy format; versions 1 to 3 can be read", major, minor)
	}
	if err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > npyMaxHeader {
		return nil, fmt.Errorf("the header claims %d bytes, far more than an array of numbers needs", size)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return nil, err
	}
	return parseNPYHeader(strings.TrimSpace(string(text)))
}

func parseNPYHeader(text string) (*npyHeader, error) {
	malformed := fmt.Errorf("the header is malformed: %.100q", text)
	expr, _ := new(syntax.FileOptions).ParseExpr("header", text, 0)
	dict, ok := expr.(*syntax.DictExpr)
	if !ok || len(dict.List) != 3 {
		return nil, malformed
	}
	fields := map[string]syntax.Expr{}
	for _, item := range dict.List {
		entry := item.(*syntax.DictEntry)
		key, _ := literal[string](entry.Key)
		fields[key] = entry.Value
	}
	if _, ok := fields["descr"].(*syntax.ListExpr); ok {
		return nil, errors.New("the array holds records with named fields; save one field, or convert it with astype")
	}
	descr, descrOK := literal[string](fields["descr"])
	shape, shapeOK := intTuple(fields["shape"])
	order, orderOK := fields["fortran_order"].(*syntax.Ident)
	if !descrOK || !shapeOK || !orderOK || order.Name != "True" && order.Name != "False" {
		return nil, malformed
	}
	h := &npyHeader{fortran: order.Name == "True", shape: shape}
	return h, h.setType(descr)
}

func literal[T any](e syntax.Expr) (value T, ok bool) {
	if lit, isLiteral := e.(*syntax.Literal); isLiteral {
		value, ok = lit.Value.(T)
	}
	return value, ok
}

func intTuple(e syntax.Expr) ([]int, bool) {
	if paren, ok := e.(*syntax.ParenExpr); ok {
		e = paren.X
	}
	tuple, ok := e.(*syntax.TupleExpr)
	if !ok {
		return nil, false
	}
	ints := make([]int, len(tuple.List))
	for i, item := range tuple.List {
		n, ok := literal[int64](item)
		if !ok {
			return nil, false
		}
		ints[i] = int(n)
	}
	return ints, true
}

// setType reads a type such as "<f4": a byte order, a kind and a size.
func (h *npyHeader) setType(descr string) error {
	code := strings.TrimLeft(descr, "<>|=")
	h.bigEndian = strings.HasPrefix(descr, ">")
	if h.isBool = code == "b1"; h.isBool {
		code = "u1"
	}
	for _, t := range dtype.All() {
		if code != "" && code == npyCode(t) {
			h.dtype = t
			return nil
		}
	}
	return fmt.Errorf("the NumPy type %q is not an integer, a bool, or a float of 16 to 64 bits; convert it with astype", descr)
}

// normalize returns the elements little-endian and in row-major order.
func (h *npyHeader) normalize(data []byte) []byte {
	if h.isBool {
		for i, b := range data {
			data[i] = min(b, 1)
		}
	}
	if h.bigEndian {
		for element := range slices.Chunk(data, h.dtype.Size()) {
			slices.Reverse(element)
		}
	}
	if h.fortran && len(h.shape) > 1 {
		return rowMajor(data, h.dtype, h.shape)
	}
	return data
}

// rowMajor reorders elements whose first index varies fastest.
func rowMajor(data []byte, t dtype.Type, shape []int) []byte {
	strides := make([]int, len(shape))
	for d, stride := 0, t.Size(); d < len(shape); d++ {
		strides[d], stride = stride, stride*shape[d]
	}
	ordered, index, from := make([]byte, len(data)), make([]int, len(shape)), 0
	for to := 0; to < len(data); to += t.Size() {
		t.Store(ordered[to:], t.Load(data[from:]))
		for d := len(shape) - 1; d >= 0; d-- { // count up, the last index fastest
			from += strides[d]
			if index[d]++; index[d] < shape[d] {
				break
			}
			index[d], from = 0, from-shape[d]*strides[d]
		}
	}
	return ordered
}

func writeNPY(ctx context.Context, w *bufio.Writer, a *arrays.Array, data []byte) error {
	t, order := a.DType(), "<"
	if npyCode(t) == "" {
		return fmt.Errorf("there is no %s in NumPy: write a.to(f32) for the values, or a.view(u%d) for the bits", t, 8*t.Size())
	}
	if t.Size() == 1 {
		order = "|"
	}
	const version, lengthBytes = "\x01\x00", 2
	header := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': %s, }", order, npyCode(t), arrays.ShapeText(a.Shape()))
	used := len(npyMagic+version) + lengthBytes + len(header)
	header += strings.Repeat(" ", npyAlignment-1-used%npyAlignment) + "\n"
	w.Write(binary.LittleEndian.AppendUint16([]byte(npyMagic+version), uint16(len(header))))
	w.WriteString(header)
	return writeBin(ctx, w, a, data)
}
