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
	descr     string // a byte order, a kind and a size, such as "<f4"
	dtype     dtype.Type
	isBool    bool
	bigEndian bool
	fortran   bool
	shape     []int
}

// npyCodes gives NumPy's code for each type that it has.
var npyCodes = map[dtype.Type]string{
	dtype.U8: "u1", dtype.U16: "u2", dtype.U32: "u4", dtype.U64: "u8",
	dtype.I8: "i1", dtype.I16: "i2", dtype.I32: "i4", dtype.I64: "i8",
	dtype.F16: "f2", dtype.F32: "f4", dtype.F64: "f8",
}

// opaqueCodes are what NumPy saves for the types of the ml_dtypes package. A
// code gives only a size, so the script must say which of the types it is.
var opaqueCodes = map[string][]dtype.Type{
	"V2": {dtype.BF16},
	"V1": {dtype.E4M3, dtype.E5M2},
	"f1": {dtype.E5M2},
}

func readNPY(ctx context.Context, src source) (*arrays.Array, error) {
	rest := &io.LimitedReader{R: src, N: src.size}
	h, err := readNPYHeader(rest)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("the file is truncated: it ends after %d bytes, inside its header", src.size)
	} else if err != nil {
		return nil, err
	}
	if err := h.setType(src.dtype); err != nil {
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
	a, err := h.array(ctx, data)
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
	return &npyHeader{descr: descr, fortran: order.Name == "True", shape: shape}, nil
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

// setType reads the descr. Given is the type that the script asked for, or 0.
func (h *npyHeader) setType(given dtype.Type) error {
	code := strings.TrimLeft(h.descr, "<>|=")
	h.bigEndian = strings.HasPrefix(h.descr, ">")
	if code == "b1" {
		h.isBool, code = true, "u1"
	}
	for t, known := range npyCodes {
		if code == known {
			h.dtype = t
			return nil
		}
	}
	candidates, opaque := opaqueCodes[code]
	if !opaque {
		return fmt.Errorf("the NumPy type %q is not an integer, a bool, or a float of 16 to 64 bits; convert it with astype", h.descr)
	}
	if !slices.Contains(candidates, given) {
		var calls []string
		for _, t := range candidates {
			calls = append(calls, fmt.Sprintf("read_array(path, %s)", t))
		}
		return fmt.Errorf("the NumPy type %q, as ml_dtypes saves it, does not say what the elements are: write %s, and then .to() for another type",
			h.descr, strings.Join(calls, " or "))
	}
	h.dtype = given
	return nil
}

// array takes over the file's elements, and returns them little-endian and in
// row-major order.
func (h *npyHeader) array(ctx context.Context, data []byte) (*arrays.Array, error) {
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
	flat := arrays.FromBytes(h.dtype, data)
	if !h.fortran || len(h.shape) < 2 {
		return flat.Reshape(h.shape...)
	}
	// Fortran order is the row-major order of the transpose.
	reversed := slices.Clone(h.shape)
	slices.Reverse(reversed)
	transposed, err := flat.Reshape(reversed...)
	if err != nil {
		return nil, err
	}
	return transposed.Transpose(ctx)
}

func writeNPY(ctx context.Context, w *bufio.Writer, a *arrays.Array, data []byte) error {
	t, order := a.DType(), "<"
	if npyCodes[t] == "" {
		return fmt.Errorf("there is no %s in NumPy: write a.to(f32) for the values, or a.view(u%d) for the bits", t, 8*t.Size())
	}
	if t.Size() == 1 {
		order = "|"
	}
	const version, lengthBytes = "\x01\x00", 2
	header := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': %s, }", order, npyCodes[t], arrays.ShapeText(a.Shape()))
	used := len(npyMagic+version) + lengthBytes + len(header)
	header += strings.Repeat(" ", npyAlignment-1-used%npyAlignment) + "\n"
	w.Write(binary.LittleEndian.AppendUint16([]byte(npyMagic+version), uint16(len(header))))
	w.WriteString(header)
	return writeBin(ctx, w, a, data)
}
